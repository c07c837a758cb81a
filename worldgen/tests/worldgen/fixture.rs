//! Worlds that were saved in the past. They must open for ever: never write them again.

use farvox::glam::{IVec3, ivec3};
use farvox::{Block, BlockKind, Edit, Editor, Face, Generator, Level, NodePos, Probe, Save};
use farvox_jobs::Pool;
use farvox_worldgen::Terrain;

const FAR: IVec3 = ivec3((1 << 30) - 1, -33, -(1 << 30));

/// What was built in the world of version 1: a slab in the sky, a shaft, and two lone blocks.
fn built(at: IVec3) -> Option<&'static str> {
    let within = |min, max| at.cmpge(min).all() && at.cmple(max).all();
    if at == FAR || at == ivec3(-1, 3010, 2) {
        Some("mod:lamp")
    } else if within(ivec3(-40, 3000, -8), ivec3(23, 3039, 39)) {
        Some("mod:marble")
    } else {
        within(ivec3(100, -90, 100), ivec3(107, 200, 105)).then_some("air")
    }
}

#[test]
fn the_world_of_format_1_opens_with_all_that_was_saved_and_can_be_edited() {
    let (folder, pool) = (tempfile::tempdir().unwrap(), Pool::builder().build().unwrap());
    let path = folder.path().join("copy");
    std::fs::write(&path, include_bytes!("worlds/format-1.farvox")).unwrap();
    let (save, terrain) = (Save::open(&path).unwrap(), Terrain::new(42));
    assert_eq!(save.identity(), Some(&terrain.identity()));
    assert_eq!(save.attachment("note"), Ok(Some(b"kept for ever".into())));

    let mut editor = Editor::open(terrain.clone(), Some(save), &pool).unwrap();
    let lamp = Block::new("mod:lamp", [250, 220, 90]).with_kind(BlockKind::Translucent);
    let lamp = lamp.with_face_colour(Face::PosY, [1, 2, 3]).with_solid(false);
    let id = |name| editor.blocks().find(name).unwrap();
    assert_eq!(editor.blocks().get(id("mod:lamp")), Some(&lamp));

    let (mut saved, mut generated) = (editor.probe(), Probe::new(terrain));
    let boxes = [
        (ivec3(-42, 2998, -10), ivec3(68, 44, 52)),
        (ivec3(94, -100, 94), ivec3(20, 310, 16)),
        (FAR - ivec3(3, 3, 0), IVec3::splat(4)),
    ];
    for (min, size) in boxes {
        for n in 0..size.element_product() {
            let at = min + ivec3(n % size.x, n / size.x / size.z, n / size.x % size.z);
            let expected = built(at).map_or_else(|| generated.block(at).unwrap(), id);
            assert_eq!(saved.block(at), Ok(expected), "{at}");
        }
    }
    let chunk = NodePos::new(Level::FULL, ivec3(-1, 94, 0));
    assert_eq!(saved.chunk_bytes(chunk).unwrap(), b"a chest");

    // This holds the saved levels of detail against those that are derived today.
    assert_eq!(editor.check(), Ok(Vec::new()));
    editor.edit(Edit::sphere(ivec3(0, 3020, 0), 30, farvox::BlockId::AIR)).unwrap();
    assert_eq!(editor.check(), Ok(Vec::new()));
}
