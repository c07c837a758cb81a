//! The radius and the levels change while a world is on screen.

use std::{collections::HashSet, time::Duration};

use farvox::{Event, Level, NodePos, glam::DVec3};
use fastrand::Rng;

use crate::{
    rays::assert_closed,
    rig::{Rig, assert_same_picture, level, pool, small},
    scenes::{Call, Hostile},
};

const HOME: DVec3 = DVec3::new(45.0, 20.0, -7.0);

#[test]
fn the_horizon_and_all_that_stays_in_range_are_kept_in_every_frame() {
    let (pool, mut rng) = (pool(2), Rng::with_seed(1));
    let builder = small(Hostile::with_delays(5), 1, 1).update_budget(Duration::from_micros(20));
    let mut rig = Rig::new(builder.events(true), &pool);
    rig.settle(HOME).world.take_events();
    let (mut old_radius, mut old_distance) = (1, 64);
    for (radius, levels) in [(2, 1), (2, 4), (1, 2), (3, 0), (1, 3), (1, 0)] {
        let distance = (radius * 32) << levels;
        rig.world.set_radius(radius).and(rig.world.set_levels(levels)).unwrap();
        assert!(!rig.world.is_idle());
        rig.run(HOME, |rig| {
            assert_closed(rig, &mut rng, 4);
            let (seen, covered) = (rig.world.view_distance(), rig.world.covered_box().unwrap());
            assert!(rig.world.has_horizon() && seen <= distance.max(old_distance));
            let reach = [-1.0, 1.0].map(|way| HOME + way * f64::from(seen));
            assert!(
                reach.into_iter().all(|point| covered.contains(point)),
                "{seen} is not covered"
            );
            assert!(rig.world.block(HOME.as_ivec3()).is_ok());
            rig.world.is_idle()
        });
        assert_eq!(
            (rig.world.view_distance(), rig.world.top_level()),
            (distance, level(levels as u8))
        );
        let anchor = rig.world.anchor().coords();
        for event in rig.world.take_events() {
            let (Event::Loaded(chunk) | Event::Unloaded(chunk)) = event else {
                panic!("{event:?}")
            };
            let stays = chunk.coords().chebyshev_distance(anchor) <= radius.min(old_radius) + 2;
            assert!(!stays, "{event:?}");
        }
        let mut cold = Rig::new(small(Hostile::new(), radius, levels), &pool);
        assert_same_picture(&rig.picture(), &cold.settle(HOME).picture());
        assert!(rig.assert_tiled() == cold.assert_tiled());
        assert_eq!(rig.world.stats().mesh_bytes, cold.world.stats().mesh_bytes);
        (old_radius, old_distance) = (radius, distance);
    }
}

#[test]
fn a_stand_in_goes_and_comes_with_the_top_level() {
    let (pool, victim) = (pool(1), NodePos::new(level(1), [0, -1, -1].into()));
    let land = || {
        Hostile::with_hook(move |call| {
            if call == Call::Fill(victim) {
                std::panic::resume_unwind(Box::new("bad seed"));
            }
        })
    };
    let mut rig = Rig::new(small(land(), 1, 1), &pool);
    for levels in [1, 2, 1, 0] {
        rig.world.set_levels(levels).unwrap();
        let mut cold = Rig::new(small(land(), 1, levels), &pool);
        assert_same_picture(&rig.settle(HOME).picture(), &cold.settle(HOME).picture());
        let cut: HashSet<_> = rig.assert_tiled();
        assert!(rig.world.has_horizon() && cut == cold.assert_tiled());
        assert!(cut.iter().any(|node| node.level() == Level::FULL));
    }
}
