//! What there is to find in the terrain.

use std::collections::HashMap;

use farvox::glam::IVec2;
use farvox::{BlockId, Level};
use farvox_worldgen::{Terrain, blocks};
use fastrand::Rng;

use crate::probe::{Stack, level, name, somewhere, square};

#[test]
fn every_seed_has_seas_plains_woods_deserts_and_snowy_mountains() {
    let blocks = blocks();
    for seed in [0, 1, 2, 12345, u64::MAX] {
        let (terrain, level) = (Terrain::new(seed), level(8));
        let (mut shares, mut highest) = (HashMap::<&str, f32>::new(), 0);
        for column in square().filter(|at| at.max_element() < 16) {
            let stack = Stack::new(&terrain, level, (column - 8) * level.node_size());
            for (height, id) in square().map(|at| stack.top(at * level.voxel_size())) {
                let kind = name(&blocks, id).rsplit('_').next().unwrap();
                *shares.entry(kind).or_default() += 1.0 / (256.0 * 1024.0);
                highest = highest.max(height);
            }
        }
        assert!((1500..4000).contains(&highest), "seed {seed} rises to {highest}");
        for kind in ["water", "grass", "leaves", "sand", "snow"] {
            assert!((0.01..0.6).contains(&shares[kind]), "seed {seed}: {shares:?}");
        }
    }
}

#[test]
fn there_are_caves_and_overhangs_under_some_columns_and_every_trunk_stands_on_the_ground() {
    const STACKS: usize = 1500;
    let (blocks, terrain, mut rng) = (blocks(), Terrain::new(1), Rng::with_seed(1));
    let is = |id: BlockId, endings: &[&str]| endings.iter().any(|e| name(&blocks, id).ends_with(e));
    let (mut caves, mut overhangs, mut trunks) = (0, 0, 0);
    for _ in 0..STACKS {
        let stack = Stack::new(&terrain, Level::FULL, somewhere(&mut rng, 1 << 20));
        let (mut cave, mut overhang) = (false, false);
        for at in square() {
            let column: Vec<_> = stack.column(at).collect();
            for pair in column.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
                let [(y, upper), (_, lower)] = [pair[0], pair[1]];
                if is(upper, &["log"]) {
                    assert!(!is(lower, &["air", "water"]), "a trunk floats at {y}");
                    trunks += 1;
                } else if lower == BlockId::AIR && !is(upper, &["leaves", "cactus"]) {
                    let (top, block) = stack.top(at);
                    cave |= is(block, &["grass"]) && top - y > 8;
                    overhang |=
                        is(upper, &["slate", "sandstone"]) && is(block, &["slate", "sandstone"]);
                    assert!(top - y < 80, "a hollow lies {} deep", top - y);
                }
            }
        }
        (caves, overhangs) = (caves + usize::from(cave), overhangs + usize::from(overhang));
    }
    assert!((STACKS / 20..STACKS / 2).contains(&caves), "{caves} columns have caves");
    assert!(overhangs > STACKS / 200, "{overhangs} columns have overhangs");
    assert!(trunks > STACKS, "{trunks} trunks");
}

#[test]
fn crests_do_not_break_into_needles() {
    let (terrain, mut rng, mut needles) = (Terrain::new(1), Rng::with_seed(2), 0);
    for _ in 0..3000 {
        let stack = Stack::new(&terrain, level(4), somewhere(&mut rng, 20_000));
        let tops: Vec<i32> = square().map(|at| stack.top(at * 16).0).collect();
        let juts = |three: &&[i32]| three[1] - three[0].max(three[2]) >= 64;
        needles += tops.chunks(32).flat_map(|row| row.windows(3)).filter(juts).count();
    }
    assert!(needles < 50, "{needles} columns stand 64 blocks above both their neighbours");
}

#[test]
fn the_land_does_not_repeat() {
    let terrain = Terrain::new(1);
    let heights = |terrain: &Terrain, block: IVec2| {
        let stack = Stack::new(terrain, level(8), block);
        square().map(|at| stack.top(at * 256)).collect::<Vec<_>>()
    };
    let start = terrain.spawn().position().as_ivec3();
    let start = IVec2::new(start.x, start.z) - (1 << 29);
    let here = heights(&terrain, start);
    for step in (13..=30).flat_map(|power| [IVec2::X, IVec2::Y, IVec2::ONE].map(|s| s << power)) {
        assert!(heights(&terrain, start + step) != here, "the land repeats after {step}");
    }
    for bit in 0..64 {
        assert!(
            heights(&Terrain::new(1 ^ 1 << bit), start) != here,
            "bit {bit} of the seed is unused"
        );
    }
}
