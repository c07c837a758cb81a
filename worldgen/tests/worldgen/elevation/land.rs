//! The voxels that samples make.

use std::collections::BTreeSet;

use farvox::glam::{IVec2, IVec3};
use farvox::{Generator, Probe};
use farvox_worldgen::Elevation;
use fastrand::Rng;

use super::{island, land};
use crate::contract::{assert_keeps_contract, filled, open_nodes};
use crate::probe::{Stack, level, name, node_at, square, voxels};

/// The y above the highest solid block that is not part of a plant, read from the voxels.
fn ground(land: &Elevation, block: IVec2) -> i32 {
    let (blocks, stack) = (land.blocks(), Stack::new(land, level(0), block));
    let is_ground = |block: &farvox::Block| block.is_solid() && !block.is_vegetation();
    stack.column(block).find(|&(_, id)| is_ground(blocks.get(id).unwrap())).unwrap().0 + 1
}

#[test]
fn ground_at_a_sample_is_its_height_for_any_spacing() {
    let mut rng = Rng::with_seed(1);
    for spacing in [1.0, 1.1, 2.5, 7.0, 22.091, 92.6, 111_319.491] {
        let height = |_| match rng.u8(..4) {
            0 => 0.0,
            1 => rng.f32() * 2.0 - 1.0,
            _ => rng.f32() * 400.0 - 150.0,
        };
        let heights: Vec<f32> = (0..49).map(height).collect();
        let land = land(7, spacing, |column, row| heights[(row * 7 + column) as usize]);
        for (i, height) in heights.iter().enumerate() {
            let block = IVec2::from([i % 7, i / 7].map(|n| (n as f64 * spacing).floor() as i32));
            assert_eq!(ground(&land, block), height.round() as i32, "sample {i}, {spacing} apart");
            assert_eq!(land.ground(block.x, block.y), height.round() as i32);
        }
    }
}

#[test]
fn probe_finds_the_deepest_bed_beside_the_highest_summit() {
    let mut probe = Probe::new(land(2, 1.0, |column, _| [-20_000.0, 100_000.0][column as usize]));
    assert_eq!([0, 1].map(|x| probe.ground(x, 0).unwrap()), [Some(-20_000), Some(100_000)]);
}

#[test]
fn block_with_several_samples_takes_the_last() {
    let land = land(12, 0.25, |column, row| (10 * column + row) as f32);
    assert_eq!([land.ground(0, 0), land.ground(1, 0), land.ground(2, 1)], [33, 73, 117]);
}

#[test]
fn between_samples_a_plane_is_flat_a_bowl_is_round_and_a_step_does_not_overshoot() {
    let plane = land(6, 40.0, |column, row| (40 * column + 80 * row) as f32);
    let bowl = land(6, 40.0, |column, _| (100 * (column + 1).pow(2)) as f32);
    let step = land(6, 40.0, |column, row| if column + row > 4 { 900.0 } else { 100.0 });
    let mut last = 100;
    for x in 0..=200 {
        assert_eq!(plane.ground(x, 200 - x), 400 - x);
        let round = 100.0 * (f64::from(x) / 40.0 + 1.0).powi(2);
        assert!(!(40..160).contains(&x) || (f64::from(bowl.ground(x, 7)) - round).abs() < 0.51);
        assert!((last..=900).contains(&step.ground(x, 90)), "at {x}");
        last = step.ground(x, 90);
    }
    assert_eq!(last, 900);
}

#[test]
fn voids_take_the_shape_of_the_land_around_them() {
    let plane = |column, row| 500 + 3 * column - 2 * row;
    let is_void = |column, row| (20..45).contains(&column) && (10..40).contains(&row);
    let voids = [f32::NAN, -32_768.0, f32::MIN, f32::INFINITY];
    let land =
        land(
            64,
            1.0,
            |x, z| if is_void(x, z) { voids[x as usize % 4] } else { plane(x, z) as f32 },
        );
    for at in square().map(|at| at * 2) {
        let error = (land.ground(at.x, at.y) - plane(at.x, at.y)).abs();
        assert!(error <= if is_void(at.x, at.y) { 5 } else { 0 }, "{error} at {at}");
    }
    let lone = super::land(33, 1.0, |x, z| if (x, z) == (32, 5) { 70.0 } else { f32::NAN });
    assert_eq!(lone.heights(), 70.0..=70.0);
}

#[test]
fn sea_woods_rock_and_snow_follow_height_and_slope() {
    // A gentle rise from −200 to 4,000 m, with one cliff from 1,000 to 1,400 m.
    let land =
        land(200, 100.0, |column, _| (column * 20 - 200 + 380 * i32::from(column > 60)) as f32);
    let blocks = land.blocks();
    let seen = |x: i32| -> Vec<&str> {
        let on = |z: i32| Stack::new(&land, level(0), IVec2::new(x, z)).top(IVec2::new(x, z)).1;
        (0..20).map(|n| name(&blocks, on(500 + 900 * n))).collect()
    };
    assert_eq!(seen(500), ["water"; 20]);
    assert!(seen(4000).iter().filter(|name| name.ends_with("_leaves")).count() >= 8);
    assert!(seen(6050).iter().all(|name| ["stone", "slate"].contains(name)));
    assert_eq!(seen(19_000), ["snow"; 20]);
}

#[test]
fn sea_without_a_bed_is_water_to_the_eye_and_ground_at_zero() {
    let (land, at) = (island(), IVec2::new(9700, 300));
    assert_eq!(ground(&land, at), 0);
    for index in [0, 3, 8] {
        let (top, block) = Stack::new(&land, level(index), at).top(at);
        assert_eq!((top, name(&land.blocks(), block)), (0, "solid_water"));
    }
}

#[test]
fn beyond_its_edge_the_land_sinks_into_the_sea_without_a_wall() {
    let land = land(3, 50.0, |_, _| 800.0);
    let profile: Vec<i32> = (0..6000).map(|x| land.ground(100 + x, -x / 3)).collect();
    assert!(profile.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 2));
    assert_eq!((profile[0], profile[5999]), (800, -40));
    let far = Probe::new(land.clone()).block(IVec3::new(-1 << 30, -1, 1 << 30)).unwrap();
    assert_eq!(name(&land.blocks(), far), "water");
}

#[test]
fn every_level_keeps_the_contract() {
    let (land, mut rng) = (island(), Rng::with_seed(2));
    for n in 0..90 {
        // Most are on the levels on which trees turn into a canopy.
        let index = if n < 17 { n } else { n % 8 };
        assert_keeps_contract(&land, index, IVec2::new(rng.i32(-500..10_300), rng.i32(0..9800)));
    }
}

#[test]
fn coarse_levels_show_the_cover_of_level_zero() {
    let (land, mut rng) = (island(), Rng::with_seed(3));
    let blocks = land.blocks();
    let cover = |index, at| match name(&blocks, Stack::new(&land, level(index), at).top(at).1) {
        name if name.ends_with("leaves") || name.ends_with("grass") => "green",
        "stone" | "slate" | "gravel" => "rock",
        name => name,
    };
    let places: Vec<IVec2> =
        (0..150).map(|_| IVec2::new(rng.i32(0..9800), rng.i32(0..9800))).collect();
    let fine: Vec<&str> = places.iter().map(|&at| cover(0, at)).collect();
    for index in [2, 4, 7] {
        let same =
            places.iter().zip(&fine).filter(|&(&at, &fine)| cover(index, at) == fine).count();
        assert!(same >= 120, "{same} of 150 on level {index}");
    }
}

#[test]
fn spawn_is_in_the_air_over_the_data_and_faces_the_summit() {
    let land = island();
    let (spawn, summit) = (land.spawn(), 80.0 * 61.7);
    let eye = spawn.position();
    assert!((0.0..9811.0).contains(&eye.x) && (0.0..9811.0).contains(&eye.z), "{eye}");
    assert!(eye.y > f64::from(land.ground(eye.x as i32, eye.z as i32).max(0) + 30));
    let bearing = (summit - eye.x).atan2(eye.z - summit).to_degrees();
    assert!((spawn.yaw() - bearing).abs() < 2.0, "{spawn:?}");
    let speck = super::land(1, 1.0, |_, _| -5.0).spawn();
    assert!(speck.position().y > 0.0 && speck.yaw().is_finite() && speck.pitch() < 0.0);
}

/// If this fails, saved worlds have moved. New land needs a version of its own, beside this one.
#[test]
fn the_land_is_the_one_that_saved_worlds_were_made_on() {
    let (land, mut hash, mut used) = (island(), crc32fast::Hasher::new(), BTreeSet::new());
    let blocks = land.blocks();
    for n in 0..136 {
        let level = level(if n % 2 == 0 { 0 } else { (n / 2 % 17) as u8 });
        let column = node_at(level, IVec2::new(n * 83 - 600, n * 53 % 136 * 73));
        for node in open_nodes(&land, column) {
            let volume = filled(&land, node);
            let ids: Vec<_> = voxels(&volume).map(|(_, id)| id).collect();
            for run in ids.chunk_by(|a, b| a == b) {
                hash.update(&(run.len() as i32 + (node.coords().y << 16)).to_le_bytes());
                hash.update(name(&blocks, run[0]).as_bytes());
                used.insert(run[0]);
            }
        }
    }
    assert!(used.len() >= 20, "the hash covers only {} blocks", used.len());
    assert_eq!(hash.finalize(), 251_069_038);
}
