//! Shapes in a streaming world, and in its file.

use farvox::{
    Edit, Editor, Error, Level, Patch, QuadGroup, World,
    glam::{DVec3, UVec3},
};

use super::*;
use crate::{
    disk::Disk,
    rig::{Rig, pool, small},
    scenes::{AIR, Hostile},
};

/// Above the land, where eight chunks meet.
const CORNER: IVec3 = IVec3::new(-4, 60, -4);

/// Adds the blocks of [`table`] to a world that has those of its generator.
fn add_table(world: &mut World) {
    world.add_block(table().get(BlockId::new(6)).unwrap().clone()).unwrap();
    families().iter().for_each(|family| _ = world.add_family(family).unwrap());
}

fn random_patch(blocks: &Blocks) -> Patch {
    let mut rng = Rng::with_seed(3);
    let mut names = Vec::from_iter(blocks.iter().map(|(_, block)| block.name()));
    names.dedup();
    Patch::from_fn(UVec3::splat(8), |_| Some(random_state(&mut rng, blocks, &names))).unwrap()
}

#[test]
fn blocks_that_are_added_to_a_running_world_are_meshed_as_a_lone_mesher_does() {
    let (pool, blocks, viewer) = (pool(2), table(), DVec3::Y * 64.0);
    for shapes in [true, false] {
        let mut rig = Rig::new(small(Hostile::new(), 1, 1).shapes(shapes), &pool);
        add_table(&mut rig.settle(viewer).world);
        assert!(*rig.world.blocks() == blocks);
        rig.world.edit(Edit::paste(CORNER, random_patch(&blocks))).unwrap();
        let (picture, mut mesher) =
            (rig.settle(viewer).picture(), Mesher::new().with_shapes(shapes));
        for at in (0..8).map(|n| CORNER + IVec3::new(n & 1, n >> 1 & 1, n >> 2) * 7) {
            let node = NodePos::containing(Level::FULL, at);
            let scene = Scene::new(|at| rig.world.block(node.min_block() + at).unwrap());
            assert!(picture[&node].0 == scene.mesh(&mut mesher, &blocks), "{node}");
            assert_eq!(picture[&node].0.shaped_quads().is_empty(), !shapes);
        }
        assert_eq!(rig.world.take_faults(), []);
    }
}

#[test]
fn chunk_that_is_all_one_shape_is_drawn_and_has_caps_where_levels_meet() {
    let pool = pool(2);
    let mut rig = Rig::new(small(Hostile::new(), 1, 1).shapes(true), &pool);
    add_table(&mut rig.world);
    let carpet = rig.world.blocks().find("carpet").unwrap();
    rig.world
        .edit(Edit::fill(IVec3::new(-32, 256, -32), IVec3::new(127, 351, 95), carpet))
        .unwrap();
    let picture = rig.settle(DVec3::new(0.0, 300.0, 0.0)).picture();
    let (mesh, caps) = &picture[&NodePos::new(Level::FULL, IVec3::new(1, 9, 0))];
    assert_eq!(mesh.shaped_group(QuadGroup::Opaque(Face::PosY)).len(), 1 << 15);
    assert!(caps.contains(Face::PosX) && !caps.contains(Face::NegX), "{caps:?}");
    assert_eq!(mesh.shaped_group(QuadGroup::Cap(Face::PosX)).len(), 1 << 10);
}

#[test]
fn roof_of_stairs_is_a_roof_from_afar_and_a_fence_is_not_a_wall() {
    let pool = pool(2);
    let mut rig = Rig::new(small(Hostile::new(), 1, 2).shapes(true), &pool);
    add_table(&mut rig.world);
    let [stairs, fence] = ["stairs", "fence"].map(|name| rig.world.blocks().find(name).unwrap());
    let roof = |at: UVec3| (at.y == at.z).then_some(if at.x < 16 { stairs } else { fence });
    let roof = Patch::from_fn(UVec3::new(32, 16, 16), roof).unwrap();
    rig.world.edit(Edit::paste(IVec3::new(200, 100, 0), roof)).unwrap();
    let world = &rig.settle(DVec3::Y * 100.0).world;
    for (x, z) in (200..232).flat_map(|x| (0..16).map(move |z| (x, z))) {
        let above = DVec3::new(f64::from(x) + 0.5, 125.0, f64::from(z) + 0.5);
        assert_eq!(world.cast_drawn_ray(above, DVec3::NEG_Y, 30.0).is_some(), x < 216, "{above}");
    }
}

#[test]
fn states_are_saved_by_name_whatever_their_ids_are_next_time() {
    let (disk, pool, mut blocks) = (Disk::default(), pool(1), table());
    let tinted = blocks.get(blocks.find("carpet").unwrap()).unwrap().clone().with_tint([1, 2, 3]);
    blocks.add(tinted).unwrap();
    blocks.add(Block::new("slab[type=top,waterlogged=false]", [5; 3])).unwrap();
    let mut editor = Editor::open(Hostile::new(), Some(disk.save()), &pool).unwrap();
    blocks.iter().for_each(|(id, block)| assert_eq!(editor.add_block(block.clone()), Ok(id)));
    let count = blocks.iter().len() as u32;
    let all = Patch::from_fn(UVec3::new(count, 1, 1), |at| Some(BlockId::new(at.x as u16)));
    editor.edit(Edit::paste(CORNER, all.unwrap())).unwrap();
    drop(editor);

    let builder = World::builder(Hostile::new()).block(Block::new("first", [0; 3]));
    let world = builder.family(families()[5].clone()).save(disk.save()).build(&pool).unwrap();
    let mut probe = world.editor().probe();
    for (id, block) in blocks.iter() {
        let found = probe.block(CORNER + IVec3::X * i32::from(id.index())).unwrap();
        assert_eq!(world.blocks().get(found), Some(block));
        assert_eq!(world.blocks().liquid_in(found).is_some(), blocks.liquid_in(id).is_some());
    }
    drop((probe, world));
    assert_eq!(Editor::open(Hostile::new(), Some(disk.save()), &pool).unwrap().check(), Ok(vec![]));
}

#[test]
fn saved_family_can_be_described_anew_once_and_a_refused_one_changes_nothing() {
    let (disk, pool) = (Disk::default(), pool(1));
    let slabs = |colour| Family::of(Preset::Slab, Block::new("slab", [colour; 3]));
    let open = || Editor::open(Hostile::new(), Some(disk.save()), &pool).unwrap();
    let mut editor = open();
    let first = editor.add_family(&slabs(1)).unwrap();
    editor.edit(Edit::set(CORNER, AIR)).unwrap();
    drop(editor);

    let mut editor = open();
    let before = editor.blocks().clone();
    assert!(editor.add_family(&slabs(2).property("type", ["top", "a b"])).is_err());
    assert!(*editor.blocks() == before);
    assert_eq!([(); 2].map(|()| editor.add_family(&slabs(2))), [Ok(first), Ok(first)]);
    assert_eq!(editor.blocks().get(first).unwrap().colour(Face::PosY), [2; 3]);
    assert!(matches!(editor.add_family(&slabs(3)), Err(Error::DuplicateBlock { .. })));
}
