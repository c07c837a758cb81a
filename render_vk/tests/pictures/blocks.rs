//! Users' own blocks: plants, textures, and the largest table.

use farvox::{Area, Block, BlockId, Blocks, Face, Generator, Survey, World};
use farvox_render_vk::{Gpu, Mode, Settings, Texture};
use glam::{DVec3, IVec3, Vec3Swizzles};

use crate::rig::*;

/// Which of red, green and blue is strongest.
fn hue(pixel: [u8; 3]) -> usize {
    (0..3).max_by_key(|&channel| pixel[channel]).unwrap()
}

/// A texture of four squares: red and green above, and blue and `last` below.
fn quarters(last: [u8; 4]) -> Texture {
    Texture::new(2, [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], last].as_flattened())
        .unwrap()
}

#[test]
fn plant_is_two_crossed_sheets_with_its_texture_s_holes_from_every_side() {
    let settings = Settings::default().texture(BLADES, quarters([0; 4]));
    let world = small(|p| if p == IVec3::ZERO { BLADES } else { AIR });
    let mut rig = Rig::with(world, 2, Gpu::builder(), &settings);
    let mut view = rig.plain_view(DVec3::ZERO);
    for yaw in [10.0, 100.0, 190.0, 280.0] {
        view = turned(view, yaw, -15.0);
        view.eye = 0.5 - view.axes()[2] * 1.6;
        // The distance to the nearest part of a sheet that is not a hole, and that part's hue.
        let trace = |point| {
            let ray = ray(&view, point);
            let hits = [(-1.0, 0.0), (1.0, 1.0)].into_iter().filter_map(|(slope, offset)| {
                let distance = (offset - view.eye.x - slope * view.eye.z) / (ray.x + slope * ray.z);
                let at = view.eye + ray * distance;
                let right = if slope < 0.0 { at.z < 0.5 } else { at.x > 0.5 };
                let quarter = usize::from(right) + 2 * usize::from(at.y < 0.5);
                (at.clamp(DVec3::ZERO, DVec3::ONE) == at && quarter < 3)
                    .then_some((distance, quarter))
            });
            hits.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (picture, mut seen) = (rig.picture(&view), 0);
        for (n, [x, y]) in centres().enumerate() {
            let around = [-2.0, 0.0, 2.0].map(|dx| [-2.0, 2.0].map(|dy| trace([x + dx, y + dy])));
            let found = trace([x, y]);
            if around.as_flattened().iter().all(|hit| hit.map(|h| h.1) == found.map(|h| h.1)) {
                let distance = f64::from(picture.distances()[n]);
                assert!(
                    (distance - found.map_or(0.0, |hit| hit.0)).abs() < 0.01,
                    "{yaw}: {x}, {y}"
                );
                assert!(
                    found.is_none_or(|hit| hit.1 == hue(pixels(&picture)[n])),
                    "{yaw}: {x}, {y}"
                );
                seen += usize::from(found.is_some());
            }
        }
        assert!(seen > 1_500, "{seen}");
    }
}

#[test]
fn plant_without_a_texture_is_blades_of_its_colour_that_let_the_wall_show() {
    let mut rig = Rig::new(small(|p| {
        if p.z < 0 {
            RED
        } else if p == IVec3::ZERO {
            BLADES
        } else {
            AIR
        }
    }));
    let mut view = rig.plain_view(DVec3::new(0.5, 0.5, 9.0));
    view.fov = 6.5;
    let picture = rig.picture(&view);
    let (upper, lower) = pixels(&picture).split_at(pixels(&picture).len() / 2);
    let [upper, lower] =
        [upper, lower].map(|half| half.iter().filter(|&&pixel| hue(pixel) == 1).count());
    assert!(upper > 500 && lower > 2 * upper && lower < 7_500, "{upper} {lower}");
}

#[test]
fn each_face_has_its_own_texture_upright_and_not_mirrored() {
    let last = |face: Face| [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]][face.axis()];
    let settings = Face::ALL
        .into_iter()
        .fold(Settings::default(), |all, face| all.face_texture(STONE, face, quarters(last(face))));
    let world = small(|p| if p == IVec3::NEG_ONE { STONE } else { AIR });
    let mut rig = Rig::with(world, 2, Gpu::builder(), &settings);
    let mut view = rig.plain_view(DVec3::ZERO);
    let looks = [(90.0, 0.0), (270.0, 0.0), (0.0, 90.0), (0.0, -90.0), (180.0, 0.0), (0.0, 0.0)];
    for (face, (yaw, pitch)) in Face::ALL.into_iter().zip(looks) {
        view.eye = face.normal().as_dvec3() * 1.5 - 0.5;
        let picture = rig.picture(&turned(view, yaw, pitch));
        let hues = [(76, 44), (116, 44), (76, 84), (116, 84)]
            .map(|(x, y)| hue(pixels(&picture)[y * SIZE[0] as usize + x]));
        assert_eq!(hues, [0, 1, 2, face.axis()], "{face:?}");
    }
}

/// A floor of 256 by 256 blocks that has every id, with the hue of [`hue_of`].
struct Mosaic;

fn hue_of(id: u16) -> usize {
    fastrand::Rng::with_seed(id.into()).usize(..3)
}

fn in_hue(hue: usize, rest: u8) -> [u8; 3] {
    std::array::from_fn(|channel| if channel == hue { 240 } else { rest })
}

fn mosaic(at: IVec3) -> BlockId {
    let inside = at.y == -1 && at.xz().min_element() >= 0 && at.xz().max_element() < 256;
    BlockId::new(if inside { (at.z * 256 + at.x) as u16 } else { 0 })
}

impl Generator for Mosaic {
    fn blocks(&self) -> Blocks {
        let mut blocks = Blocks::new();
        for id in 1..=u16::MAX {
            blocks.add(Block::new(id.to_string(), in_hue(hue_of(id), 20))).unwrap();
        }
        blocks
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        Model(mosaic).survey(area)
    }
}

#[test]
fn weakest_device_draws_the_last_of_65535_blocks_and_more_textures_than_it_has_layers() {
    // Every seventh of the last blocks has a texture that no other has, of another hue.
    let is_textured = |id: u16| id > 56_000 && id.is_multiple_of(7);
    let settings =
        (1..=u16::MAX).filter(|&id| is_textured(id)).fold(Settings::default(), |all, id| {
            let pixels = [0, 4, 8, 12].map(|shift| {
                let [r, g, b] = in_hue((hue_of(id) + 1) % 3, (id >> shift & 15) as u8);
                [r, g, b, 255]
            });
            all.texture(BlockId::new(id), Texture::new(2, pixels.as_flattened()).unwrap())
        });
    let world = World::builder(Mosaic).radius(1).levels(0);
    let mut rig = Rig::with(world, 2, Gpu::builder().min_limits(true), &settings);
    let mut view = turned(rig.plain_view(DVec3::new(246.0, 12.0, 248.0)), 0.0, -90.0);
    for mode in [Mode::Shaded, Mode::Holes] {
        view.mode = mode;
        let (picture, mut highest) = (rig.picture(&view), 0);
        for (point, &pixel) in centres().zip(pixels(&picture)) {
            let at = view.eye + ray(&view, point) * view.eye.y;
            let id = mosaic(at.floor().as_ivec3().with_y(-1)).index();
            if id != 0 && (at.xz().fract_gl() - 0.5).abs().max_element() < 0.25 {
                assert_eq!(
                    hue(pixel),
                    (hue_of(id) + usize::from(is_textured(id))) % 3,
                    "block {id}"
                );
                highest = highest.max(id);
            }
        }
        assert_eq!(highest, u16::MAX);
    }
}

#[test]
fn two_liquids_or_two_glasses_side_by_side_keep_their_colours_and_meet_in_a_face() {
    let pair = |[west, east]: [BlockId; 2]| {
        small(move |p| match p.y {
            ..-6 => STONE,
            -6..0 => [west, east][usize::from(p.x >= 0)],
            _ => AIR,
        })
    };
    let mut rig = Rig::new(pair([AIR; 2]));
    // The far corners of a quad leave its plane a little as they grow.
    let slack = rig.grid_step() as f32 / 2.0;
    for blocks in [[WATER, LAVA], [GLASS, RED_GLASS]] {
        rig.replace(pair(blocks));
        let mut view = turned(rig.plain_view(DVec3::ZERO), 0.0, -90.0);
        let [west, east] = [-2.5, 2.5].map(|x| {
            view.eye = DVec3::new(x, 3.0, 0.5);
            middle(&rig.picture(&view)).map(i32::from)
        });
        assert!(east[0] > east[2] + 40 && west[0] < west[2] + 10, "{west:?} {east:?}");

        (view.eye, view.mode) = (DVec3::new(-0.25, -3.0, 0.5), Mode::Holes);
        let picture = rig.picture(&turned(view, 90.0, 0.0));
        assert!(pixels(&picture).iter().all(|&pixel| hue(pixel) == 0 && pixel != MAGENTA));
        let worst = picture.distances().iter().map(|it| (it - 0.25).abs()).fold(0.0, f32::max);
        assert!(worst < slack, "{worst}");
        view.eye.x = 0.25;
        assert!(
            pixels(&rig.picture(&turned(view, 270.0, 0.0))).iter().all(|&pixel| hue(pixel) == 2)
        );

        (view.eye.y, view.solid_depth) = (3.0, true);
        assert!(
            rig.picture(&view).distances().iter().all(|distance| (distance - 9.0).abs() < slack)
        );
    }
}

#[test]
fn lava_glows_at_night_and_a_liquid_shows_its_texture_as_thick_as_its_alpha() {
    let film = [[0, 255, 0, 255], [0, 255, 0, 0]].repeat(2);
    let settings =
        Settings::default().texture(WATER, Texture::new(2, film.as_flattened()).unwrap());
    let pools = small(|p| match p.y {
        ..-1 => RED,
        -1 => [WATER, LAVA][usize::from(p.x >= 9)],
        _ => AIR,
    });
    let mut rig = Rig::with(pools, 2, Gpu::builder(), &settings);
    let mut view = turned(rig.plain_view(DVec3::ZERO), 0.0, -90.0);
    let mut colour_at = |x, hour| {
        (view.eye, view.hour) = (DVec3::new(x, 1.0, 0.5), hour);
        middle(&rig.picture(&view))
    };
    let [thick, clear] = [0.25, 0.75].map(|x| colour_at(x, 10.0));
    assert!(thick[1] > 200 && thick[0] < 40 && clear[0] > thick[0] + 40, "{thick:?} {clear:?}");
    let [water, lava] = [0.75, 12.0].map(|x| colour_at(x, 0.0));
    assert!(water[0] < 90 && lava[0] > 180, "{water:?} {lava:?}");
}
