//! Viewers that are not drawn, and the events of their chunks.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
    time::Duration,
};

use farvox::{
    Edit, Event, Level, NodePos, Stage, World,
    glam::{DVec3, IVec3},
};
use fastrand::Rng;

use crate::{
    rig::{Rig, assert_same_picture, pool, scatter, small, wait_until},
    scenes::{Call, GLASS, Hostile, hostile_voxel},
};

fn settle(world: &mut World) {
    wait_until("the world is idle", || {
        assert!(world.tick().uploads().is_empty());
        world.is_idle()
    });
}

fn chunk_of(point: DVec3) -> NodePos {
    NodePos::containing(Level::FULL, point.floor().as_ivec3())
}

fn around(point: DVec3, radius: i32) -> impl Iterator<Item = NodePos> {
    let side = 2 * radius + 1;
    (0..side.pow(3)).map(move |n| {
        let offset = IVec3::new(n / side / side, n / side % side, n % side) - radius;
        NodePos::new(Level::FULL, chunk_of(point).coords() + offset)
    })
}

/// Follows the events, which must come in order for each chunk.
pub fn track(loaded: &mut HashSet<NodePos>, events: Vec<Event>) {
    for event in events {
        let in_order = match event {
            Event::Loaded(chunk) => loaded.insert(chunk),
            Event::Changed(chunk) => loaded.contains(&chunk),
            Event::Unloaded(chunk) => loaded.remove(&chunk),
            _ => false,
        };
        assert!(in_order, "{event:?} is out of order");
    }
}

#[test]
fn a_server_generates_each_shared_chunk_once_meshes_nothing_and_frees_what_is_left() {
    let fills = Arc::new(Mutex::new(HashMap::<NodePos, u32>::new()));
    let counted = fills.clone();
    let land = Hostile::with_hook(move |call| {
        if let Call::Fill(node) = call {
            *counted.lock().unwrap().entry(node).or_default() += 1;
        }
    });
    let pool = pool(2);
    let mut world = World::builder(land.clone()).build(&pool).unwrap();
    let idle_surveys = Arc::strong_count(&land.surveys);
    let places = [DVec3::ZERO, DVec3::new(40.0, 0.0, 0.0), DVec3::new(-9e8, 0.0, 9e8)];
    let [first, second, far] = places.map(|place| world.add_viewer(place, 1).unwrap());
    settle(&mut world);
    for chunk in places.into_iter().flat_map(|place| around(place, 1)) {
        let at = chunk.min_block() + 7;
        assert_eq!(world.block(at), Ok(hostile_voxel(Level::FULL, at)));
    }
    let outside = IVec3::new(0, 64, 0);
    assert_eq!(world.block(outside).unwrap_err().chunk().min_block(), outside);
    // Two layers of chunks are not uniform, under 4×3 shared columns and 3×3 far ones.
    assert_eq!(fills.lock().unwrap().values().sum::<u32>(), 2 * (12 + 9));
    assert_eq!(world.stats().stage(Stage::ChunkMesh).ran, 0);

    drop(first);
    settle(&mut world);
    assert!(world.block(IVec3::ZERO).is_ok() && world.block(IVec3::NEG_X).is_err());
    drop((second, far));
    assert!(!world.is_idle());
    wait_until("all memory is free", || {
        world.tick();
        world.stats().voxel_bytes == 0 && Arc::strong_count(&land.surveys) == idle_surveys
    });
    assert!(world.add_viewer(DVec3::ZERO, 33).unwrap_err().to_string().contains("from 0 to 32"));
}

#[test]
fn wandering_viewers_and_the_drawn_one_keep_exactly_their_ranges_with_every_edit() {
    let (pool, mut rng) = (pool(2), Rng::with_seed(4));
    let builder = small(Hostile::with_delays(4), 1, 1).update_budget(Duration::from_micros(30));
    let mut rig = Rig::new(builder.events(true), &pool);
    let (mut loaded, mut marks) = (HashSet::new(), Vec::new());
    let mut viewers = Vec::new();
    let mut drawn = DVec3::ZERO;
    for round in 0..12 {
        for _ in 0..25 {
            // The middle of a chunk, where no viewer's range lags.
            let place =
                chunk_of(scatter(&mut rng, DVec3::new(150.0, 40.0, 150.0))).min_block() + 16;
            let place = place.as_dvec3();
            match rng.u8(..8) {
                0 | 1 => viewers.push((rig.world.add_viewer(place, 1).unwrap(), place)),
                2 if !viewers.is_empty() => drop(viewers.swap_remove(rng.usize(..viewers.len()))),
                3 | 4 if !viewers.is_empty() => {
                    let index = rng.usize(..viewers.len());
                    viewers[index].0.move_to(place);
                    viewers[index].1 = place;
                }
                5 => drawn = place,
                _ => {
                    marks.push(place.as_ivec3());
                    rig.world.edit(Edit::set(place.as_ivec3(), GLASS)).unwrap();
                }
            }
            rig.update(drawn);
            std::thread::sleep(Duration::from_micros(300));
        }
        rig.settle(drawn);
        track(&mut loaded, rig.world.take_events());
        let others = viewers.iter().flat_map(|&(_, place)| around(place, 1));
        assert!(loaded == around(drawn, 3).chain(others).collect(), "round {round}");
        for at in loaded.iter().map(|chunk| chunk.min_block() + 16) {
            let expected = if marks.contains(&at) { GLASS } else { hostile_voxel(Level::FULL, at) };
            assert_eq!(rig.world.block(at), Ok(expected), "at {at}");
        }
    }
    assert_eq!(rig.world.take_faults(), []);
}

#[test]
fn changing_the_radius_and_levels_in_mid_load_ends_as_a_cold_start_does() {
    let (pool, viewer, mut loaded) = (pool(2), DVec3::splat(16.0), HashSet::new());
    let edit = || Edit::sphere(IVec3::ZERO, 20, GLASS);
    let mut rig = Rig::new(small(Hostile::with_delays(2), 1, 3).events(true), &pool);
    rig.world.edit(edit()).unwrap();
    for (radius, levels) in [(2, 0), (1, 4), (2, 1)] {
        rig.run(viewer, |rig| !rig.picture().is_empty());
        rig.world.set_radius(radius).and(rig.world.set_levels(levels)).unwrap();
    }
    assert!(rig.world.set_radius(0).is_err() && rig.world.set_slices(257).is_err());
    let mut cold = Rig::new(small(Hostile::new(), 2, 1), &pool);
    cold.world.edit(edit()).unwrap();
    assert_same_picture(&rig.settle(viewer).picture(), &cold.settle(viewer).picture());
    assert_eq!(rig.world.stats().mesh_bytes, cold.world.stats().mesh_bytes);
    track(&mut loaded, rig.world.take_events());
    assert!(loaded == around(viewer, 4).collect());
}

#[test]
fn viewer_has_loaded_only_once_its_whole_range_can_be_read() {
    let pool = pool(1);
    let [mut world, other] = [(); 2].map(|()| small(Hostile::new(), 1, 0).build(&pool).unwrap());
    assert_eq!(world.add_viewer(DVec3::NAN, 1).err(), Some(farvox::Error::PositionIsNan));
    let viewer = world.add_viewer(DVec3::ZERO, 1).unwrap();
    for x in [0, 6_400] {
        viewer.move_to(DVec3::X * f64::from(x));
        assert!(!world.has_loaded(&viewer));
        wait_until("it has loaded", || {
            world.tick();
            world.has_loaded(&viewer)
        });
        let corner = |n: i32| IVec3::new(n & 1, n >> 1 & 1, n >> 2) * 95 - 32 + IVec3::X * x;
        assert!((0..8).all(|n| world.block(corner(n)).is_ok()) && !other.has_loaded(&viewer));
    }
}
