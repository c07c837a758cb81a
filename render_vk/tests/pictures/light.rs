//! Voxel light: dark rooms, lamps, the sun, the eye, and the far levels.

use farvox::{Block, BlockId, BlockKind, Edit, World, WorldBuilder};
use farvox_render_vk::{Gpu, Mode, Picture, Quality, Settings, View};
use farvox_worldgen::Flat;
use glam::{DVec3, IVec3, dvec3, ivec3};

use crate::rig::*;

/// Flat land whose ground ends at y = 0, with a few blocks more.
pub fn flat(radius: u32, levels: u32) -> WorldBuilder {
    let blocks = [
        Block::new("white", [255; 3]),
        Block::new("lamp", [255, 240, 220]).with_emission([15; 3]),
        Block::new("red_lamp", [240, 40, 40]).with_emission([15, 0, 0]),
        Block::new("spark", [0; 3]).with_kind(BlockKind::Empty).with_emission([14, 12, 9]),
        Block::new("foliage", [40, 140, 40]).with_kind(BlockKind::Cutout),
    ];
    blocks
        .into_iter()
        .fold(World::builder(Flat).radius(radius).levels(levels).light(true), WorldBuilder::block)
}

pub fn fill(rig: &mut Rig, from: [i32; 3], to: [i32; 3], name: &str) {
    let block = rig.world.blocks().find(name).unwrap();
    rig.world.edit(Edit::fill(from.into(), to.into(), block)).unwrap();
}

/// A white room with walls one block thick, around the corner where eight chunks meet.
pub fn build_room(rig: &mut Rig) {
    fill(rig, [-6, 28, -6], [6, 36, 6], "white");
    fill(rig, [-5, 29, -5], [5, 35, 5], "air");
}

pub const IN_ROOM: DVec3 = dvec3(0.3, 32.2, 0.4);

pub fn brightest(picture: &Picture) -> u8 {
    picture.rgb().iter().copied().max().unwrap()
}

fn mean(pixels: impl IntoIterator<Item = [u8; 3]>) -> f64 {
    let all = Vec::from_iter(pixels.into_iter().flatten().map(f64::from));
    assert!(!all.is_empty());
    all.iter().sum::<f64>() / all.len() as f64
}

/// The pixels that see the plane y = 0, each with its place there.
fn on_ground(rig: &mut Rig, view: &View) -> Vec<(DVec3, [u8; 3])> {
    let picture = &rig.picture(view);
    // Rounding a corner to the device's grid tilts its quad.
    let tilt = 4.0 * rig.grid_step() * pixel_width(view);
    let seen = centres()
        .zip(picture.distances())
        .map(|(at, &far)| view.eye + ray(view, at) * f64::from(far));
    seen.zip(pixels(picture).iter().copied())
        .filter(|(at, _)| at.y.abs() < 0.01 + 1e-4 * view.eye.y + tilt * at.distance(view.eye))
        .collect()
}

#[test]
fn sealed_room_stays_under_20_at_noon_with_lamps_against_all_its_walls() {
    let mut rig = Rig::new(flat(2, 1));
    fill(&mut rig, [-7, 27, -7], [7, 36, 7], "lamp");
    build_room(&mut rig);
    let mut view = rig.settle(IN_ROOM, Mode::Shaded);
    view.hour = 12.0;
    for quality in [Quality::Low, Quality::Medium, Quality::High] {
        for (yaw, pitch) in [(45.0, 35.0), (135.0, -35.0), (225.0, 35.0), (315.0, -35.0)] {
            view.quality = quality;
            let most = brightest(&rig.picture(&turned(view, yaw, pitch)));
            assert!((1..20).contains(&most), "{most} at {quality:?}");
        }
    }
    fill(&mut rig, [-2, 36, -2], [2, 36, 2], "air");
    rig.settle(IN_ROOM, Mode::Shaded);
    assert!(brightest(&rig.picture(&turned(view, 0.0, -80.0))) > 200);
}

#[test]
fn lamp_lights_a_floor_smoothly_in_its_own_colour_and_not_past_a_corner() {
    let mut rig = Rig::new(flat(2, 0));
    fill(&mut rig, [-20, -1, -20], [20, 30, 20], "white");
    fill(&mut rig, [-19, 0, -19], [19, 29, 19], "air");
    fill(&mut rig, [0, 0, 0], [0, 0, 0], "red_lamp");
    // A wall whose blocks touch only at their edges.
    for x in -19..=19 {
        fill(&mut rig, [x, 0, (-5 - x).max(-19)], [x, 29, (-5 - x).max(-19)], "white");
    }
    let view = turned(rig.settle(dvec3(2.0, 14.0, 2.0), Mode::Shaded), 0.0, -90.0);
    let floor = on_ground(&mut rig, &view);
    let mut row =
        Vec::from_iter(floor.iter().filter(|(at, _)| (at.z - 0.5).abs() < 0.08 && at.x > 2.5));
    row.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let steps = row.windows(2).map(|pair| i32::from(pair[0].1[0]) - i32::from(pair[1].1[0]));
    assert!(steps.clone().all(|step| step.abs() < 22) && steps.sum::<i32>() > 130, "{row:?}");
    assert!(row.iter().all(|(_, [_, green, blue])| *green.max(blue) < 40));

    let behind = turned(rig.settle(dvec3(-12.0, 3.0, -12.0), Mode::Shaded), 135.0, -20.0);
    assert!(brightest(&rig.picture(&behind)) < 20);
}

#[test]
fn lamp_blooms_and_a_lit_wall_does_not() {
    let mut rig = Rig::new(flat(2, 0));
    let mut beside = |name| {
        fill(&mut rig, [0, 40, -9], [0, 40, -9], name);
        let mut view = rig.settle(dvec3(0.5, 40.5, 0.0), Mode::Shaded);
        view.hour = 0.0;
        let picture = rig.picture(&view);
        assert_eq!(picture.distances()[(SIZE[0] * (SIZE[1] + 1) / 2 + 9) as usize], 0.0);
        (middle(&picture)[0], pixels(&picture)[(SIZE[0] * (SIZE[1] + 1) / 2 + 9) as usize][0])
    };
    let [none, white, lamp] = ["air", "white", "lamp"].map(&mut beside);
    assert!(
        white.1 == none.1 && lamp.1 > none.1 + 15 && lamp.0 > 230,
        "{none:?} {white:?} {lamp:?}"
    );
}

#[test]
fn eye_adapts_gently_to_the_dark_and_back() {
    let mut rig = Rig::new(flat(2, 0));
    build_room(&mut rig);
    let mut seconds = 0.0;
    let mut stay_at = |eye| {
        let mut view = rig.plain_view(eye);
        Vec::from_iter((0..40).map(|_| {
            seconds += 0.25;
            view.seconds = seconds;
            rig.renderer.draw(&view, [8, 8]).unwrap();
            rig.renderer.exposure()
        }))
    };
    assert_eq!(stay_at(dvec3(0.0, 50.0, 0.0)), [1.0; 40]);
    let (inside, outside) = (stay_at(IN_ROOM), stay_at(dvec3(0.0, 50.0, 0.0)));
    assert!(inside[0] < 1.25 && inside.is_sorted() && inside[39] > 2.9, "{inside:?}");
    assert!(outside[0] > 1.8 && outside[39] < 1.01, "{outside:?}");
}

#[test]
fn leaves_dapple_the_sun_and_clouds_shade_the_land_only_with_light_on() {
    let [off, on] = [false, true].map(|light| {
        let mut rig = Rig::new(flat(2, 5).light(light));
        fill(&mut rig, [-20, -1, -20], [20, -1, 20], "white");
        fill(&mut rig, [-20, 6, -20], [20, 6, 20], "foliage");
        let mut view = turned(rig.settle(dvec3(0.0, 5.0, 0.0), Mode::Shaded), 0.0, -90.0);
        view.hour = 12.0;
        let reds = Vec::from_iter(pixels(&rig.picture(&view)).iter().map(|pixel| pixel[0]));
        let spread = reds.iter().max().unwrap() - reds.iter().min().unwrap();
        // The clouds drift, and the ground does not change otherwise.
        let mut view = turned(rig.plain_view(dvec3(500.0, 30.0, 0.0)), 0.0, -90.0);
        let greens = Vec::from_iter((0..30).map(|n| {
            view.seconds = f64::from(n) * 100.0;
            middle(&rig.picture(&view))[1]
        }));
        (spread, greens.iter().max().unwrap() - greens.iter().min().unwrap())
    });
    assert!(on.0 > off.0 + 25 && on.1 > 12 && off.1 == 0, "{off:?} {on:?}");
}

#[test]
fn torches_and_shade_look_the_same_from_afar_as_in_full_detail() {
    let mut rig = Rig::new(flat(2, 6));
    let spark: BlockId = rig.world.blocks().find("spark").unwrap();
    for n in 0..16 * 16 {
        rig.world.edit(Edit::set(ivec3(n / 16 * 6, 0, n % 16 * 6), spark)).unwrap();
    }
    fill(&mut rig, [256, 64, -64], [447, 79, 127], "stone");
    let mut compare = |target: IVec3, eye: DVec3, hour: f64, level: u8| {
        let mut view = rig.plain_view(target.as_dvec3() + eye);
        (view.pitch, view.fov, view.hour) =
            (-eye.y.atan2(eye.z).to_degrees(), 8000.0 / eye.length(), hour);
        let holds = |node: farvox::NodePos| node.block_box().contains(target.as_dvec3() - DVec3::Y);
        assert_eq!(rig.world.cut().find(|&node| holds(node)).unwrap().level().index(), level);
        let around = |rig: &mut Rig, by: f64| {
            let ground = on_ground(rig, &view);
            let is_near =
                |at: &DVec3| (*at - target.as_dvec3() - DVec3::X * by).abs().max_element() < 20.0;
            mean(ground.into_iter().filter(|(at, _)| is_near(at)).map(|it| it.1))
        };
        let (coarse, beside) = (around(&mut rig, 0.0), around(&mut rig, 105.0));
        let focus = rig.world.add_focus(target.as_dvec3(), 3).unwrap();
        rig.settle(view.eye, Mode::Shaded);
        let fine = around(&mut rig, 0.0);
        drop(focus);
        assert!(
            (coarse - fine).abs() < 0.25 * (fine - beside).abs(),
            "level {level}: {coarse}, {fine} and {beside}"
        );
        coarse - beside
    };
    for (far, level) in [(130.0, 2), (500.0, 3), (2000.0, 5)] {
        let brighter = compare(ivec3(46, 0, 46), dvec3(0.0, far, far), 0.0, level);
        assert!(brighter > 25.0, "{brighter} on level {level}");
    }
    for (far, level) in [(200.0, 2), (1000.0, 4)] {
        assert!(compare(ivec3(380, 0, 60), dvec3(0.0, 0.25 * far, far), 12.0, level) < -25.0);
    }
}

#[test]
fn weakest_device_draws_the_same_light_after_a_flight_as_a_fresh_start_does() {
    let pictures = [false, true].map(|is_weak| {
        let mut rig =
            Rig::with(flat(2, 2), 2, Gpu::builder().min_limits(is_weak), &Settings::default());
        build_room(&mut rig);
        fill(&mut rig, [3, 30, -3], [3, 30, -3], "lamp");
        for stop in (0..12).filter(|_| is_weak) {
            let view = rig.plain_view(IN_ROOM + DVec3::X * 70.0 * f64::from(stop));
            rig.renderer.draw(&view, [8, 8]).unwrap();
        }
        let view = rig.settle(IN_ROOM, Mode::Shaded);
        rig.picture(&view)
    });
    assert!(differing(&pictures[0], &pictures[1]) == 0 && brightest(&pictures[0]) > 200);
}

#[test]
fn sealed_tunnel_and_hall_are_dark_on_every_level_and_where_levels_meet() {
    let mut rig = Rig::new(flat(2, 4));
    fill(&mut rig, [-21, -132, -900], [20, -101, 10], "air");
    fill(&mut rig, [-24, 0, -900], [23, 31, 15], "stone");
    fill(&mut rig, [-16, 0, -880], [15, 23, 7], "air");
    for y in [-115.0, 10.0] {
        let mut view = rig.plain_view(dvec3(0.3, y, 0.0));
        (view.fov, view.hour) = (15.0, 12.0);
        let picture = rig.picture(&view);
        assert!(picture.distances().iter().any(|&far| far > 500.0));
        // This allows none on a grid of 8 bits, and 3 on one of 4, where a stray pixel is lit.
        let bright = pixels(&picture).iter().filter(|rgb| rgb.iter().any(|&it| it >= 20)).count();
        assert!((bright as f64) < 50.0 * rig.grid_step(), "{bright} pixels at {y}");
    }
}
