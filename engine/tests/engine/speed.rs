//! Streaming goes on between updates, and runs ahead of a fast viewer.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, RwLock},
    time::Duration,
};

use farvox::{
    Fault, Level, NodePos, Stage,
    glam::{DVec3, IVec3},
};
use fastrand::Rng;

use crate::{
    rig::{Rig, assert_same_picture, pool, scatter, small, wait_until},
    scenes::{Call, Hostile},
};

const HOME: DVec3 = DVec3::splat(16.0);

#[test]
fn one_update_gets_all_the_work_done_and_nothing_is_said_to_be_drawn_before_it_is_taken() {
    let pool = pool(2);
    let mut rig = Rig::new(small(Hostile::new(), 1, 1).upload_budget(u64::MAX), &pool);
    rig.update(HOME);
    wait_until("the pool has run dry", || pool.counters().pending() == 0);
    let world = &rig.world;
    assert!(!world.is_idle() && !world.has_horizon() && world.covered_box().is_none());
    assert!(world.cut().next().is_none() && world.block(IVec3::ZERO).is_err());
    rig.update(HOME);
    assert!(rig.world.has_horizon());
    let expected = Rig::new(small(Hostile::new(), 1, 1), &pool).settle(HOME).picture();
    assert_same_picture(&rig.picture(), &expected);
}

#[test]
fn a_stall_is_reported_although_it_holds_the_only_worker() {
    let (pool, gate) = (pool(1), Arc::new(RwLock::new(())));
    let (_closed, waiter) = (gate.write().unwrap(), gate.clone());
    let mut rig = Rig::new(small(Hostile::with_hook(move |_| drop(waiter.read())), 1, 0), &pool);
    rig.run(HOME, |rig| {
        matches!(rig.world.take_faults()[..], [Fault::Stalled { stage: Stage::Region, .. }])
    });
}

/// The anchor of a viewer that is never aimed ahead of: it steps a chunk at a time, or jumps.
fn plain_anchor(mut anchor: IVec3, viewer: DVec3, radius: u32) -> IVec3 {
    let own = viewer.floor().as_ivec3() >> 5;
    if anchor.chebyshev_distance(own) > (radius / 2).max(2) {
        return own;
    }
    for _ in 0..radius {
        let local = viewer - (anchor * 32).as_dvec3();
        anchor += IVec3::from(local.cmpge(DVec3::splat(40.0)));
        anchor -= IVec3::from(local.cmplt(DVec3::splat(-8.0)));
    }
    anchor
}

#[test]
fn the_anchor_is_ahead_of_a_fast_viewer_and_back_in_its_plain_place_at_rest() {
    let (pool, mut rng) = (pool(1), Rng::with_seed(4));
    let mut world = small(Hostile::new(), 6, 0).build(&pool).unwrap();
    let (mut viewer, mut plain) = (HOME, IVec3::ZERO);
    world.update(viewer);
    for _ in 0..60 {
        let direction = scatter(&mut rng, DVec3::ONE).with_y(0.0).normalize();
        let speed = [2.0, 9.0, 70.0, 120.0, 5e3][rng.usize(..5)];
        for frame in 0..10 {
            viewer += direction * speed;
            plain = plain_anchor(plain, viewer, 6);
            world.update(viewer);
            let ahead = world.anchor().coords() - plain;
            assert!(ahead.abs().max_element() < 6, "the viewer's surroundings are out of range");
            if speed < 10.0 {
                assert_eq!(ahead, IVec3::ZERO);
            } else if frame >= 2 {
                assert!(ahead.as_dvec3().dot(direction) > 1.0 && !world.is_idle());
            }
        }
        (0..3).for_each(|_| _ = world.update(viewer));
        assert_eq!(world.anchor().coords(), plain);
    }
}

#[test]
fn a_walker_who_stops_leaves_an_idle_world_idle() {
    let pool = pool(1);
    let (mut rig, mut viewer) = (Rig::new(small(Hostile::new(), 1, 1), &pool), HOME);
    while rig.world.anchor().coords().x == 0 || !rig.world.is_idle() {
        viewer.x += if viewer.x < 40.0 { 2.0 } else { 1e-6 };
        rig.update(viewer);
    }
    for _ in 0..5 {
        rig.update(viewer);
        assert!(rig.world.is_idle());
    }
}

#[test]
fn work_that_would_leave_range_before_it_is_shown_is_not_started_until_the_viewer_stops() {
    let filled = Arc::new(Mutex::new(HashSet::new()));
    let noted = filled.clone();
    let land = Hostile::with_hook(move |call| {
        if let Call::Fill(node) = call {
            noted.lock().unwrap().insert(node);
        }
    });
    let pool = pool(2);
    let builder = small(land, 1, 4).update_budget(Duration::MAX).inline_streamer();
    let (mut rig, mut viewer) = (Rig::new(builder, &pool), HOME);
    for frame in 0..12 {
        // Wider than the chunks' range, and well within the top level's.
        viewer.x += 300.0;
        for _ in 0..2 {
            rig.update(viewer);
            wait_until("the pool has run dry", || pool.counters().pending() == 0);
        }
        if frame == 4 {
            filled.lock().unwrap().clear();
        }
    }
    let levels = |nodes: &HashSet<NodePos>| HashSet::from_iter(nodes.iter().map(|it| it.level()));
    let flown: HashSet<Level> = levels(&filled.lock().unwrap());
    assert!(!flown.contains(&Level::FULL) && flown.contains(&rig.world.top_level()), "{flown:?}");
    assert!(
        rig.settle(viewer)
            .assert_tiled()
            .contains(&NodePos::containing(Level::FULL, viewer.as_ivec3()))
    );
}
