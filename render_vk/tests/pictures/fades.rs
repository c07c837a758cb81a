//! In a fade each pixel shows the picture before it or the one after it.

use std::{thread, time::Duration};

use farvox::{BlockId, World, WorldBuilder};
use farvox_render_vk::{Culling, Gpu, Mode, Picture, Settings, View};
use farvox_worldgen::Terrain;
use glam::{DVec3, IVec3};

use crate::rig::*;

const FADE: Duration = Duration::from_secs(1);
const VIEWER: DVec3 = DVec3::new(0.0, 60.0, 0.0);
const FOCUS: DVec3 = DVec3::new(0.0, 0.0, -100.0);

fn settled(world: WorldBuilder, min_limits: bool, viewer: DVec3, mode: Mode) -> (Rig, View) {
    let gpu = Gpu::builder().min_limits(min_limits);
    let mut rig = Rig::with(world.fade(FADE), 2, gpu, &Settings::default());
    rig.world.set_fade_step(Some(Duration::MAX));
    let view = rig.settle(viewer, mode);
    (rig, view)
}

/// Adds a focus and takes it away again. `check` gets the pictures before, a quarter into and after
/// each fade.
fn for_each_fade(rig: &mut Rig, view: &View, mut check: impl FnMut([&Picture; 3])) {
    let advance = |rig: &mut Rig, step| {
        rig.world.set_fade_step(Some(step));
        rig.update(VIEWER);
    };
    let mut focus = Some(rig.world.add_focus(FOCUS, 1).unwrap());
    let mut before = rig.picture(view);
    loop {
        // The longer the first fade is held, the more of the rest comes in one.
        for _ in 0..100 {
            advance(rig, Duration::ZERO);
            thread::sleep(Duration::from_millis(1));
        }
        if rig.world.changes().fade_progress().is_some() {
            advance(rig, FADE / 4);
            let during = rig.picture(view);
            let mut unculled = *view;
            unculled.culling = Culling::None;
            assert_eq!(differing(&during, &rig.picture(&unculled)), 0);
            advance(rig, FADE / 4 * 3);
            let after = rig.picture(view);
            check([&before, &during, &after]);
            before = after;
        } else if rig.world.is_idle() && focus.take().is_none() {
            return;
        }
    }
}

/// Terraces, pools, panes and leaves, none of which lies on the grid of a coarser level.
fn garden(block: IVec3) -> BlockId {
    let IVec3 { x, y, z } = block;
    match y {
        _ if y < (x / 5 * 7 + z / 3 * 5).rem_euclid(6) => [STONE, RED][(x & 1) as usize],
        ..3 => WATER,
        8..11 if x.rem_euclid(11) < 3 && z.rem_euclid(7) < 3 => {
            [GLASS, LEAVES][(x >> 4 & 1) as usize]
        }
        _ => AIR,
    }
}

#[test]
fn quarter_into_a_fade_a_quarter_of_the_pixels_are_new_and_the_rest_are_old() {
    for min_limits in [false, true] {
        let world = World::builder(Model(garden)).radius(1).levels(2);
        let (mut rig, view) = settled(world, min_limits, VIEWER, Mode::Holes);
        let (mut old, mut new, mut neither) = (0, 0, 0);
        for_each_fade(&mut rig, &turned(view, 0.0, -25.0), |pictures| {
            for n in 0..pictures[0].distances().len() {
                let [before, during, after] = pictures.map(|it| (pixels(it)[n], it.distances()[n]));
                old += u32::from(during == before && during != after);
                new += u32::from(during == after && during != before);
                neither += u32::from(during != before && during != after);
            }
        });
        let share = f64::from(new) / f64::from(old + new);
        assert!(old + new > 2_000 && (0.22..0.28).contains(&share), "{old} {new}");
        // The edge of a cap that only the other cut needs can show in a pixel.
        assert!(neither <= 4, "{neither}");
    }
}

#[test]
fn each_cut_has_its_own_shadows() {
    // Coarse ground lies above the fine ground, and only level 0 has the roofs.
    let land = Model(|p: IVec3| match p.to_array() {
        [_, ..1, _] => STONE,
        [x, 21, _] if x.rem_euclid(32) < 10 => STONE,
        _ => AIR,
    });
    let (mut rig, view) =
        settled(World::builder(land).radius(1).levels(2), false, VIEWER, Mode::Shaded);
    let mut view = turned(view, 0.0, -31.0);
    // The wireframe turns off the smoothing, which mixes neighbouring pixels.
    (view.fov, view.distance, view.hour, view.wireframe) = (20.0, 1e6, 9.0, true);
    let (mut changed, mut wrong) = (0, 0);
    for_each_fade(&mut rig, &view, |pictures| {
        for n in 0..pictures[0].distances().len() {
            let [before, during, after] = pictures.map(|it| (pixels(it)[n][1], it.distances()[n]));
            let is_like = |other: (u8, f32)| other.1 == during.1 && other.0.abs_diff(during.0) < 12;
            changed += u32::from(before.0.abs_diff(after.0) > 30);
            wrong += u32::from(!is_like(before) && !is_like(after));
        }
    });
    assert!(changed > 3_000 && wrong < 20, "{wrong} of {changed}");
}

#[test]
fn fading_flight_has_no_hole_in_any_frame() {
    let terrain = Terrain::new(3);
    let mut viewer = terrain.spawn().position();
    let world = World::builder(terrain).radius(2).levels(6);
    let (mut rig, mut view) = settled(world, false, viewer, Mode::Holes);
    rig.world.set_fade_step(Some(FADE / 6));
    let (mut rng, mut fading) = (fastrand::Rng::with_seed(1), 0);
    for frame in 0..150 {
        // Out and up, half of the way back, and a jump.
        let way = if (60..90).contains(&frame) { -1.0 } else { 1.0 };
        viewer += DVec3::new(4.0, 1.5, 1.0) * way + DVec3::Z * f64::from(frame == 110) * 700.0;
        view.eye = rig.update(viewer);
        let picture = rig.picture(&turned(view, rng.f64() * 360.0, -55.0));
        assert!(!pixels(&picture).contains(&MAGENTA), "frame {frame}");
        fading += u32::from(rig.world.changes().fade_progress().is_some());
    }
    assert!(fading >= 5, "{fading}");
}
