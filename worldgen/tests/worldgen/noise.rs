use farvox::Simd;
use farvox::glam::{IVec2, IVec3};
use farvox_worldgen::{Grid, Noise};
use fastrand::Rng;

use crate::probe::anywhere;

const AMPLITUDES: [f32; 4] = [1.0, 0.5, 0.25, 0.125];
/// One for each width of strip, and some that need padding.
const WIDTHS: [usize; 9] = [1, 8, 13, 24, 32, 34, 40, 48, 64];

fn any_noise(rng: &mut Rng) -> Noise {
    Noise::new(rng.u64(..), 1 << rng.u32(4..=16), &AMPLITUDES[..rng.usize(0..=4)])
}

fn any_step(rng: &mut Rng) -> i32 {
    rng.choice([1, 1, 2, 3, 16, 100, 65_536, 0, -5]).unwrap()
}

#[test]
fn a_2d_grid_has_the_bits_of_its_samples_on_every_instruction_set() {
    let mut rng = Rng::with_seed(1);
    for width in WIDTHS.repeat(12) {
        let (noise, first, rows) = (any_noise(&mut rng), anywhere(&mut rng), rng.usize(0..110));
        let step = IVec2::new(any_step(&mut rng), any_step(&mut rng));
        for simd in Simd::available() {
            let mut out = vec![f32::NAN; rows * width];
            noise.fill_2d(simd, Grid::new(first, [rows, width]).with_step(step), &mut out);
            for (i, sample) in out.iter().enumerate() {
                let at = first + step * IVec2::new((i / width) as i32, (i % width) as i32);
                assert_eq!(sample.to_bits(), noise.sample_2d(at).to_bits(), "{at} on {simd:?}");
            }
        }
    }
}

#[test]
fn a_3d_grid_has_the_bits_of_its_samples_on_every_instruction_set() {
    let mut rng = Rng::with_seed(2);
    for width in WIDTHS.repeat(6) {
        let (noise, rows, layers) = (any_noise(&mut rng), rng.usize(1..52), rng.usize(0..20));
        let first = anywhere(&mut rng).extend(anywhere(&mut rng).x);
        let step = IVec3::from_array([(); 3].map(|()| any_step(&mut rng)));
        for simd in Simd::available() {
            let mut out = vec![f32::NAN; rows * layers * width];
            noise.fill_3d(simd, Grid::new(first, [rows, layers, width]).with_step(step), &mut out);
            for (i, sample) in out.iter().enumerate() {
                let index = [i / width % rows, i / width / rows, i % width].map(|n| n as i32);
                let at = first + step * IVec3::from(index);
                assert_eq!(sample.to_bits(), noise.sample_3d(at).to_bits(), "{at} on {simd:?}");
            }
        }
    }
}

/// Gradient noise is zero at each lattice point, and elsewhere a blend of the planes that touch it
/// there. The planes are measured here from the samples next to the lattice points.
#[test]
fn an_octave_is_the_textbook_blend_of_its_corner_gradients() {
    const CELL: i32 = 256;
    let (noise, mut rng) = (Noise::new(3, CELL as u32, &[1.0]), Rng::with_seed(3));
    let flat = |at: IVec3| noise.sample_2d(IVec2::new(at.x, at.z));
    let solid = |at: IVec3| noise.sample_3d(at);
    let is_lattice =
        |sample: &dyn Fn(IVec3) -> f32, at| sample(at) == 0.0 && sample(at + CELL) == 0.0;
    let line = |axis: IVec3| (0..CELL).map(move |n| axis * n);
    let mut plane = line(IVec3::X).flat_map(|x| line(IVec3::Z).map(move |z| x + z));
    let origin = plane.find(|&at| is_lattice(&flat, at)).unwrap();
    let origin = line(IVec3::Y).map(|y| origin + y).find(|&at| is_lattice(&solid, at)).unwrap();

    for (sample, axes) in
        [(&flat as &dyn Fn(IVec3) -> f32, IVec3::new(1, 0, 1)), (&solid, IVec3::ONE)]
    {
        for _ in 0..500 {
            let cell = anywhere(&mut rng).extend(anywhere(&mut rng).x) / CELL * CELL + origin;
            let within = IVec3::from_array([(); 3].map(|()| rng.i32(0..CELL))) * axes;
            let t = within.as_dvec3() / f64::from(CELL);
            let fade = 6.0 * t.powf(5.0) - 15.0 * t.powf(4.0) + 10.0 * t.powf(3.0);
            let expected: f64 = (0..8)
                .map(|n| {
                    let corner = IVec3::new(n & 1, n >> 1 & 1, n >> 2);
                    let point = cell + corner * CELL;
                    let slope =
                        IVec3::AXES.map(|a| f64::from(sample(point + a) - sample(point - a)) / 2.0);
                    let weight = (1.0 - corner.as_dvec3() - fade).abs().element_product();
                    weight * (within - corner * CELL).as_dvec3().dot(slope.into())
                })
                .sum();
            assert!(
                (f64::from(sample(cell + within)) - expected).abs() < 1e-3,
                "{}",
                cell + within
            );
        }
    }
}

#[test]
fn noise_is_as_rich_and_as_smooth_at_the_edge_of_the_world_as_at_the_origin() {
    const SIZE: usize = 1024;
    let noise = Noise::new(4, 16, &[1.0]);
    for first in [[0, 0], [1 << 30, 1 << 30], [-1 << 30, (1 << 30) - 500], [-500, -1 << 30]] {
        let mut out = vec![0.0; SIZE * SIZE];
        noise.fill_2d(Simd::detect(), Grid::new(first, [SIZE; 2]), &mut out);
        let mean = |of: &dyn Fn(usize) -> f32| {
            let inner = (0..SIZE * (SIZE - 1)).filter(|i| i % SIZE != SIZE - 1);
            inner.map(|i| f64::from(of(i))).sum::<f64>() / (SIZE - 1).pow(2) as f64
        };
        assert!(mean(&|i| out[i]).abs() < 0.005);
        assert!((0.17..0.185).contains(&mean(&|i| out[i] * out[i]).sqrt()));
        for next in [1, SIZE] {
            let rise = mean(&|i| (out[i + next] - out[i]).powi(2)).sqrt();
            assert!((0.03..0.036).contains(&rise), "{rise} at {first:?}");
        }
    }
}

#[test]
#[should_panic(expected = "use a power of two")]
fn a_cell_that_is_no_power_of_two_is_refused() {
    Noise::new(1, 48, &[1.0]);
}

#[test]
#[should_panic(expected = "allow 3 octaves, not 4")]
fn octaves_finer_than_the_samples_are_refused() {
    Noise::new(1, 8, &AMPLITUDES);
}

#[test]
#[should_panic(expected = "the grid has 64 samples, the output 63")]
fn an_output_of_the_wrong_length_is_refused() {
    Noise::new(1, 8, &[1.0]).fill_2d(Simd::detect(), Grid::new([0, 0], [8, 8]), &mut [0.0; 63]);
}
