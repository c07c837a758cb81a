//! Further centres of detail, and the questions about what is drawn that go with them.

use std::time::Duration;

use farvox::{
    Edit, Error, Level, NodePos,
    glam::{DVec3, IVec3, dvec3},
};
use fastrand::Rng;

use crate::{
    rays::{Ray, assert_closed},
    rig::{Rig, assert_same_picture, pool, scatter, small},
    scenes::{GLASS, Hostile, hostile_voxel},
};

const HOME: DVec3 = DVec3::splat(16.0);

fn chunk_at(point: DVec3) -> NodePos {
    NodePos::containing(Level::FULL, point.floor().as_ivec3())
}

#[test]
fn a_focus_is_drawn_in_full_detail_with_no_hole_and_leaves_no_trace() {
    let (pool, mut rng) = (pool(2), Rng::with_seed(1));
    let builder = small(Hostile::with_delays(1), 1, 5).update_budget(Duration::from_micros(50));
    let mut rig = Rig::new(builder, &pool);
    let (before, stats) = (rig.settle(HOME).picture(), rig.world.stats());
    let mut settle = |rig: &mut Rig| {
        rig.run(HOME, |rig| {
            assert_closed(rig, &mut rng, 2);
            assert!(rig.world.has_horizon());
            rig.world.is_idle()
        });
    };
    // Far off, beside the viewer's own detail, and straight above it.
    let places = [dvec3(700.0, 3.0, -500.0), dvec3(130.0, -20.0, 40.0), dvec3(10.0, 600.0, 10.0)];
    let focus = rig.world.add_focus(places[0], 1).unwrap();
    for place in places {
        focus.move_to(place);
        assert!(!rig.world.is_idle());
        settle(&mut rig);
        let cut = rig.assert_tiled();
        for corner in (0..8).map(|n| IVec3::new(n & 1, n >> 1 & 1, n >> 2) * 48 - 24) {
            let at = place.as_ivec3() + corner;
            assert!(cut.contains(&chunk_at(at.as_dvec3())), "{at} is coarse");
            assert_eq!(rig.world.block(at), Ok(hostile_voxel(Level::FULL, at)));
        }
        assert!(cut.contains(&chunk_at(HOME)));
    }
    drop(focus);
    settle(&mut rig);
    assert_same_picture(&rig.picture(), &before);
    let after = rig.world.stats();
    assert_eq!((after.mesh_bytes, after.voxel_bytes), (stats.mesh_bytes, stats.voxel_bytes));
}

#[test]
fn a_focus_shows_edits_and_loads_only_while_it_is_in_view() {
    let (pool, place) = (pool(2), dvec3(2000.0, 30.0, 0.0));
    let mut rig = Rig::new(small(Hostile::new(), 1, 3), &pool);
    let _focus = rig.world.add_focus(place, 1).unwrap();
    assert!(rig.settle(HOME).world.block(place.as_ivec3()).is_err());

    rig.settle(place - DVec3::X * 250.0).world.edit(Edit::set(place.as_ivec3(), GLASS)).unwrap();
    let picture = rig.settle(place - DVec3::X * 250.0).picture();
    assert!(picture[&chunk_at(place)].0.quads().iter().any(|quad| quad.block() == GLASS));
    assert!(rig.settle(HOME).world.block(place.as_ivec3() + 1).is_err());

    assert!(rig.world.add_focus(place, 0).unwrap_err().to_string().contains("from 1 to 32"));
    assert_eq!(rig.world.add_focus(DVec3::NAN, 1).err(), Some(Error::PositionIsNan));
}

#[test]
fn a_ray_at_the_drawn_levels_ends_where_a_walk_through_their_voxels_does() {
    let (pool, mut rng, mut hits) = (pool(2), Rng::with_seed(2), 0);
    let mut rig = Rig::new(small(Hostile::new(), 1, 3), &pool);
    let _focus = rig.world.add_focus(dvec3(-180.0, 0.0, 300.0), 1).unwrap();
    let (cut, space) = (rig.settle(HOME).assert_tiled(), rig.world.covered_box().unwrap());
    for n in 0..600 {
        let from = scatter(&mut rng, dvec3(250.0, 200.0, 250.0));
        let along =
            if n % 4 == 0 { DVec3::AXES[n % 3] * -1.0 } else { scatter(&mut rng, DVec3::ONE) };
        let found = rig.world.cast_drawn_ray(from, along * 7.0, f64::INFINITY);
        let expected = Ray { from, along: along.normalize() }.hit_voxels(&cut, space);
        let agree = found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() < 1e-3);
        assert!(agree, "from {from} along {along}: {found:?}, not {expected:?}");
        if let Some(distance) = found.filter(|&distance| distance > 1.0) {
            assert_eq!(rig.world.cast_drawn_ray(from, along, distance - 0.5), None);
            hits += 1;
        }
    }
    assert!(hits > 100);
    for (from, along) in [(HOME, DVec3::ZERO), (DVec3::NAN, DVec3::X), (HOME * 1e300, DVec3::NEG_X)]
    {
        assert_eq!(rig.world.cast_drawn_ray(from, along, f64::INFINITY), None);
    }
}

#[test]
fn covered_distance_is_that_of_the_nearest_top_level_node_with_nothing_drawn() {
    let (pool, mut rng, mut partial) = (pool(1), Rng::with_seed(3), 0);
    let builder = small(Hostile::new(), 2, 0).update_budget(Duration::ZERO).inline_streamer();
    let mut rig = Rig::new(builder, &pool);
    for _ in 0..3 {
        let viewer = scatter(&mut rng, dvec3(1e4, 30.0, 1e4));
        rig.run(viewer, |rig| {
            let cut = rig.assert_tiled();
            let around = (0..9 * 9 * 9).map(|n| IVec3::new(n / 81, n / 9 % 9, n % 9) - 4);
            let nodes = around.map(|by| NodePos::new(Level::FULL, chunk_at(viewer).coords() + by));
            let gaps = nodes.filter(|node| !cut.contains(node));
            let nearest = gaps.map(|node| node.block_box().distance(viewer)).fold(1e9, f64::min);
            assert_eq!(rig.world.covered_distance(), nearest);
            partial += usize::from(nearest < 64.0);
            rig.world.is_idle()
        });
        assert!(rig.world.covered_distance() >= 64.0);
    }
    assert!(partial >= 3);
}
