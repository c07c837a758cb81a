//! Shells follow the anchor, and the way there leaves no trace.

use std::{collections::HashSet, sync::Arc, time::Duration};

use farvox::{
    Error, Fault, Level, NodePos, Probe, Stage, WORLD_LIMIT, World,
    glam::{DVec3, IVec3},
};
use fastrand::Rng;

use crate::{
    rig::{Rig, assert_same_picture, level, pool, scatter, small, wait_until},
    scenes::{AIR, Hostile, WATER, hostile_voxel},
};

/// The shells of `stage` by the rules of the architecture document, found by trying every cell.
fn in_range(stage: Stage, anchor: NodePos, radius: i32, top: u8) -> HashSet<NodePos> {
    let levels =
        if matches!(stage, Stage::LodHeightmap | Stage::LodMesh) { 1..=top } else { 0..=0 };
    let mut found = HashSet::new();
    for level in levels.map(level) {
        let centre = NodePos::containing(level, anchor.min_block()).coords();
        let near = |cell: IVec3, radius| (cell - centre).abs().max_element() <= radius;
        let side = 2 * radius + 25;
        for cell in (0..side.pow(3))
            .map(|n| centre - side / 2 + IVec3::new(n / side / side, n / side % side, n % side))
        {
            let mut siblings = (0..8).map(|n| cell ^ IVec3::new(n & 1, n >> 1 & 1, n >> 2));
            let region_gap = (cell.div_euclid(IVec3::splat(4))
                - centre.div_euclid(IVec3::splat(4)))
            .abs()
            .with_y(0);
            let wanted = match stage {
                Stage::Region => {
                    cell.x % 4 == 0
                        && cell.z % 4 == 0
                        && (region_gap.max_element() - 1) * 4 < radius + 3
                }
                Stage::LodHeightmap => near(cell.with_y(centre.y), radius + 1),
                Stage::ChunkData => near(cell, radius + 2),
                _ if level.index() == top => near(cell, radius),
                _ => siblings.any(|sibling| near(sibling, radius)),
            };
            let flat = matches!(stage, Stage::Region | Stage::LodHeightmap);
            found.extend(
                wanted.then(|| NodePos::new(level, if flat { cell.with_y(0) } else { cell })),
            );
        }
    }
    found
}

#[test]
fn after_every_whole_step_the_shells_are_exactly_those_in_range() {
    let pool = pool(1);
    for (seed, (radius, levels, slices)) in (0..).zip([(1, 3, 1), (2, 0, 13), (3, 2, 8)]) {
        let mut rng = Rng::with_seed(seed);
        // With time to spare, an update takes whole steps until the anchor has caught up.
        let builder =
            small(Hostile::new(), radius, levels).slices(slices).update_budget(Duration::MAX);
        let (mut world, mut viewer) =
            (builder.inline_streamer().build(&pool).unwrap(), DVec3::ZERO);
        for _ in 0..25 {
            let reach = [20.0, 50.0, 50.0, 300.0, 1e8][rng.usize(..5)];
            viewer += scatter(&mut rng, DVec3::splat(reach));
            world.update(viewer);
            assert!(world.anchor().block_box().distance(viewer) < 8.0 * 3_f64.sqrt());
            for &stage in Stage::ALL {
                let shells = world.shells(stage);
                let expected = in_range(stage, world.anchor(), radius as i32, levels as u8);
                assert_eq!(shells.len(), expected.len(), "{stage:?} at {}", world.anchor());
                assert!(shells.into_iter().collect::<HashSet<_>>() == expected, "{stage:?}");
            }
        }
    }
}

#[test]
fn any_walk_jump_or_reversal_settles_as_a_cold_start_does() {
    for (seed, (workers, slices, levels)) in
        (0..).zip([(1, 1, 2), (4, 13, 2), (2, 8, 0), (3, 256, 3)])
    {
        let (pool, mut rng) = (pool(workers), Rng::with_seed(seed));
        let builder = small(Hostile::with_delays(seed as u32), 1 + seed as u32 % 2, levels);
        let mut rig =
            Rig::new(builder.slices(slices).update_budget(Duration::from_micros(50)), &pool);
        let (mut viewer, mut velocity) = (DVec3::ZERO, DVec3::ZERO);
        for _ in 0..300 {
            match rng.u8(..40) {
                0 | 1 => velocity = scatter(&mut rng, DVec3::new(12.0, 4.0, 12.0)),
                2 | 3 => velocity = -velocity,
                4 => viewer += scatter(&mut rng, DVec3::new(400.0, 100.0, 400.0)),
                _ => {}
            }
            viewer = (viewer + velocity)
                .clamp(DVec3::new(-1e9, -30.0, -1e9), DVec3::new(1e9, 30.0, 1e9));
            rig.update(viewer);
            std::thread::sleep(Duration::from_micros(400));
        }
        rig.settle(viewer);

        let mut cold = Rig::new(small(Hostile::new(), 1 + seed as u32 % 2, levels), &pool);
        cold.settle(rig.anchor_point());
        assert_same_picture(&rig.picture(), &cold.picture());
        assert!(rig.assert_tiled() == cold.assert_tiled());
        for &stage in Stage::ALL {
            let [walked, fresh] =
                [&rig, &cold].map(|rig| HashSet::<_>::from_iter(rig.world.shells(stage)));
            assert!(walked == fresh, "{stage:?}");
        }
        assert_eq!(rig.world.stats().mesh_bytes, cold.world.stats().mesh_bytes);
        assert_eq!(rig.world.take_faults(), []);
    }
}

#[test]
fn teleporting_away_and_back_in_mid_load_ends_as_a_cold_start_does() {
    let (pool, home, away) = (pool(2), DVec3::new(3.0, 9.0, 3.0), DVec3::new(1e5, 0.0, -1e5));
    let mut cold = Rig::new(small(Hostile::new(), 1, 2), &pool);
    let expected = cold.settle(home).picture();
    for jobs in [0, 20, 80] {
        let mut rig = Rig::new(small(Hostile::with_delays(7), 1, 2), &pool);
        rig.run(home, |rig| {
            Stage::ALL.iter().map(|&stage| rig.world.stats().stage(stage).ran).sum::<u64>() >= jobs
        });
        rig.run(away, |rig| rig.world.anchor().block_box().contains(away));
        assert_same_picture(&rig.settle(home).picture(), &expected);
    }
    assert!(Stage::ALL.iter().all(|&stage| cold.world.stats().stage(stage).ran > 0));
}

#[test]
fn trembling_on_a_chunk_border_causes_no_work() {
    let (pool, mut rng) = (pool(1), Rng::with_seed(3));
    let mut rig = Rig::new(small(Hostile::new(), 1, 2), &pool);
    let before = rig.settle(DVec3::ZERO).world.stats();
    for _ in 0..200 {
        rig.update(scatter(&mut rng, DVec3::splat(7.9)));
        assert!(rig.changed == 0 && rig.world.is_idle());
    }
    for &stage in Stage::ALL {
        assert_eq!(rig.world.stats().stage(stage), before.stage(stage));
    }
}

#[test]
fn worlds_made_and_dropped_on_one_pool_load_and_leave_nothing_behind() {
    let (pool, land) = (pool(2), Hostile::new());
    for round in 0..40 {
        let mut rig = Rig::new(small(land.clone(), 1, 1), &pool);
        (0..round % 8).for_each(|_| rig.update(DVec3::ZERO));
        if round % 13 == 0 {
            assert!(rig.settle(DVec3::ZERO).world.has_horizon());
        }
    }
    wait_until("every survey and generator is dropped", || Arc::strong_count(&land.surveys) == 1);
    wait_until("the pool has no jobs", || pool.counters().pending() == 0);
}

#[test]
fn a_viewer_stops_at_the_edge_of_the_world_and_nan_moves_nothing() {
    let pool = pool(2);
    let mut rig = Rig::new(small(Hostile::new(), 1, 16), &pool);
    let edge = DVec3::new(WORLD_LIMIT.into(), 30.0, (-WORLD_LIMIT).into());
    assert_eq!(rig.settle(DVec3::new(f64::INFINITY, 30.0, -1e300)).eye, edge);
    assert!(rig.world.has_horizon() && rig.world.view_distance() == 32 << 16);
    rig.update(DVec3::new(0.0, f64::NAN, 0.0));
    assert!(rig.eye == edge && rig.world.is_idle());
    assert_eq!(rig.world.take_faults(), [Fault::ViewerIsNan]);
}

#[test]
fn settings_outside_their_limits_are_refused_by_name() {
    let (pool, builder) = (pool(1), || World::builder(Hostile::new()));
    let cases = [
        (builder().radius(0), "radius is 0; choose a value from 1 to 64"),
        (builder().radius(u32::MAX), "radius is 4294967295"),
        (builder().levels(17), "levels is 17"),
        (builder().slices(0), "slices is 0"),
        (builder().mesh_budget(5), "mesh budget in bytes is 5"),
    ];
    for (builder, message) in cases {
        assert!(matches!(builder.estimated_bytes(), Err(Error::OutOfRange { .. })));
        assert!(builder.build(&pool).unwrap_err().to_string().contains(message));
    }
}

#[test]
fn a_probe_reads_what_the_generator_makes() {
    let (mut probe, mut rng) = (Probe::new(Hostile::new()), Rng::with_seed(5));
    for _ in 0..60 {
        let at = scatter(&mut rng, DVec3::new(70.0, 40.0, 70.0)).as_ivec3();
        assert_eq!(probe.block(at).unwrap(), hostile_voxel(Level::FULL, at));
        let top = (-99..99).rev().find(|&y| hostile_voxel(Level::FULL, at.with_y(y)) != AIR);
        assert_eq!(probe.top(at.x, at.z).unwrap(), top);
    }
}

#[test]
fn the_top_level_keeps_up_with_a_jump_in_every_frame_and_the_rest_follows() {
    let (pool, mut rng) = (pool(2), Rng::with_seed(9));
    let builder = || small(Hostile::new(), 1, 3);
    let mut rig = Rig::new(builder().update_budget(Duration::ZERO).inline_streamer(), &pool);
    let mut viewer = DVec3::ZERO;
    rig.settle(viewer);
    for frame in 0..200 {
        // Hops come now in every frame, now with a step half done, and some go straight back.
        if frame < 30 || rng.u8(..4) == 0 {
            viewer = DVec3::new(f64::from(rng.i32(-1..2)), 0.0, f64::from(rng.i32(-1..2))) * 300.0;
        }
        rig.update(viewer);
        rig.assert_tiled();
        let top = NodePos::containing(level(3), viewer.as_ivec3());
        assert_eq!(NodePos::containing(level(3), rig.world.anchor().min_block()), top);
        assert!(rig.world.shells(Stage::LodMesh).contains(&top));
    }
    assert_same_picture(
        &rig.settle(viewer).picture(),
        &Rig::new(builder(), &pool).settle(viewer).picture(),
    );
    for &stage in Stage::ALL {
        assert!(
            HashSet::from_iter(rig.world.shells(stage))
                == in_range(stage, rig.world.anchor(), 1, 3)
        );
    }
}

#[test]
fn changes_tell_the_liquid_at_the_eye_and_the_view_distance() {
    let pool = pool(1);
    let mut rig = Rig::new(small(Hostile::new(), 2, 2), &pool);
    let mut wet = 0;
    for y in -12..4 {
        let at = IVec3::new(3, y, 5);
        rig.run(at.as_dvec3() + 0.5, |rig| rig.world.is_idle());
        let expected = Some(hostile_voxel(Level::FULL, at)).filter(|&block| block == WATER);
        let changes = rig.world.changes();
        assert_eq!((changes.submerged(), changes.view_distance()), (expected, 256), "at {at}");
        wet += usize::from(expected.is_some());
    }
    assert!((1..16).contains(&wet));
}

#[test]
fn settling_tells_of_an_edit_that_failed() {
    let pool = pool(1);
    let mut world = small(Hostile::new(), 1, 1).build(&pool).unwrap();
    assert_eq!(world.changes().view_distance(), 64);
    world.edit(farvox::Edit::map(IVec3::ZERO, IVec3::ONE, |_, _| panic!("a bug"))).unwrap();
    let mut settle = || loop {
        if world.settle(DVec3::ZERO)?.is_none() {
            return Ok(());
        }
    };
    assert!(matches!(settle(), Err(Fault::Error(Error::Panicked { .. }))));
    assert_eq!(settle(), Ok(()));
}

#[test]
fn settling_loads_each_new_place_and_ends_when_the_pool_is_gone() {
    let pool = pool(1);
    let mut world = small(Hostile::new(), 1, 1).build(&pool).unwrap();
    let mut settle = |viewer| {
        while world.settle(viewer)?.is_some() {}
        Ok((world.changes().eye().x, world.block(viewer.as_ivec3())))
    };
    for x in [0, 1, 9_000] {
        let at = IVec3::new(x, -40, 0);
        assert_eq!(settle(at.as_dvec3()), Ok((x.into(), Ok(hostile_voxel(Level::FULL, at)))));
    }
    assert_eq!(settle(DVec3::NAN), Err(Fault::ViewerIsNan));
    drop(pool);
    assert_eq!(settle(DVec3::ZERO), Err(Fault::PoolDropped));
}
