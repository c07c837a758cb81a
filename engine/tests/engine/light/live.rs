//! The light of a streaming world, against a probe's, which the flood has checked.

use std::time::Duration;

use farvox::{
    BlockId, Edit, Level, LightKernel, NodePos, Simd, Stage, WORLD_LIMIT, World, WorldBuilder,
    glam::{DVec3, IVec3, ivec3},
};
use farvox_jobs::Priority;
use fastrand::Rng;

use super::{channels, families, far::FLOOR};
use crate::{
    disk::Disk,
    rig::{Rig, pool, scatter, small, wait_until},
    scenes::{AIR, Hostile, LEAVES, STONE, WATER},
};

const HOME: DVec3 = DVec3::splat(16.0);

pub(super) fn lit(builder: WorldBuilder) -> WorldBuilder {
    families().into_iter().fold(builder.light(true), WorldBuilder::family)
}

pub(super) fn find(world: &World, name: &str) -> BlockId {
    world.blocks().find(name).unwrap()
}

/// Checks the world's answers and the renderer's copy in every chunk that is lit.
fn assert_exact(rig: &Rig, rng: &mut Rng) {
    let chunks = rig.world.shells(Stage::Light);
    let mut kernel =
        LightKernel::new(&mut rig.world.editor().probe(), &chunks, Simd::detect()).unwrap();
    for (expected, chunk) in kernel.run().zip(&chunks) {
        for local in (0..300).map(|_| IVec3::from([(); 3].map(|()| rng.i32(0..32)))) {
            let at = chunk.min_block() + local;
            assert_eq!(rig.world.light(at), Ok(expected.get(local)), "at {at}");
            assert!(
                rig.lights.get(chunk).is_none_or(|it| it.get(local) == expected.get(local)),
                "at {at}"
            );
        }
        if rig.shown_nodes().any(|(node, mesh)| node == *chunk && mesh.quads().len() > 6) {
            assert!(rig.lights.get(chunk) == Some(&expected), "{chunk} is drawn in other light");
        }
    }
    assert!(chunks.len() >= 27);
    assert!(rig.lights.keys().all(|node| node.level() != Level::FULL || chunks.contains(node)));
}

#[test]
fn light_ends_exact_whatever_the_order_of_loading_and_editing_and_no_chunk_is_shown_without_it() {
    for seed in 0..4 {
        let (pool, disk, mut rng) =
            (pool(1 + seed as usize % 2), Disk::default(), Rng::with_seed(seed));
        let builder = || lit(small(Hostile::with_delays(seed as u32), 1, 1).save(disk.save()));
        let fade = Duration::from_millis(20 * (seed / 2));
        let mut rig =
            Rig::new(builder().update_budget(Duration::from_micros(40 * seed)).fade(fade), &pool);
        let lamps = ["red", "white", "lava", "slab", "fog"].map(|name| find(&rig.world, name));
        let mut undos = Vec::new();
        for frame in 0..200 {
            let turn = f64::from(frame) / 20.0;
            let viewer = HOME + DVec3::new(70.0 * turn.sin(), 130.0 * (0.7 * turn).sin(), 0.0);
            // Roofs, of which most are not loaded; shafts through them and the ground; and small things.
            let at = scatter(&mut rng, DVec3::new(70.0, 40.0, 50.0)).as_ivec3();
            let edit = match rng.u8(..8) {
                0 => {
                    let at = at.with_y([60, 130, 260, 9_000][rng.usize(..4)]);
                    Edit::fill(
                        at,
                        at + ivec3(rng.i32(..60).rem_euclid(60), 0, 40),
                        [STONE, LEAVES, WATER][rng.usize(..3)],
                    )
                }
                1 => Edit::fill(at.with_y(-150), at.with_y(300) + ivec3(2, 0, 2), AIR),
                2 if !undos.is_empty() => undos.swap_remove(rng.usize(..undos.len())),
                2 | 3 => Edit::sphere(at, rng.i32(1..6), [AIR, STONE][rng.usize(..2)]),
                _ => Edit::set(at, lamps[rng.usize(..lamps.len())]),
            };
            let receipt = rig.world.edit(edit.undoable()).unwrap();
            undos.extend((frame % 8 == 0).then(|| receipt.undo().unwrap()));
            if frame % 3 == 0 {
                let nap =
                    |_: &farvox_jobs::Context<'_>| std::thread::sleep(Duration::from_millis(2));
                drop(pool.job("nap").priority(Priority::Highest).spawn(nap).unwrap());
            }
            rig.update(viewer);
            let has_faces = |(node, mesh): &(NodePos, &farvox::Mesh)| {
                node.level() == Level::FULL && mesh.quads().len() > 6
            };
            for (node, _) in rig.shown_nodes().filter(has_faces) {
                assert!(
                    rig.lights.contains_key(&node),
                    "{node} is shown with no light in frame {frame}"
                );
            }
            if frame % 50 == 49 {
                assert_exact(rig.settle(viewer), &mut rng);
            }
            std::thread::sleep(Duration::from_micros(1500));
        }
        assert_exact(rig.settle(HOME), &mut rng);
        assert_eq!((rig.world.flush(), rig.world.take_faults()), (Ok(()), vec![]));
        drop(rig);
        let mut fresh = Rig::new(builder(), &pool);
        assert_exact(fresh.settle(HOME - DVec3::Y * 100.0), &mut rng);
        assert!(fresh.world.stats().stage(Stage::Sky).ran > 0);
    }
}

#[test]
fn torch_or_shaft_is_lit_in_the_update_that_shows_its_block_which_is_the_second() {
    let (pool, room) = (pool(1), ivec3(0, -64, 0));
    let mut rig = Rig::new(lit(small(Hostile::new(), 2, 0)), &pool);
    rig.world.edit(Edit::fill(room - 9, room + 9, AIR)).unwrap();
    rig.world.edit(Edit::fill(room + ivec3(3, 11, 3), ivec3(3, 30, 3), AIR)).unwrap();
    let (viewer, red, seen_at) =
        (DVec3::Y * -16.0, find(&rig.world, "red"), room + ivec3(-1, -2, -1));
    for (edit, expected) in [
        (Edit::set(room, red), [0, 11, 0, 0]),
        (Edit::set(room + ivec3(3, 10, 3), AIR), [7, 11, 0, 0]),
        (Edit::set(room, AIR), [7, 0, 0, 0]),
        (Edit::set(ivec3(3, 31, 3), STONE), [0; 4]),
    ] {
        let before = (rig.settle(viewer).picture(), rig.world.light(seen_at).unwrap());
        rig.world.edit(edit).unwrap();
        rig.update(viewer);
        assert_eq!(rig.picture() == before.0, rig.world.light(seen_at) == Ok(before.1));
        // The one worker gets to this only when nothing more urgent is left.
        let last = pool.job("last").priority(Priority::Lowest).spawn(|_| ()).unwrap();
        wait_until("the worker is free", || last.is_finished());
        rig.update(viewer);
        assert!(rig.picture() != before.0);
        assert_eq!(channels(rig.world.light(seen_at).unwrap()), expected);
        let chunk = NodePos::containing(Level::FULL, seen_at);
        assert_eq!(channels(rig.lights[&chunk].get(seen_at - chunk.min_block())), expected);
    }
}

#[test]
fn server_knows_the_light_under_a_roof_that_it_has_not_loaded() {
    let (pool, disk, ground) = (pool(1), Disk::default(), ivec3(0, 100, 0));
    let roof = |y, block| Edit::fill(ivec3(-4, y, -9), ivec3(9, y, 9), block);
    let open = || lit(World::builder(Hostile::new()).save(disk.save())).build(&pool).unwrap();
    open().edit(roof(WORLD_LIMIT - 1, STONE)).unwrap();
    let mut world = open();
    assert!(world.light(ground).is_err());
    let player = world.add_viewer(ground.as_dvec3(), 0).unwrap();
    wait_until("the player's chunk has loaded", || {
        world.tick();
        world.has_loaded(&player)
    });
    assert_eq!(world.light(ground).unwrap().sky(), 10);
    for (edit, sky) in
        [(roof(WORLD_LIMIT - 1, AIR), 15), (roof(700, WATER), 10), (roof(700, AIR), 15)]
    {
        world.edit(edit).unwrap();
        wait_until("the edit has come", || {
            world.tick();
            world.is_idle()
        });
        assert_eq!(world.light(ground).unwrap().sky(), sky);
    }
    assert_eq!(world.stats().stage(Stage::ChunkMesh).ran, 0);
}

#[test]
fn failed_edit_takes_its_shade_away_again() {
    let (pool, mut rng) = (pool(1), Rng::with_seed(1));
    let mut rig = Rig::new(lit(small(Hostile::new(), 2, 0)), &pool);
    rig.settle(HOME);
    // It is previewed on this thread, and panics on the editor's.
    let here = std::thread::current().id();
    let roof =
        move |_, _| if std::thread::current().id() == here { STONE } else { panic!("on purpose") };
    rig.world.edit(Edit::map(ivec3(0, 90, 0), ivec3(40, 90, 40), roof)).unwrap();
    assert_exact(rig.settle(HOME), &mut rng);
    assert_eq!(rig.world.light(ivec3(20, 40, 20)).unwrap().sky(), 15);
    assert_eq!(rig.world.take_faults().len(), 1);
}

#[test]
fn world_without_light_does_no_work_for_it() {
    let pool = pool(1);
    let mut rig = Rig::new(small(Hostile::new(), 1, 1), &pool);
    rig.settle(HOME).world.edit(Edit::sphere(IVec3::ZERO, 4, AIR)).unwrap();
    let world = &rig.settle(HOME).world;
    assert!(world.light(IVec3::ZERO).is_err() && world.changes().eye_light().is_none());
    assert_eq!([Stage::Light, Stage::Sky].map(|stage| world.stats().stage(stage).ran), [0, 0]);
    assert!(rig.lights.is_empty() && rig.skies.is_empty());
}

#[test]
fn shaft_that_is_dug_up_through_plain_rock_lets_the_sky_down() {
    let (pool, mut rng, viewer) = (pool(1), Rng::with_seed(1), DVec3::Y * -40.0);
    let mut rig = Rig::new(lit(World::builder(FLOOR).radius(3).levels(0)), &pool);
    for (from, to) in [(-100, -33), (-32, -1)] {
        rig.settle(viewer)
            .world
            .edit(Edit::fill(ivec3(16, from, 16), ivec3(16, to, 16), AIR))
            .unwrap();
    }
    assert_eq!(rig.settle(viewer).world.light(ivec3(16, -99, 16)).unwrap().sky(), 15);
    assert_exact(&rig, &mut rng);
}

#[test]
fn eye_in_a_sea_has_its_dimmed_sky_also_under_a_block_but_not_in_a_flooded_room() {
    let (pool, eye) = (pool(1), DVec3::new(0.5, -27.5, 0.5));
    let mut rig = Rig::new(lit(World::builder(FLOOR).radius(1).levels(0)), &pool);
    for (edit, sky) in [
        (Edit::fill(ivec3(-30, -30, -30), ivec3(30, -1, 30), WATER), 12),
        (Edit::set(ivec3(0, -24, 0), STONE), 12),
        (
            Edit::fill(ivec3(-3, -30, -3), ivec3(3, -24, 3), STONE).then(Edit::fill(
                ivec3(-2, -29, -2),
                ivec3(2, -25, 2),
                WATER,
            )),
            0,
        ),
    ] {
        rig.world.edit(edit).unwrap();
        assert_eq!(rig.settle(eye).world.changes().eye_light().unwrap().sky(), sky);
    }
}
