//! The cut has no holes and no overlaps, in any frame.

use std::{
    sync::{Arc, RwLock},
    time::Duration,
};

use farvox::{Level, NodePos, WORLD_LIMIT, glam::DVec3};
use fastrand::Rng;

use crate::{
    naive,
    rays::{assert_closed, voxel_at},
    rig::{Rig, level, pool, scatter, small},
    scenes::{self, Call, Hostile, hostile_voxel},
};

#[test]
fn every_frame_of_a_flight_is_tiled_and_closed_to_rays() {
    let edge = f64::from(WORLD_LIMIT) - 900.0;
    let starts = [DVec3::ZERO, DVec3::new(-5e4, 30.0, -7e3), DVec3::new(edge, -20.0, -edge)];
    for (seed, mut viewer) in (1..).zip(starts) {
        let (pool, mut rng, mut hits) = (pool(3), Rng::with_seed(seed.into()), 0);
        let builder = small(Hostile::with_delays(seed), [2, 1, 1][seed as usize - 1], 3);
        // With no time to spare, a run moves one slice. Inline, every step is then seen half done.
        let builder = builder.slices(5).update_budget(Duration::ZERO);
        let mut rig = Rig::new(if seed == 2 { builder } else { builder.inline_streamer() }, &pool);
        let mut velocity = DVec3::ZERO;
        for frame in 0..900 {
            if frame % 60 == 0 {
                velocity = scatter(&mut rng, DVec3::new(3.0, 1.0, 3.0)) * rng.f64();
            }
            viewer +=
                velocity + scatter(&mut rng, DVec3::splat(200.0)) * f64::from(frame % 400 == 399);
            viewer.y = viewer.y.clamp(-60.0, 120.0);
            rig.update(viewer);
            hits += assert_closed(&rig, &mut rng, 6);
            std::thread::sleep(Duration::from_micros(500));
        }
        rig.run(viewer, |rig| {
            hits += assert_closed(rig, &mut rng, 6);
            rig.world.is_idle()
        });
        hits += assert_closed(&rig, &mut rng, 3_000);
        assert!(rig.world.has_horizon() && hits > 1_000, "{hits} hits");
        assert_eq!(rig.world.take_faults(), []);
    }
}

#[test]
fn drawn_meshes_are_those_of_a_naive_mesher_on_the_generator() {
    let pool = pool(2);
    let picture =
        Rig::new(small(Hostile::new(), 1, 1), &pool).settle(DVec3::new(-40.0, 5.0, 9.0)).picture();
    assert!(picture.keys().filter(|node| node.level() == Level::FULL).count() >= 32);
    for (node, (mesh, _)) in &picture {
        let block_at = |local| hostile_voxel(node.level(), node.min_voxel() + local);
        let expected = naive::faces(node.level(), &scenes::blocks(6), block_at);
        naive::assert_same(&naive::unmerge(mesh), &expected, &node.to_string());
    }
}

#[test]
fn chunks_are_drawn_while_far_lod_is_still_held_up() {
    let (pool, gate) = (pool(3), Arc::new(RwLock::new(())));
    let closed = gate.write().unwrap();
    let far = NodePos::new(level(1), [3, 0, 3].into());
    let waiter = gate.clone();
    let land =
        Hostile::with_hook(move |call| _ = (call == Call::Fill(far)).then(|| drop(waiter.read())));
    let mut rig = Rig::new(small(land, 2, 2), &pool);
    rig.run(DVec3::splat(5.0), |rig| rig.picture().contains_key(&NodePos::default()));
    assert!(!rig.assert_tiled().contains(&far));
    drop(closed);
    assert!(rig.settle(DVec3::splat(5.0)).assert_tiled().contains(&far));
}

#[test]
fn the_eye_rises_out_of_a_coarse_voxel_until_the_chunk_is_there() {
    let (pool, gate) = (pool(3), Arc::new(RwLock::new(())));
    let closed = gate.write().unwrap();
    let waiter = gate.clone();
    let land = Hostile::with_hook(move |call| {
        _ = (call == Call::Fill(NodePos::new(Level::FULL, [0, -1, 0].into())))
            .then(|| drop(waiter.read()));
    });
    let mut rig = Rig::new(small(land, 1, 1), &pool);
    // In rock on both levels: only the real rock may hold the eye.
    let viewer = DVec3::new(8.5, -60.5, 8.5);
    rig.run(viewer, |rig| rig.world.has_horizon());
    assert!(rig.eye.y > viewer.y && rig.eye.with_y(0.0) == viewer.with_y(0.0));
    assert!(!voxel_at(&rig.assert_tiled(), rig.eye).1);
    drop(closed);
    assert_eq!(rig.settle(viewer).eye, viewer);
}

#[test]
fn full_detail_distance_is_that_of_the_nearest_coarse_mesh() {
    let pool = pool(2);
    let viewer = DVec3::new(70.0, 20.0, -3.0);
    let mut rig = Rig::new(small(Hostile::new(), 2, 2), &pool);
    let picture = rig.settle(viewer).picture();
    let exposed = |mesh: &farvox::Mesh| {
        farvox::QuadGroup::all().any(|group| {
            !matches!(group, farvox::QuadGroup::Cap(_)) && !mesh.group(group).is_empty()
        })
    };
    let coarse =
        picture.iter().filter(|(node, (mesh, _))| node.level() != Level::FULL && exposed(mesh));
    let nearest = coarse.map(|(node, _)| node.block_box().distance(viewer)).reduce(f64::min);
    assert_eq!(rig.world.full_detail_distance(), nearest);
    assert!(nearest >= Some(64.0));
}
