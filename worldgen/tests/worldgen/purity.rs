//! The promises that the engine and saved worlds rely on.

use farvox::glam::{IVec2, IVec3};
use farvox::{Area, BlockId, Generator, Level, NodePos, Simd, Volume};
use farvox_worldgen::{Terrain, blocks};
use fastrand::Rng;

use crate::probe::{Stack, anywhere, at_height, level, node_at, somewhere, voxels};

/// Calls `check` on columns of many seeds. Most are on the levels with caves, crags and trees.
fn for_columns(seed: u64, count: usize, mut check: impl FnMut(&Terrain, NodePos, &mut Rng)) {
    let mut rng = Rng::with_seed(seed);
    for n in 0..count {
        let index = if n % 3 == 0 { (n / 3 % 17) as u8 } else { [0, 0, 0, 1, 2][n % 5] };
        let node = node_at(level(index), anywhere(&mut rng));
        check(&Terrain::new(rng.u64(..)), node, &mut rng);
    }
}

#[test]
fn a_voxel_does_not_depend_on_the_area_the_volume_or_the_instruction_set() {
    for_columns(1, 400, |terrain, node, rng| {
        // The padded volume's rim is compared with the inside of a diagonal neighbour.
        let step = IVec3::new(rng.i32(-1..=1), 0, rng.i32(-1..=1));
        let other = NodePos::new(node.level(), node.coords() + step);
        let simd = rng.choice(Simd::available().collect::<Vec<_>>()).unwrap();
        let corner = Area::under(node).min() - IVec2::new(rng.i32(32..=64), rng.i32(32..=64));
        let wide = terrain.clone().with_simd(simd).survey(Area::new(node.level(), corner, 128));
        let narrow = terrain.survey(Area::under(node).padded());

        let open = narrow.bounds(Area::under(node).padded()).open();
        for y in open.start >> 5..=open.end >> 5 {
            let mut padded = Volume::padded(at_height(node, y));
            narrow.fill(&mut padded);
            for node in
                [at_height(node, y), at_height(other, y), at_height(node, y + rng.i32(-1..=1))]
            {
                let mut plain = Volume::new(node).with_simd(simd);
                wide.fill(&mut plain);
                for (at, block) in voxels(&padded) {
                    let local = (at - plain.min()).as_uvec3();
                    if local.max_element() < 32 {
                        let found = plain.get(local.x as usize, local.y as usize, local.z as usize);
                        assert_eq!(found, block, "{at} of {node}, {terrain:?}");
                    }
                }
            }
        }
    });
}

#[test]
fn voxels_keep_to_their_bounds_and_water_is_exactly_what_is_open_below_zero() {
    let water = blocks().find("water").unwrap();
    for_columns(2, 500, |terrain, node, _| {
        let area = Area::under(node).padded();
        let survey = terrain.survey(area);
        let bounds = survey.bounds(area);
        let far = (1 << 25) >> node.level().index();
        let near = (bounds.open().start >> 5) - 1..=(bounds.open().end >> 5) + 1;
        for y in near.chain([-far, far]) {
            let mut volume = Volume::padded(at_height(node, y));
            survey.fill(&mut volume);
            for (at, block) in voxels(&volume) {
                let promised = bounds.uniform(at.y..at.y + 1).unwrap_or(block);
                assert_eq!(block, promised, "{at} of {node}, {terrain:?}");
                assert_ne!(block, if at.y < 0 { BlockId::AIR } else { water }, "{at} of {node}");
            }
        }
    });
}

#[test]
fn bounds_leave_few_nodes_open_and_surveys_are_small() {
    const COLUMNS: usize = 400;
    let (terrain, mut rng) = (Terrain::new(3), Rng::with_seed(3));
    for index in 0..=16 {
        let (mut open, mut bytes) = (0, 0);
        for _ in 0..COLUMNS {
            let area = Area::under(node_at(level(index), somewhere(&mut rng, 1 << 28)));
            let area = if index == 0 { area } else { area.padded() };
            let survey = terrain.survey(area);
            let heights = survey.bounds(area).open();
            open += (heights.start >> 5..(heights.end + 31) >> 5).len();
            bytes += survey.bytes();
        }
        let most = if index == 0 { 3 } else { 2 };
        assert!(open <= most * COLUMNS, "{open} open nodes on level {index}");
        assert!((4096..8192).contains(&(bytes / COLUMNS)), "{bytes} bytes on level {index}");
    }
}

/// If this fails, saved worlds have moved. New land needs a constructor and a version of its own.
#[test]
fn the_terrain_is_the_one_that_saved_worlds_were_made_on() {
    for simd in Simd::available() {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut add = |value: u64| hash = (hash ^ value).wrapping_mul(0x100_0000_01b3);
        for (_, block) in blocks().iter() {
            let text = format!("{} {:?}", block.name(), block.kind());
            text.bytes().for_each(|byte| add(byte.into()));
        }
        for n in 0..340_i32 {
            let terrain = Terrain::new([0, 1, u64::MAX][n as usize % 3]).with_simd(simd);
            let level = level(if n % 2 == 0 { 0 } else { (n / 2 % 17) as u8 });
            let block = IVec2::new(n - 170, n * 37 % 340 - 170) * 6_316_128;
            for volume in Stack::new(&terrain, level, block).nodes {
                voxels(&volume)
                    .for_each(|(at, id)| add(u64::from(id.index()) << 32 ^ u64::from(at.y as u32)));
            }
        }
        assert_eq!(hash, 0xb97b_d75e_951d_7c89, "on {simd:?}");
    }
}

#[test]
#[should_panic(expected = "is not within the surveyed")]
fn a_volume_outside_the_survey_is_refused() {
    let node = node_at(Level::FULL, IVec2::ZERO);
    Terrain::new(1).survey(Area::under(node)).fill(&mut Volume::padded(node));
}
