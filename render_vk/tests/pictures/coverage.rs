//! Every ray that ends in terrain is drawn, at the right distance.

use farvox::{BlockId, WORLD_LIMIT, World};
use farvox_render_vk::{Mode, View};
use farvox_worldgen::{Flat, Terrain};
use glam::{DVec3, IVec3};

use crate::rig::*;

/// Steps, floating blocks and pools, repeating every 64 blocks.
fn ruins(block: IVec3) -> BlockId {
    let IVec3 { x, y, z } = block & 63;
    let ground = 4 + (x / 5 * 7 + z / 3 * 5) % 6;
    match y {
        _ if y < ground => [STONE, RED][(x / 7 + z / 9) as usize % 2],
        ..6 => WATER,
        12..20 if (x * 3 + y * 5 + z * 7) % 61 == 0 => [RED, GLASS, LEAVES][x as usize % 3],
        _ => AIR,
    }
}

/// Walks the grid to the first block that is not air, up to `reach` along the camera's axis.
fn cast(view: &View, point: [f64; 2], reach: f64) -> Option<f64> {
    let ray = ray(view, point);
    let mut block = view.eye.floor().as_ivec3();
    loop {
        let exits = (block.as_dvec3() + DVec3::from(ray.cmpgt(DVec3::ZERO)) - view.eye) / ray;
        let axis = exits.min_position();
        block[axis] += ray[axis].signum() as i32;
        if exits[axis] > reach || ruins(block) != AIR {
            return Some(exits[axis]).filter(|&distance| distance <= reach);
        }
    }
}

#[test]
fn distances_are_a_ray_casters_at_the_origin_and_at_both_ends_of_the_world() {
    let mut rig = Rig::new(World::builder(Model(ruins)).radius(3).levels(0));
    // A quad that is seen edge on grows three times as far sideways, on two edges at a corner.
    let margin = (14.0 * rig.grid_step()).max(0.1);
    for corner in [0, WORLD_LIMIT - 64, -WORLD_LIMIT] {
        let start = rig.settle(DVec3::new(10.3, 21.6, 30.2) + f64::from(corner), Mode::Holes);
        for view in [turned(start, 33.0, -35.0), turned(start, 250.0, -70.0)] {
            let (picture, mut compared) = (rig.picture(&view), 0);
            for ([x, y], &drawn) in centres().zip(picture.distances()) {
                let Some(centre) = cast(&view, [x, y], 35.0) else { continue };
                let drawn = f64::from(drawn);
                // Within the margin of an edge, in pixels, either side is right, and a face that is seen
                // edge on grows by up to a sixteenth of a block, and sideways.
                let around = (0..441)
                    .map(|i| [i % 21, i / 21].map(|step| f64::from(step - 10) / 10.0 * margin));
                let hits =
                    around.map(|[dx, dy]| cast(&view, [x + dx, y + dy], 90.0).unwrap_or(90.0));
                let slack = 0.07 + 9.0 * rig.grid_step() * pixel_width(&view) * drawn;
                let between = || {
                    hits.clone().any(|hit| hit < drawn + slack)
                        && hits.clone().any(|hit| hit > drawn - slack)
                };
                assert!(
                    (centre / drawn - 1.0).abs() < 0.002 || between(),
                    "{x},{y} at {corner}: {drawn}, not {centre}"
                );
                compared += 1;
            }
            assert!(compared > 10_000);
        }
    }
}

#[test]
fn plain_is_whole_up_to_the_horizon_and_the_sky_is_exactly_magenta() {
    let mut rig = Rig::new(World::builder(Flat).radius(2).levels(12));
    let mut rng = fastrand::Rng::with_seed(1);
    for eye in [
        DVec3::new(3.3, 0.3, 7.7),
        DVec3::new(1.07e9, 1.7, -1.07e9),
        DVec3::new(-90.0, 3000.0, 0.0),
    ] {
        let start = rig.settle(eye, Mode::Holes);
        for _ in 0..24 {
            let mut view = turned(start, rng.f64() * 360.0, rng.f64() * -6.0);
            view.fov = [5.0, 70.0, 120.0][rng.usize(..3)];
            let picture = rig.picture(&view);
            for ([x, y], &pixel) in centres().zip(pixels(&picture)) {
                if ray(&view, [x, y - 0.1]).normalize().y * view.distance * 0.45 < -eye.y {
                    assert_ne!(pixel, MAGENTA, "a hole at {x},{y} in {view:?}");
                } else if ray(&view, [x, y + 0.1]).y > 0.0 {
                    assert_eq!(pixel, MAGENTA, "ground in the sky at {x},{y} in {view:?}");
                }
            }
        }
    }
}

#[test]
fn terrain_has_no_hole_while_it_streams_or_once_settled() {
    let terrain = Terrain::new(3);
    let spawn = terrain.spawn().position();
    let mut rig = Rig::new(World::builder(terrain).radius(2).levels(7));
    let mut view = rig.settle(spawn, Mode::Holes);
    for step in 0..40 {
        // The last frames are far from where the anchor was, and some are inside hills.
        view.eye = rig.update(spawn + DVec3::new(1.0, 0.6, 0.3) * f64::from(step * step));
        let picture = rig.picture(&turned(view, f64::from(step) * 47.0, -75.0));
        assert!(!pixels(&picture).contains(&MAGENTA), "step {step}");
    }
}
