//! Shapes and sloping liquids are drawn where they are, and as cubes are.

use farvox::{
    Block, BlockId, BlockKind, Edit, Face, Family, Patch, Preset, Shape, ShapeBox, WORLD_LIMIT,
};
use farvox_render_vk::{Culling, Gpu, Mode, Quality, Settings, Texture, View};
use glam::{DVec3, IVec3, UVec3};

use crate::rig::*;

/// A floor at 0, in a world that draws shapes.
fn floor(gpu: farvox_render_vk::GpuBuilder) -> Rig {
    let world = small(|p| if p.y < 0 { STONE } else { AIR }).radius(1).shapes(true);
    Rig::with(world, 2, gpu, &Settings::default())
}

/// Adds `family` to the running world and its renderer, and gives its states.
fn add(rig: &mut Rig, family: &Family, settings: impl Fn(BlockId) -> Settings) -> Vec<BlockId> {
    let first = rig.world.add_family(family).unwrap();
    rig.renderer.set_blocks(rig.world.blocks(), &settings(first)).unwrap();
    rig.world.blocks().iter().map(|(id, _)| id).filter(|&id| id >= first).collect()
}

fn add_plain(rig: &mut Rig, family: impl Into<Family>) -> Vec<BlockId> {
    add(rig, &family.into(), |_| Settings::default())
}

/// Strews every preset, in random states, over the corner of four chunks at `middle`. Gives their boxes.
fn strew(rig: &mut Rig, middle: IVec3) -> Vec<[DVec3; 2]> {
    use Preset::*;
    let presets = [Slab, Stairs, Fence, Wall, Pane, Door, Trapdoor, Gate, Ladder, Layer, Lantern];
    let families = presets.map(|preset| {
        let kind = if preset == Pane { BlockKind::Translucent } else { BlockKind::Opaque };
        let base = Block::new(format!("{preset:?}"), [170, 130, 80]).with_kind(kind);
        add_plain(rig, Family::of(preset, base))
    });
    let (mut rng, mut boxes, corner) =
        (fastrand::Rng::with_seed(1), Vec::new(), middle - IVec3::new(3, 0, 3));
    let patch = Patch::from_fn(UVec3::new(6, 2, 6), |at| {
        let states = families.get(rng.usize(..16))?;
        let id = *rng.choice(states)?;
        let shape = rig.world.blocks().get(id)?.shape().map_or(&[ShapeBox::CUBE][..], Shape::boxes);
        let origin = (corner + at.as_ivec3()).as_dvec3();
        boxes.extend(shape.iter().map(|it| it.corners().map(|end| end + origin)));
        Some(id)
    });
    rig.world.edit(Edit::paste(corner, patch.unwrap())).unwrap();
    boxes
}

/// The distance to the floor or to the nearest of `boxes`, each grown by `margin`.
fn cast(view: &View, point: [f64; 2], boxes: &[[DVec3; 2]], margin: f64) -> f64 {
    let ray = ray(view, point);
    let left = boxes.iter().filter(|[min, max]| (max - min).min_element() > -2.0 * margin);
    let hits = left.filter_map(|&[min, max]| {
        let [a, b] = [min - view.eye - margin, max - view.eye + margin].map(|end| end / ray);
        Some(a.min(b).max_element()).filter(|&entry| entry > 0.0 && entry <= a.max(b).min_element())
    });
    hits.fold((margin - view.eye.y) / ray.y, f64::min)
}

#[test]
fn distances_to_shapes_are_a_ray_casters_also_at_the_end_of_the_world() {
    for middle in [IVec3::ZERO, IVec3::new(WORLD_LIMIT - 64, 0, 64 - WORLD_LIMIT)] {
        let mut rig = floor(Gpu::builder());
        let boxes = strew(&mut rig, middle);
        for (offset, yaw) in
            [(DVec3::new(-2.3, 4.4, 3.1), 40.0), (DVec3::new(3.3, 4.1, -2.2), 230.0)]
        {
            let view = turned(rig.settle(middle.as_dvec3() + offset, Mode::Holes), yaw, -48.0);
            let (picture, mut on_shapes) = (rig.picture(&view), 0);
            for (point, &drawn) in centres().zip(picture.distances()) {
                let drawn = f64::from(drawn);
                // What is drawn lies between the boxes a little larger and a little smaller. A face that is
                // seen edge on grows by up to a sixteenth.
                let margin = 0.002 + 14.0 * rig.grid_step() * pixel_width(&view) * drawn;
                let [near, far] = [margin, -margin].map(|it| cast(&view, point, &boxes, it));
                assert!(
                    (near - 0.07..far).contains(&drawn),
                    "{point:?}: {drawn}, not {near} to {far}"
                );
                on_shapes += usize::from(far < cast(&view, point, &[], margin));
            }
            assert!(on_shapes > 2_000, "{on_shapes}");
        }
    }
}

#[test]
fn culling_and_the_weakest_device_change_no_pixel_of_shapes_or_their_shadows() {
    let pictures = [false, true].map(|is_weakest| {
        let mut rig = floor(Gpu::builder().min_limits(is_weakest));
        strew(&mut rig, IVec3::ZERO);
        let mut view = turned(rig.settle(DVec3::new(-4.3, 1.4, 0.6), Mode::Shaded), 60.0, -10.0);
        let [first, second, all] =
            [Culling::Occlusion, Culling::Occlusion, Culling::None].map(|culling| {
                view.culling = culling;
                rig.frame(&view)
            });
        assert_eq!([&first, &second].map(|it| differing(&it.0, &all.0)), [0; 2]);
        assert!(second.1.quads_drawn < all.1.quads_drawn);
        all.0
    });
    assert_eq!(differing(&pictures[0], &pictures[1]), 0);
}

#[test]
fn shape_casts_a_shadow_of_its_own_width_and_is_darker_beside_a_wall() {
    let mut rig = floor(Gpu::builder());
    let carpet = add_plain(&mut rig, Family::of(Preset::Carpet, Block::new("carpet", [150; 3])))[0];
    let half = Shape::new([ShapeBox::new([0; 3], [8, 1, 16])]).unwrap();
    let slat = add_plain(&mut rig, Block::new("slat", [150; 3]).with_shape(half))[0];
    rig.world.edit(Edit::fill(IVec3::new(-8, 0, -8), IVec3::new(8, 0, 8), carpet)).unwrap();
    let mut view = turned(rig.settle(DVec3::new(0.0, 2.0, 0.0), Mode::Shaded), 0.0, -90.0);
    (view.hour, view.quality) = (12.0, Quality::Medium);
    let lit = rig.picture(&view);
    rig.world.edit(Edit::fill(IVec3::new(-20, 3, -20), IVec3::new(20, 3, 20), slat)).unwrap();
    rig.settle(view.eye, Mode::Shaded);
    let striped = rig.picture(&view);
    let pairs = pixels(&lit).iter().zip(pixels(&striped));
    let shaded = pairs.filter(|(lit, now)| u32::from(now[1]) * 10 < u32::from(lit[1]) * 8).count();
    assert!((0.35..0.65).contains(&(shaded as f64 / pixels(&lit).len() as f64)), "{shaded}");

    rig.world.edit(Edit::fill(IVec3::new(1, 0, -8), IVec3::new(1, 0, 8), STONE)).unwrap();
    view.mode = rig.settle(view.eye, Mode::Levels).mode;
    let [open, halfway, beside] = [-0.5, 0.5, 0.9].map(|x| {
        view.eye.x = x;
        middle(&rig.picture(&view))[0]
    });
    assert!(open > halfway + 8 && halfway > beside + 8, "{open} {halfway} {beside}");
}

#[test]
fn box_shows_its_own_colour_or_the_texture_of_the_face_that_it_names_with_its_holes() {
    let mut rig = floor(Gpu::builder());
    let boxes = [
        ShapeBox::new([0, 4, 0], [16, 8, 8]).with_colour([20, 20, 250]),
        ShapeBox::new([0, 4, 8], [16, 8, 16]).with_texture(Face::PosY, Face::NegZ),
    ];
    let shape = Shape::new(boxes).unwrap().with_kind(BlockKind::Cutout);
    let pixels = [[0, 250, 0, 255], [0; 4]].repeat(2);
    let texture = Texture::new(2, pixels.as_flattened()).unwrap();
    let settings = |id| Settings::default().face_texture(id, Face::NegZ, texture.clone());
    let id = add(&mut rig, &Block::new("sign", [250, 0, 0]).with_shape(shape).into(), settings)[0];
    rig.world.edit(Edit::set(IVec3::ZERO, id)).unwrap();
    let mut view = turned(rig.plain_view(DVec3::Y * 2.0), 0.0, -90.0);
    let [blue, green, hole] = [[0.25, 0.25], [0.25, 0.75], [0.75, 0.75]].map(|[x, z]| {
        (view.eye.x, view.eye.z) = (x, z);
        let picture = rig.picture(&view);
        (middle(&picture), picture.distances()[(SIZE[0] * (SIZE[1] + 1) / 2) as usize])
    });
    assert!(blue.0[2] > 2 * blue.0[1] && green.0[1] / 2 > green.0[0], "{blue:?} {green:?}");
    assert!(green.1 < 1.51 && hole.1 > 1.7, "{green:?} {hole:?}");
}

#[test]
fn stream_is_one_slope_from_its_source_down() {
    let mut rig = floor(Gpu::builder());
    let levels = add_plain(&mut rig, Family::liquid(Block::new("stream", [30, 90, 160])));
    let stream = Patch::from_fn(UVec3::new(8, 1, 20), |at| Some(levels[at.x as usize])).unwrap();
    rig.world.edit(Edit::paste(IVec3::new(-4, 0, -10), stream)).unwrap();
    let view = turned(rig.settle(DVec3::new(0.0, 4.0, 0.0), Mode::Holes), 0.0, -90.0);
    let picture = rig.picture(&view);
    let corners = [16.0, 16.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 2.0].map(|it| it / 16.0);
    for (point, &distance) in centres().zip(picture.distances()) {
        let at = view.eye + ray(&view, point) * f64::from(distance) + DVec3::X * 4.0;
        let Some(&[left, right]) = corners[at.x as usize..].first_chunk() else { continue };
        let height = left + (right - left) * at.x.fract();
        assert!((at.y - height).abs() < 0.01 || at.x > 7.99, "{at} is not at {height}");
    }
}
