//! Generators that panic or stall, and slots that go while jobs use them.

use std::sync::{
    Arc, RwLock,
    atomic::{AtomicBool, Ordering::SeqCst},
};
use std::time::Duration;

use farvox::{
    Area, Blocks, Fault, Generator, Level, NodePos, Stage, Survey, World,
    glam::{DVec3, IVec3},
};
use fastrand::Rng;

use crate::{
    rays::{Ray, assert_closed},
    rig::{Rig, assert_same_picture, level, pool, scatter, small, wait_until},
    scenes::{Call, Hostile},
};

const VIEWER: DVec3 = DVec3::new(5.0, 28.0, 5.0);

/// A call for each stage that runs the generator, near the viewer, with the top level at `top`.
fn victims(top: u8) -> Vec<(Stage, Call)> {
    let node = |n| NodePos::new(level(n), IVec3::NEG_Y);
    let region = Call::Survey(Area::new(Level::FULL, [0, 0].into(), 128));
    let lod = |n| {
        [
            (Stage::LodMesh, Call::Fill(node(n))),
            (Stage::LodHeightmap, Call::Survey(Area::under(node(n)).padded())),
        ]
    };
    [(Stage::Region, region), (Stage::ChunkData, Call::Fill(node(0)))]
        .into_iter()
        .chain((1..=top).flat_map(lod))
        .collect()
}

/// A generator that waits in `victim` while the gate is locked, and the flag that says it is there.
fn gated(victim: Call, gate: &Arc<RwLock<()>>) -> (Hostile, Arc<AtomicBool>) {
    let (gate, inside) = (gate.clone(), Arc::new(AtomicBool::new(false)));
    let flag = inside.clone();
    let land = Hostile::with_hook(move |call| {
        if call == victim {
            flag.store(true, SeqCst);
            drop(gate.read());
        }
    });
    (land, inside)
}

/// Every steep ray from the top of the range must end in something, whatever stands in for the land.
fn assert_no_hole_from_above(rig: &Rig) {
    rig.assert_tiled();
    let (picture, space, mut rng) =
        (rig.picture(), rig.world.covered_box().unwrap(), Rng::with_seed(1));
    let size = f64::from(rig.world.top_level().node_size());
    for _ in 0..200 {
        let from = (scatter(&mut rng, DVec3::splat(size)) + size / 2.0)
            .with_y(f64::from(space.max().y) - 1.0);
        let ray = Ray { from, along: scatter(&mut rng, DVec3::splat(0.1)).with_y(-1.0) };
        assert!(ray.hit_quads(&picture, space).is_some(), "{ray:?} falls through");
    }
}

#[test]
fn a_generator_that_panics_on_one_node_is_reported_and_leaves_no_hole() {
    let pool = pool(1);
    for (top, (stage, victim)) in
        [0, 2].into_iter().flat_map(|top| victims(top).into_iter().map(move |v| (top, v)))
    {
        let land = Hostile::with_hook(move |call| {
            if call == victim {
                std::panic::resume_unwind(Box::new("bad seed"));
            }
        });
        let mut rig = Rig::new(small(land, 2, top.into()), &pool);
        let faults = rig.settle(VIEWER).world.take_faults();
        assert!(
            matches!(faults[..], [Fault::Panicked { stage: at, .. }] if at == stage),
            "{faults:?}"
        );
        assert!(faults[0].to_string().contains("bad seed") && rig.world.has_horizon());
        assert_no_hole_from_above(&rig);
        if matches!(stage, Stage::LodMesh | Stage::LodHeightmap) {
            assert!(
                rig.picture().contains_key(&NodePos::default()),
                "{victim:?} holds its chunks back"
            );
        }
        // Flying off makes the ancestors of the failed node take over.
        rig.run(VIEWER + DVec3::X * 200.0, |rig| {
            !rig.assert_tiled().is_empty() && rig.world.is_idle()
        });
    }
}

#[test]
fn a_stalled_job_is_reported_and_the_rest_goes_on_until_it_ends() {
    let cases = [(0, 0), (0, 1), (1, 1), (1, 2), (1, 3)].map(|(top, n)| (top, victims(top)[n]));
    std::thread::scope(|scope| {
        for (top, (stage, victim)) in cases {
            scope.spawn(move || {
                let (pool, gate) = (pool(2), Arc::new(RwLock::new(())));
                let closed = gate.write().unwrap();
                let mut rig = Rig::new(small(gated(victim, &gate).0, 2, top.into()), &pool);
                let mut reported = false;
                rig.run(VIEWER, |rig| {
                    let stalled = |fault: &Fault| matches!(fault, Fault::Stalled { stage: at, .. } if *at == stage);
                    reported |= rig.world.take_faults().iter().any(stalled);
                    reported && rig.world.has_horizon()
                });
                assert_no_hole_from_above(&rig);
                drop(closed);
                let mut healthy = Rig::new(small(Hostile::new(), 2, top.into()), &pool);
                assert_same_picture(&rig.settle(VIEWER).picture(), &healthy.settle(VIEWER).picture());
                assert_closed(&rig, &mut Rng::with_seed(2), 100);
            });
        }
    });
}

#[test]
fn a_slot_removed_under_a_running_job_is_freed_only_after_it() {
    let (pool, gate) = (pool(2), Arc::new(RwLock::new(())));
    let (land, inside) = gated(Call::Fill(NodePos::default()), &gate);
    let closed = gate.write().unwrap();
    let mut rig = Rig::new(small(land.clone(), 1, 0), &pool);
    rig.run(VIEWER, |_| inside.load(SeqCst));

    // The test and the world each hold the generator, and every live survey does too.
    let live = || Arc::strong_count(&land.surveys) - 2;
    let away = VIEWER + DVec3::X * 1e4;
    rig.run(away, |rig| rig.world.has_horizon() && rig.world.anchor().block_box().contains(away));
    let in_range = rig.world.shells(Stage::Region).len();
    let only_the_held_job = |rig: &Rig| {
        rig.world.stats().stage(Stage::ChunkData).pending == 1
            && rig.world.stats().stage(Stage::Region).pending == 0
    };
    rig.run(away, |rig| only_the_held_job(rig) && live() == in_range + 1);
    for _ in 0..20 {
        rig.update(away);
        std::thread::yield_now();
        assert_eq!(live(), in_range + 1, "the region under the running job is gone");
    }
    drop(closed);
    rig.settle(away);
    wait_until("the region is freed", || live() == in_range);
    assert!(rig.world.stats().stage(Stage::ChunkMesh).rejected > 0);

    let mut cold = Rig::new(small(Hostile::new(), 1, 0), &pool);
    let (walked, fresh) =
        (rig.world.stats().voxel_bytes, cold.settle(away).world.stats().voxel_bytes);
    assert_eq!(walked, fresh);
}

#[test]
fn dropping_a_world_does_not_wait_for_its_running_job() {
    let (pool, gate) = (pool(1), Arc::new(RwLock::new(())));
    let (land, inside) = gated(Call::Fill(NodePos::default()), &gate);
    let closed = gate.write().unwrap();
    let mut rig = Rig::new(small(land.clone(), 2, 2), &pool);
    rig.run(VIEWER, |_| inside.load(SeqCst));
    let dropper = std::thread::spawn(move || drop(rig));
    wait_until("the world is dropped", || dropper.is_finished());
    assert!(Arc::strong_count(&land.surveys) > 1);
    drop(closed);
    wait_until("everything is freed", || Arc::strong_count(&land.surveys) == 1);
}

#[test]
fn a_world_whose_pool_is_gone_says_so() {
    let mut rig = Rig::new(small(Hostile::new(), 1, 1), &pool(1));
    rig.run(VIEWER, |rig| rig.world.take_faults() == [Fault::PoolDropped]);
    assert!(!rig.world.is_idle());
}

#[test]
fn a_block_that_is_not_in_the_table_is_a_fault_and_not_a_crash() {
    struct Unlisted;
    impl Generator for Unlisted {
        fn blocks(&self) -> Blocks {
            crate::scenes::blocks(2)
        }
        fn survey(&self, area: Area) -> Box<dyn Survey> {
            Hostile::new().survey(area)
        }
    }
    let pool = pool(1);
    let mut rig = Rig::new(World::builder(Unlisted).radius(1).levels(1), &pool);
    let faults = rig.settle(VIEWER).world.take_faults();
    assert!(
        faults[0].to_string().contains("is not in the generator's table")
            && rig.world.has_horizon()
    );
}

#[test]
fn a_pause_between_updates_is_not_a_stall() {
    let (pool, gate) = (pool(2), Arc::new(RwLock::new(())));
    let (land, inside) = gated(Call::Fill(NodePos::default()), &gate);
    let _closed = gate.write().unwrap();
    let mut rig = Rig::new(small(land, 1, 0).update_budget(Duration::MAX), &pool);
    rig.run(VIEWER, |_| inside.load(SeqCst));
    rig.update(VIEWER);
    std::thread::sleep(Duration::from_millis(2_100));
    rig.update(VIEWER);
    assert_eq!(rig.world.take_faults(), []);
}
