//! The depth prepass against the Vulkan back end's depth.

use bevy::{
    asset::uuid_handle,
    camera::Hdr,
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
    math::DVec3,
    pbr::MaterialExtension,
    prelude::*,
    render::render_resource::{AsBindGroup, TextureFormat},
    shader::ShaderRef,
};
use farvox::{Block, Edit, Family, Preset, WorldBuilder, jobs::Pool};
use farvox_bevy::{Origin, TerrainExtension, TerrainExtensionPlugin, VoxelWorld};
use farvox_render_vk::{Gpu, Renderer, Settings, View};
use farvox_worldgen::Terrain;

use crate::apps::{SIZE, add_camera, drawing, picture, with_world};

const SHADER: Handle<Shader> = uuid_handle!("0e0d7a0c-3c1b-4a58-8a55-52f6f6d1c001");

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct ShowDepth {}

impl MaterialExtension for ShowDepth {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

fn settings(world: WorldBuilder) -> WorldBuilder {
    let shaped =
        [(Preset::Stairs, "step"), (Preset::Fence, "rail"), (Preset::Lantern, "lamp_cage")];
    let add = |world: WorldBuilder, (preset, name)| {
        world.family(Family::of(preset, Block::new(name, [150; 3])))
    };
    shaped.into_iter().fold(world.radius(2).levels(6).shapes(true), add)
}

/// Puts a row of shapes and glass north of the eye.
fn build(world: &mut farvox::World, eye: farvox::glam::DVec3) {
    for (x, name) in (-4..).step_by(2).zip(["step", "rail", "lamp_cage", "glass", "oak_leaves"]) {
        let at = eye.floor().as_ivec3() + farvox::glam::ivec3(x, -2, -5);
        world.edit(Edit::set(at, world.blocks().parse(name).unwrap())).unwrap();
    }
}

#[test]
fn depth_agrees_with_the_vulkan_back_end_near_the_origin_and_far_from_it() {
    let mut app = drawing(|app| {
        app.add_plugins(TerrainExtensionPlugin::<ShowDepth>::default())
            .insert_resource(ClearColor(Color::BLACK));
    });
    let shader = Shader::from_wgsl(include_str!("depth.wgsl"), "depth.wgsl");
    app.world_mut().resource_mut::<Assets<Shader>>().insert(&SHADER, shader).unwrap();
    let camera = add_camera(&mut app, Transform::IDENTITY, TextureFormat::Rgba8Unorm);
    app.world_mut().entity_mut(camera).insert((
        Hdr,
        DepthPrepass,
        NormalPrepass,
        MotionVectorPrepass,
    ));
    let (gpu, pool) = (Gpu::builder().build().unwrap(), Pool::builder().build().unwrap());

    for place in [DVec3::new(2498.25, 40.5, 52_079.75), DVec3::new(1e9 + 0.25, 300.5, -1e9 + 0.75)]
    {
        let mut view = View::new(place.to_array().into());
        (view.pitch, view.solid_depth) = (-20.0, true);
        let mut world = settings(farvox::World::builder(Terrain::new(1))).build(&pool).unwrap();
        let mut renderer = Renderer::new(&gpu, world.blocks(), &Settings::default()).unwrap();
        build(&mut world, view.eye);
        while let Some(changes) = world.settle(view.eye).unwrap() {
            renderer.apply(changes).unwrap();
        }
        renderer.draw(&view, SIZE).unwrap();
        let expected = renderer.capture().unwrap();

        let origin = Origin::near(place.as_ivec3());
        let at = Transform::from_translation(origin.to_scene(place));
        app.insert_resource(origin);
        app.world_mut()
            .entity_mut(camera)
            .insert(at.with_rotation(Quat::from_rotation_x(-20_f32.to_radians())));
        let world =
            (VoxelWorld::new(Terrain::new(1)).with(settings), TerrainExtension(ShowDepth {}));
        let world = app.world_mut().spawn(world).id();
        app.update();
        let eye = view.eye;
        with_world(&mut app, world, move |mut it| build(it.engine(), eye));
        let near = PerspectiveProjection::default().near;
        let distance = |[a, b, c]: [u8; 3]| match f32::from_le_bytes([0, a, b, c]) {
            0.0 => 0.0,
            depth => near / depth,
        };
        let found = picture(&mut app, camera).into_iter().map(distance);
        let differing =
            found.zip(expected.distances()).filter(|&(a, &b)| (a - b).abs() > 0.005 * b).count();
        let land = expected.distances().iter().filter(|&&it| it > 0.0).count();
        println!("at {place}, {differing} of {land} pixels differ");
        assert!(land > expected.distances().len() / 4, "the view at {place} shows little land");
        assert!(differing < land / 200, "at {place}, {differing} of {land} pixels differ");
        app.world_mut().despawn(world);
    }
}
