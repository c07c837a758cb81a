//! Four octaves of gradient noise, with cells from 64 down to 8 samples, on 32² and 32³ grids.
//!
//! Each iteration moves on to new ground, and every contender delivers the samples as `f32`.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use farvox::Simd;
use farvox_worldgen::{Grid, Noise};
use noise::{NoiseFn, Perlin};
use simdnoise::NoiseBuilder;

const SEED: u32 = 1;
const SIDE: usize = 32;
const CELL: u32 = 64;
const AMPLITUDES: [f32; 4] = [1.0, 0.5, 0.25, 0.125];

/// Fills the grid that starts at some x, into the buffer or into one of its own.
type Contender<'a> = (&'a str, &'a dyn Fn(i32, &mut [f32]));

fn compare(criterion: &mut Criterion, case: &str, samples: usize, contenders: [Contender; 4]) {
    let mut group = criterion.benchmark_group(format!("noise/{case}"));
    group.throughput(Throughput::Elements((samples * AMPLITUDES.len()) as u64));
    for (name, fill) in contenders {
        let (mut out, mut x) = (vec![0.0; samples], 0);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                x = (x + SIDE as i32) % 4096;
                fill(black_box(x), black_box(&mut out));
            });
        });
    }
    group.finish();
}

/// The octaves of the `noise` crate's Perlin noise at one position.
fn octaves<const N: usize>(perlin: &Perlin, at: [i32; N]) -> f32
where
    Perlin: NoiseFn<f64, N>,
{
    let octave = |(n, amplitude): (usize, &f32)| {
        let frequency = f64::from(1 << n) / f64::from(CELL);
        amplitude * perlin.get(at.map(|v| f64::from(v) * frequency)) as f32
    };
    AMPLITUDES.iter().enumerate().map(octave).sum()
}

/// The coordinate along `axis` of the sample at `index`, with axis 0 running fastest.
fn along(index: usize, axis: u32) -> i32 {
    (index / SIDE.pow(axis) % SIDE) as i32
}

fn noise(criterion: &mut Criterion) {
    let (ours, perlin) = (Noise::new(SEED.into(), CELL, &AMPLITUDES), Perlin::new(SEED));
    let (widest, frequency) = (Simd::detect(), 1.0 / CELL as f32);

    let ours_2d = |simd, x, out: &mut [f32]| ours.fill_2d(simd, Grid::new([x, 0], [SIDE; 2]), out);
    let noise_2d = |x, out: &mut [f32]| {
        for (i, sample) in out.iter_mut().enumerate() {
            *sample = octaves(&perlin, [x + along(i, 1), along(i, 0)]);
        }
    };
    let simdnoise_2d = |x, _: &mut [f32]| {
        let mut noise = NoiseBuilder::fbm_2d_offset(x as f32, SIDE, 0.0, SIDE);
        noise.with_freq(frequency).with_octaves(4).with_lacunarity(2.0).with_gain(0.5);
        black_box(noise.generate());
    };
    let contenders: [Contender; 4] = [
        ("farvox", &|x, out| ours_2d(widest, x, out)),
        ("farvox_portable", &|x, out| ours_2d(Simd::PORTABLE, x, out)),
        ("noise", &noise_2d),
        ("simdnoise", &simdnoise_2d),
    ];
    compare(criterion, "2d", SIDE.pow(2), contenders);

    let ours_3d =
        |simd, x, out: &mut [f32]| ours.fill_3d(simd, Grid::new([x, 0, 0], [SIDE; 3]), out);
    let noise_3d = |x, out: &mut [f32]| {
        for (i, sample) in out.iter_mut().enumerate() {
            *sample = octaves(&perlin, [x + along(i, 1), along(i, 2), along(i, 0)]);
        }
    };
    let simdnoise_3d = |x, _: &mut [f32]| {
        let mut noise = NoiseBuilder::fbm_3d_offset(x as f32, SIDE, 0.0, SIDE, 0.0, SIDE);
        noise.with_freq(frequency).with_octaves(4).with_lacunarity(2.0).with_gain(0.5);
        black_box(noise.generate());
    };
    let contenders: [Contender; 4] = [
        ("farvox", &|x, out| ours_3d(widest, x, out)),
        ("farvox_portable", &|x, out| ours_3d(Simd::PORTABLE, x, out)),
        ("noise", &noise_3d),
        ("simdnoise", &simdnoise_3d),
    ];
    compare(criterion, "3d", SIDE.pow(3), contenders);
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    noise(&mut criterion);
    criterion.final_summary();
}
