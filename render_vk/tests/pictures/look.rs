//! Light, textures and what can be seen through.

use farvox::{Block, BlockId, BlockKind, Blocks, Face, World};
use farvox_render_vk::{Gpu, Mode, Picture, Quality, Renderer, Settings, Texture, View};
use glam::{DVec3, IVec3};

use crate::rig::*;

/// The mean colour of the pixels that see the plane y = 0 within half a block of `x`, `z`.
fn colour_at(picture: &Picture, view: &View, x: f64, z: f64) -> DVec3 {
    let is_there = |point: &[f64; 2]| {
        let ray = ray(view, *point);
        (view.eye - ray * view.eye.y / ray.y).distance(DVec3::new(x, 0.0, z)) < 0.5
    };
    let there = Vec::from_iter(centres().zip(pixels(picture)).filter(|(point, _)| is_there(point)));
    there.iter().map(|(_, pixel)| DVec3::from(pixel.map(f64::from))).sum::<DVec3>()
        / there.len() as f64
}

fn from_above(rig: &mut Rig, mode: Mode) -> View {
    let mut view = turned(rig.settle(DVec3::new(0.5, 14.0, 0.5), mode), 0.0, -90.0);
    view.distance = 1e4;
    view
}

#[test]
fn wall_casts_its_shadow_away_from_the_sun_and_darkens_its_foot() {
    let mut rig = Rig::new(small(|p| if p.y < 0 || (p.x == 0 && p.y < 5) { STONE } else { AIR }));
    let mut view = from_above(&mut rig, Mode::Shaded);
    for (hour, quality, west_is_darker) in [
        (8.0, Quality::Medium, Some(true)),
        (16.0, Quality::High, Some(false)),
        (8.0, Quality::Low, None),
    ] {
        (view.hour, view.quality) = (hour, quality);
        let picture = rig.picture(&view);
        let ratio =
            colour_at(&picture, &view, -3.0, 0.5).x / colour_at(&picture, &view, 4.0, 0.5).x;
        assert_eq!(
            (!(0.8..1.25).contains(&ratio)).then_some(ratio < 1.0),
            west_is_darker,
            "{ratio} at {hour}"
        );
    }
    view.mode = Mode::Holes;
    let picture = rig.picture(&view);
    assert!(colour_at(&picture, &view, 1.8, 0.5).x < colour_at(&picture, &view, 4.0, 0.5).x - 3.0);
}

#[test]
fn red_floor_shows_through_glass_leaves_and_shallow_water() {
    let covered = |cover: BlockId, depth: i32| {
        small(move |p| {
            if p.y < -depth {
                RED
            } else if p.y < 0 {
                cover
            } else {
                AIR
            }
        })
    };
    let mut rig = Rig::new(covered(AIR, 1));
    let mut red_share = |cover, depth, mode| {
        rig.replace(covered(cover, depth));
        let mut view = from_above(&mut rig, mode);
        (view.fov, view.quality) = (8.0, Quality::Low);
        let picture = rig.picture(&view);
        pixels(&picture).iter().filter(|[r, g, b]| r > g && r > b).count() as f64
            / pixels(&picture).len() as f64
    };
    assert!(red_share(GLASS, 1, Mode::Shaded) > 0.6);
    assert!((0.03..0.5).contains(&red_share(LEAVES, 1, Mode::Shaded)));
    assert!(red_share(WATER, 1, Mode::Shaded) > 0.99);
    assert_eq!(red_share(WATER, 20, Mode::Shaded), 0.0);
    assert_eq!(red_share(WATER, 1, Mode::Holes), 0.0);
}

#[test]
fn under_water_the_distance_turns_blue() {
    let mut rig = Rig::new(small(|p| if p.z < -40 { RED } else { WATER }));
    let mut view = rig.settle(DVec3::splat(0.5), Mode::Shaded);
    (view.distance, view.quality) = (1e4, Quality::Low);
    let [dry, wet] = [None, Some(WATER)].map(|submerged| {
        view.submerged = submerged;
        middle(&rig.picture(&view))
    });
    assert!(dry[0] > dry[2] && wet[2] > wet[0], "{dry:?} {wet:?}");
}

#[test]
fn texture_is_upright_tiles_a_merged_quad_and_fades_to_its_mean() {
    let (yellow, blue) = ([255, 255, 0, 255], [0, 0, 255, 255]);
    let texture = Texture::new(2, [yellow, yellow, blue, blue].as_flattened()).unwrap();
    let settings = Settings::default().face_texture(STONE, Face::PosZ, texture);
    let mut rig =
        Rig::with(small(|p| if p.z < 0 { STONE } else { AIR }), 2, Gpu::builder(), &settings);
    let mut view = rig.settle(DVec3::new(8.0, 8.0, 3.0), Mode::Shaded);
    (view.distance, view.quality) = (1e4, Quality::Low);
    for (point, [r, _, b]) in centres().zip(pixels(&rig.picture(&view))) {
        let height = (view.eye + ray(&view, point) * 3.0).y.fract();
        assert!(height % 0.5 < 0.1 || height % 0.5 > 0.4 || (r > b) == (height > 0.5), "{point:?}");
    }
    view.eye.z = 400.0;
    let picture = rig.picture(&view);
    let [r, _, b] = middle(&picture);
    assert!(r > 150 && r.abs_diff(b) < 20, "{r} {b}");
}

#[test]
fn coarse_cube_of_a_plant_is_opaque_in_its_mean_colour() {
    let colour = [210, 170, 60];
    let solid = Texture::new(1, &[210, 170, 60, 255]).unwrap();
    let holed = [[210, 170, 60, 255], [0, 0, 255, 0], [0, 0, 255, 0], [210, 170, 60, 255]];
    let holed = Texture::new(2, holed.as_flattened()).unwrap();
    let field = || {
        let land = Model(|p: IVec3| if p.y < (p.x & 8) { STONE } else { AIR });
        World::builder(land).radius(1).levels(1)
    };
    let mut rig = Rig::new(field());
    // The world meshes cubes of stone, and the renderer is told that they are of another block.
    let mut picture = |name: &str, kind, texture: Option<&Texture>| {
        let mut blocks = Blocks::new();
        let id = blocks.add(Block::new(name, colour).with_kind(kind)).unwrap();
        let settings =
            texture.into_iter().fold(Settings::default(), |all, it| all.texture(id, it.clone()));
        rig.renderer = Renderer::new(&rig.gpu, &blocks, &settings).unwrap();
        rig.replace(field());
        let mut view = turned(rig.plain_view(DVec3::new(0.0, 20.0, 0.0)), 60.0, -50.0);
        view.eye = DVec3::new(4.0, 10.0, 110.0);
        rig.picture(&view)
    };
    let expected = picture("paint", BlockKind::Opaque, Some(&solid));
    for (name, texture) in [("wheat", None), ("flower", None), ("wheat", Some(&holed))] {
        let actual = picture(name, BlockKind::Plant, texture);
        assert_eq!(actual.distances(), expected.distances());
        // A texture is rounded otherwise than a colour.
        let each = actual.rgb().iter().zip(expected.rgb()).map(|(a, b)| a.abs_diff(*b));
        let mean = each.map(f64::from).sum::<f64>() / expected.rgb().len() as f64;
        assert!(mean < 0.3, "{name}: {mean}");
    }
}

#[test]
fn far_even_slope_is_lit_evenly_and_does_not_shimmer() {
    let slope = Model(|p: IVec3| if 6 * p.y < 2 * p.x - 4 * (p.z + 1_500) { STONE } else { AIR });
    let mut rig = Rig::new(World::builder(slope).radius(2).levels(5));
    let mut view = rig.plain_view(DVec3::new(0.0, 60.0, 0.0));
    view.hour = 14.0;
    // A voxel is about 3 pixels wide, and then about 5.
    for fov in [50.0, 30.0] {
        view.fov = fov;
        let [a, b] = [0.0, 0.5 * fov / 128.0].map(|turn| rig.picture(&turned(view, turn, turn)));
        let mean_difference = |other: &Picture, shift: usize| {
            let middle = (50..78).flat_map(|y| (70..120).map(move |x| y * 192 + x));
            let each = middle.map(|n| pixels(&a)[n][1].abs_diff(pixels(other)[n + shift][1]));
            each.map(f64::from).sum::<f64>() / (28.0 * 50.0)
        };
        let (pattern, shimmer) = (mean_difference(&a, 2 * 192 + 1), mean_difference(&b, 0));
        assert!(pattern < 2.5 && shimmer < 1.5, "{pattern} {shimmer} at {fov}");
    }
}

#[test]
fn wind_moves_plants_and_nothing_else() {
    let is_moved = |block: u16, wind: bool| {
        let block = farvox::BlockId::new(block);
        let mut rig = Rig::new(small(move |p| match p.y {
            ..0 => STONE,
            0 if p.x % 2 == 0 && p.z == -3 => block,
            _ => AIR,
        }));
        let mut view = rig.plain_view(DVec3::new(0.3, 0.8, 0.0));
        view.wind = wind;
        let [before, after] = [0.0, 1.5].map(|seconds| {
            view.seconds = seconds;
            rig.picture(&view)
        });
        before.distances() != after.distances()
    };
    let (red, blades) = (2, 6);
    assert!(is_moved(blades, true) && !is_moved(blades, false) && !is_moved(red, true));
}
