//! Light on the levels above 0.

use farvox::{
    Bounds, Edit, NodePos, World,
    glam::{DVec3, IVec3, UVec2, Vec3Swizzles, ivec3},
};
use fastrand::Rng;

use super::live::{find, lit};
use crate::{
    disk::Disk,
    rig::{Rig, level, pool, small},
    scenes::{AIR, GRASS, Hostile, LEAVES, Plain, STONE, hostile_voxel},
};

pub const FLOOR: Plain =
    Plain { block: STONE, bounds: Bounds::UNKNOWN.solid_below(0, STONE).air_from(0) };

/// The red glow of the voxel of a level that holds `block`, as the ground under it has that.
fn glow(rig: &Rig, index: u8, block: IVec3) -> u8 {
    let node = NodePos::containing(level(index), block - IVec3::Y);
    rig.lights
        .get(&node)
        .map_or(0, |light| light.get((block >> index) - node.min_voxel()).colour()[0])
}

#[test]
fn sky_heights_are_the_tops_of_the_coarse_columns_and_follow_an_edit() {
    let (pool, mut rng) = (pool(2), Rng::with_seed(1));
    let mut rig = Rig::new(lit(small(Hostile::new(), 2, 2)), &pool);
    rig.settle(DVec3::ZERO);
    assert!(rig.skies.len() > 50);
    for (column, sky) in &rig.skies {
        for local in (0..20).map(|_| UVec2::new(rng.u32(..32), rng.u32(..32))) {
            let at = |y| column.min_voxel() + ivec3(local.x as i32, y, local.y as i32);
            let is_opaque =
                |&y: &i32| [STONE, GRASS, LEAVES].contains(&hostile_voxel(column.level(), at(y)));
            let top = (-32..32).rfind(is_opaque).unwrap() + 1;
            let bottom = (sky.base()..top).rfind(|y| !is_opaque(y)).map_or(sky.base(), |y| y + 1);
            assert_eq!(sky.get(local), Some(bottom..top), "{column}");
        }
    }
    let (before, middle) = (rig.skies.clone(), ivec3(100, 0, 100));
    let receipt = rig
        .world
        .edit(Edit::fill(ivec3(60, 152, 60), ivec3(140, 159, 140), STONE).undoable())
        .unwrap();
    rig.settle(DVec3::ZERO);
    for index in [1, 2] {
        let sky = &rig.skies[&NodePos::containing(level(index), middle)];
        assert_eq!(
            sky.get((middle >> index & 31).xz().as_uvec2()),
            Some(152 >> index..160 >> index)
        );
    }
    rig.world.edit(receipt.undo().unwrap()).unwrap();
    assert!(rig.settle(DVec3::ZERO).skies == before);
}

#[test]
fn square_of_torches_glows_on_every_level_as_it_lights_the_ground_and_buried_ones_do_not() {
    let (pool, disk) = (pool(2), Disk::default());
    let builder = || lit(World::builder(FLOOR).radius(2).levels(6).save(disk.save()));
    let mut rig = Rig::new(builder(), &pool);
    let (red, viewer) = (find(&rig.world, "white"), DVec3::new(30.0, 9.0, 30.0));
    let torches = |y| (0..256).map(move |n| ivec3(n / 16 * 4, y, n % 16 * 4));
    let all = |y, block| torches(y).fold(Edit::default(), |all, at| all.then(Edit::set(at, block)));
    rig.settle(viewer).world.edit(all(-40, red)).unwrap();
    assert!(rig.settle(viewer).lights.keys().all(|node| node.level() <= level(1)));

    rig.world.edit(all(0, red)).unwrap();
    rig.settle(viewer);
    let ground = (0..32 * 32).map(|n| ivec3(16 + n / 32, 0, 16 + n % 32));
    let mean =
        |index| ground.clone().map(|at| f64::from(glow(&rig, index, at))).sum::<f64>() / 1024.0;
    for index in 1..=6 {
        assert!(
            (mean(index) - mean(0)).abs() <= 1.5,
            "level {index}: {} against {}",
            mean(index),
            mean(0)
        );
        // It crosses into the nodes that have no torch, and ends.
        assert!(
            glow(&rig, index, ivec3(-1, 0, 20)) > 0
                && glow(&rig, index, ivec3(-5 << index.max(2), 0, 20)) == 0
        );
    }
    let live = rig.lights.clone();
    drop(rig);

    let mut rig = Rig::new(builder(), &pool);
    let mut coarse = rig.settle(viewer).lights.iter().filter(|it| it.0.level() > level(0));
    assert!(coarse.all(|(node, light)| live.get(node) == Some(light)));
    rig.world.edit(all(0, AIR).then(all(-40, STONE))).unwrap();
    rig.settle(viewer);
    assert!((0..=6).all(|index| glow(&rig, index, ivec3(20, 0, 20)) == 0));
}

#[test]
fn glows_do_not_depend_on_the_order_of_edits_and_leave_no_trace() {
    let (pool, disk, mut rng) = (pool(1), Disk::default(), Rng::with_seed(2));
    let mut editor = super::editor(&pool, &disk);
    let blocks = ["red", "white", "lava"].map(|name| editor.blocks().find(name).unwrap());
    let mut undos = Vec::new();
    editor.flush().unwrap();
    for _ in 0..60 {
        let at = IVec3::from([(); 3].map(|()| rng.i32(-6..6))) * ivec3(1, 3, 1);
        let block = [blocks[rng.usize(..3)], [AIR, STONE][rng.usize(..2)]][rng.usize(..2)];
        let edit = Edit::fill(at, at + rng.i32(0..3), block);
        undos.push(editor.edit(edit.undoable()).unwrap().undo().unwrap());
    }
    assert_eq!(editor.check(), Ok(vec![]));
    let records = disk.platter.lock().unwrap().entries.len();
    undos.into_iter().rev().for_each(|undo| _ = editor.edit(undo).unwrap());
    assert_eq!(editor.check(), Ok(vec![]));
    let left = disk.platter.lock().unwrap().entries.len();
    assert!(records > 50 && left < 5, "{left} of {records} entries are left");
}

#[test]
fn lamp_in_a_cellar_on_a_border_does_not_shine_through_the_ground_of_the_next_node() {
    let pool = pool(1);
    let mut rig = Rig::new(lit(World::builder(FLOOR).radius(1).levels(1)), &pool);
    let cellar = Edit::fill(ivec3(20, -8, -4), ivec3(28, -5, 4), AIR);
    rig.world.edit(cellar.then(Edit::set(ivec3(24, -5, 0), find(&rig.world, "red")))).unwrap();
    rig.settle(DVec3::ZERO);
    assert!(glow(&rig, 1, ivec3(24, -6, -2)) > 9);
    assert!((-8..8).all(|z| glow(&rig, 1, ivec3(24, 0, z)) == 0));
}
