use farvox::glam::IVec3;
use farvox::{Area, BlockId, BlockKind, Generator, NodePos, Volume};
use farvox_worldgen::{Flat, Terrain, Void, blocks};

use crate::probe::{level, name, voxels};

fn check(generator: &impl Generator, expected: impl Fn(i32) -> &'static str) {
    let blocks = generator.blocks();
    for (index, y) in [(0, -1000), (0, -2), (0, -1), (0, 0), (0, 1), (5, -1), (16, 0), (16, -1)] {
        let mut volume = Volume::padded(NodePos::new(level(index), IVec3::new(-3, y, 7)));
        let survey = generator.survey(volume.area());
        let bounds = survey.bounds(Area::under(volume.node()));
        survey.fill(&mut volume);
        for (at, block) in voxels(&volume) {
            assert_eq!(name(&blocks, block), expected(at.y), "{at}");
            let promised = bounds.uniform(at.y..at.y + 1);
            assert_eq!(promised, (expected(at.y) != "grass").then_some(block), "{at}");
        }
    }
}

#[test]
fn flat_is_one_layer_of_grass_on_stone() {
    check(&Flat, |y| match y {
        0.. => "air",
        -1 => "grass",
        _ => "stone",
    });
}

#[test]
fn void_is_air() {
    check(&Void, |_| "air");
}

#[test]
fn the_generators_share_one_table() {
    let table = blocks();
    assert!([Flat.blocks(), Void.blocks(), Terrain::new(1).blocks()].iter().all(|b| *b == table));
    let kind = |name| table.get(table.find(name).unwrap()).unwrap().kind();
    assert_eq!(table.find("air"), Some(BlockId::AIR));
    assert_eq!(["water", "oak_leaves"].map(kind), [BlockKind::Liquid, BlockKind::Cutout]);
    assert_eq!(["stone", "grass", "dirt", "sand", "snow"].map(kind), [BlockKind::Opaque; 5]);
}
