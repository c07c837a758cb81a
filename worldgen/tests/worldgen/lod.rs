//! Coarse levels against level 0, which is the truth.

use farvox::glam::{IVec2, Vec3, Vec3Swizzles};
use farvox::{BlockId, Blocks, Face, Level};
use farvox_worldgen::{Terrain, blocks};
use fastrand::Rng;

use crate::probe::{Stack, level, name, somewhere, square};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cover {
    Water,
    Snow,
    Woods,
    Grass,
    Sand,
    Rock,
}

fn cover(blocks: &Blocks, id: BlockId) -> Cover {
    match name(blocks, id) {
        "water" => Cover::Water,
        "snow" => Cover::Snow,
        name if name.ends_with("leaves") || name.ends_with("log") => Cover::Woods,
        name if name.ends_with("grass") => Cover::Grass,
        name if name.ends_with("sand") => Cover::Sand,
        _ => Cover::Rock,
    }
}

fn colour(blocks: &Blocks, id: BlockId) -> Vec3 {
    blocks.get(id).unwrap().colour(Face::PosY).map(f32::from).into()
}

fn percentile(mut values: Vec<f32>, percent: usize) -> f32 {
    values.sort_by(f32::total_cmp);
    values[values.len() * percent / 100]
}

#[test]
fn each_level_shows_the_heights_and_the_cover_of_level_0_at_its_voxel_centres() {
    const PROBES: usize = 3000;
    let (blocks, mut rng) = (blocks(), Rng::with_seed(1));
    let terrains = [1, 2, 3].map(Terrain::new);
    for index in [1, 2, 3, 4, 5, 6, 7, 8, 10, 12] {
        let voxel = level(index).voxel_size();
        let (mut errors, mut covers, mut tint) = (Vec::new(), Vec::new(), Vec3::ZERO);
        for terrain in terrains.iter().cycle().take(PROBES) {
            let block = (somewhere(&mut rng, 1 << 29) >> index << index) + voxel / 2;
            let [fine, coarse] =
                [Level::FULL, level(index)].map(|l| Stack::new(terrain, l, block).top(block));
            errors.push((coarse.0 - fine.0) as f32);
            covers.push([fine.1, coarse.1].map(|id| cover(&blocks, id)));
            tint += (colour(&blocks, coarse.1) - colour(&blocks, fine.1)) / PROBES as f32;
        }
        let share = |test: &dyn Fn([Cover; 2]) -> bool| {
            covers.iter().filter(|&&pair| test(pair)).count() as f32 / PROBES as f32
        };
        let bias = errors.iter().sum::<f32>() / PROBES as f32;
        let error = percentile(errors.iter().map(|error| error.abs()).collect(), 90);
        let alike = share(&|[fine, coarse]| fine == coarse);
        let coast = share(&|[fine, coarse]| (fine == Cover::Water) != (coarse == Cover::Water));
        let drift =
            [Cover::Water, Cover::Snow, Cover::Woods, Cover::Grass, Cover::Sand, Cover::Rock]
                .map(|cover| share(&|pair| pair[1] == cover) - share(&|pair| pair[0] == cover));
        let report = format!(
            "level {index}: bias {bias:.1}, p90 {error}, same cover {alike:.3}, \
             coast moved {coast:.4}, drift {drift:.3?}, tint {tint:.1}"
        );
        println!("{report}");
        let voxel = voxel as f32;
        assert!(bias.abs() <= 0.2 + 0.08 * voxel && error <= 1.0 + 0.6 * voxel, "{report}");
        assert!(drift.iter().all(|drift| drift.abs() < 0.06), "{report}");
        assert!(tint.abs().max_element() < if index <= 10 { 4.0 } else { 10.0 }, "{report}");
        // Past level 8 a voxel is wider than most woods, lakes and beaches.
        let (least_alike, most_moved) = match index {
            ..=3 => (0.96, 0.001),
            4..=6 => (0.86, 0.004),
            7..=8 => (0.77, 0.025),
            _ => (0.5, 0.12),
        };
        assert!(alike >= least_alike && coast <= most_moved, "{report}");
    }
}

/// With a radius of 4, such a view takes in levels 0 to 2; with a radius of 16, only level 0.
#[test]
fn from_330_blocks_up_the_first_levels_are_within_3_percent_of_level_0_in_depth() {
    let mut rng = Rng::with_seed(2);
    for seed in 0..12 {
        let terrain = Terrain::new(seed);
        let spawn = terrain.spawn().position().as_ivec3().xz();
        let centre = if seed % 2 == 0 { spawn } else { spawn + somewhere(&mut rng, 5000) };
        let eye = Stack::new(&terrain, Level::FULL, centre).top(centre).0 + 330;
        let mut errors = Vec::new();
        for offset in square().map(|at| at - 16).filter(|at| at.x.abs() <= 12 && at.y.abs() <= 7) {
            let corner = (centre >> 5 << 5) + offset * 32;
            let index = (offset.abs().max_element() / 4).min(2) as u8;
            let [fine, coarse] = [0, index].map(|index| Stack::new(&terrain, level(index), corner));
            errors.extend(square().step_by(7).map(|at| {
                let [fine, coarse] = [&fine, &coarse].map(|stack| stack.top(corner + at).0);
                ((coarse - fine) as f32 / (eye - fine) as f32).abs()
            }));
        }
        let error = percentile(errors, 90);
        println!("seed {seed}: {error}");
        assert!(error <= 0.03, "seed {seed}: {error}");
    }
}

#[test]
fn the_sides_of_a_coarse_slope_show_what_its_top_does() {
    let (blocks, mut rng) = (blocks(), Rng::with_seed(3));
    let (terrain, mut steps) = (Terrain::new(4), 0);
    for index in (3..=8).cycle().take(240) {
        let stack = Stack::new(&terrain, level(index), somewhere(&mut rng, 1 << 24));
        for at in square().filter(|at| at.x < 31) {
            let tops = [at, at + IVec2::X].map(|at| (stack.top(at << index), at));
            let [((low, _), _), ((high, top), at)] =
                if tops[0].0 < tops[1].0 { tops } else { [tops[1], tops[0]] };
            // A wall is rock whatever is on top, and sandstone lies in beds of several colours.
            if (high - low) >> index == 2 && !name(&blocks, top).contains("sandstone") {
                let side = stack.column(at).find(|&(y, _)| y == low >> index).unwrap().1;
                steps += 1;
                assert!(side == top || cover(&blocks, side) == Cover::Rock && is_wall(&stack, at));
            }
        }
    }
    assert!(steps > 1000, "only {steps} steps were looked at");
}

/// Whether the column at `at` stands 4 voxels above a neighbour, or may, being on the node's rim.
fn is_wall(stack: &Stack, at: IVec2) -> bool {
    let water = blocks().find("water").unwrap();
    let solid = |&(_, id): &(i32, BlockId)| id != BlockId::AIR && id != water;
    let ground = |at| stack.column(at).find(solid).unwrap().0;
    [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].into_iter().any(|step| {
        (at + step).as_uvec2().max_element() > 31 || ground(at) - ground(at + step) >= 4
    })
}
