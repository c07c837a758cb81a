//! What is culled, and the order of what is not, never shows.

use farvox::World;
use farvox_render_vk::{Culling, Gpu, Mode, Settings};
use farvox_worldgen::Terrain;
use glam::{DVec3, IVec3};

use crate::rig::*;

#[test]
fn culling_changes_no_pixel_in_the_first_frame_after_a_turn_or_a_jump() {
    let terrain = Terrain::new(1);
    let spawn = terrain.spawn().position();
    let mut rig = Rig::new(World::builder(terrain).radius(2).levels(5));
    let mut view = rig.settle(spawn, Mode::Levels);
    let mut rng = fastrand::Rng::with_seed(1);
    for turn in 0..12 {
        // Every fourth turn has the long shadows of a low sun.
        (view.mode, view.hour) = (if turn % 4 == 3 { Mode::Shaded } else { Mode::Levels }, 17.2);
        view = turned(view, rng.f64() * 360.0, rng.f64() * 50.0 - 40.0);
        view.eye = rig.update(
            spawn + DVec3::new(rng.f64(), rng.f64() * 0.2, rng.f64()) * f64::from(turn % 3 * 300),
        );
        let [first, second, frustum, all] =
            [Culling::Occlusion, Culling::Occlusion, Culling::Frustum, Culling::None].map(
                |culling| {
                    view.culling = culling;
                    rig.frame(&view)
                },
            );
        for (picture, stats) in [&first, &second, &frustum] {
            assert_eq!(differing(picture, &all.0), 0, "turn {turn}");
            assert!(stats.quads_drawn < all.1.quads_drawn && stats.draw_calls <= 14);
        }
    }
}

#[test]
fn what_is_behind_a_wall_is_not_drawn_and_frozen_culling_keeps_it_so() {
    let walled =
        |p: IVec3| if p.z == -4 || (p.z < -40 && p & 3 == IVec3::ZERO) { STONE } else { AIR };
    let mut rig = Rig::new(World::builder(Model(walled)).radius(3).levels(0));
    let mut view = rig.settle(DVec3::splat(0.5), Mode::Holes);
    let drawn = [(); 3].map(|()| rig.frame(&view).1.quads_drawn);
    assert!(drawn[0] > 10_000 && drawn[2] < 20, "{drawn:?}");

    view.eye.z = -10.0;
    view.frozen_culling = true;
    assert!(pixels(&rig.picture(&view)).iter().all(|&pixel| pixel == MAGENTA));
    view.frozen_culling = false;
    assert!(pixels(&rig.picture(&view)).iter().any(|&pixel| pixel != MAGENTA));
}

#[test]
fn picture_is_the_same_for_any_workers_and_slices_and_on_the_weakest_device() {
    let pictures = [(1, 1, false), (4, 13, true)].map(|(workers, slices, weakest)| {
        let terrain = Terrain::new(2);
        let spawn = terrain.spawn();
        let world = World::builder(terrain).radius(2).levels(6).slices(slices);
        let mut rig =
            Rig::with(world, workers, Gpu::builder().min_limits(weakest), &Settings::default());
        let view = rig.settle(spawn.position(), Mode::Shaded);
        [0.0, 120.0, 240.0].map(|yaw| rig.picture(&turned(view, yaw, -20.0)))
    });
    for (one, other) in pictures[0].iter().zip(&pictures[1]) {
        assert_eq!(differing(one, other), 0);
    }
}

/// The renderer itself asserts, in a debug build, that the device never writes more than is drawn.
#[test]
fn weakest_device_makes_room_for_a_small_share_of_the_draws_and_loses_none() {
    let terrain = Terrain::new(1);
    let spawn = terrain.spawn().position();
    let world = World::builder(terrain).radius(3).levels(5);
    let mut rig = Rig::with(world, 2, Gpu::builder().min_limits(true), &Settings::default());
    let mut view = rig.settle(spawn, Mode::Shaded);
    let mut rng = fastrand::Rng::with_seed(2);
    for turn in 0..8 {
        view = turned(view, rng.f64() * 360.0, rng.f64() * 120.0 - 90.0);
        view.eye = spawn + DVec3::new(rng.f64(), rng.f64() * 0.2, rng.f64()) * 200.0;
        (view.hour, view.fov) = (rng.f64() * 24.0, [70.0, 2.0, 70.0, 140.0][turn % 4]);
        view.culling = Culling::Occlusion;
        let (culled, few) = rig.frame(&view);
        if turn % 4 == 0 {
            view.culling = Culling::None;
            let (whole, all) = rig.frame(&view);
            assert_eq!(differing(&culled, &whole), 0, "turn {turn}");
            assert!(few.draw_slots * 3 < all.draw_slots, "{few:?} {all:?}");
        }
    }
}

#[test]
fn nodes_that_meet_in_one_plane_do_not_depend_on_which_is_drawn_first() {
    // Seen square on, the grown edges of neighbours have exactly the same depth, and at this
    // distance the seams run through the centres of pixels.
    let tiles =
        |p: IVec3| if p.y >= 0 { AIR } else { [STONE, RED][((p.x ^ p.z) >> 5 & 1) as usize] };
    let mut rig = Rig::new(World::builder(Model(tiles)).radius(4).levels(0));
    let mut view = turned(rig.settle(DVec3::new(0.5, 64.0, 0.5), Mode::Holes), 0.0, -90.0);
    view.fov = 90.0;
    let pictures = [-200.0, 200.0].map(|side| {
        // The nodes on one side become the visible ones, which the next frame draws first.
        let mut aside = view;
        aside.eye += DVec3::new(side * 0.5, 0.0, side * 0.35);
        rig.picture(&aside);
        rig.picture(&view)
    });
    assert_eq!(differing(&pictures[0], &pictures[1]), 0);
}
