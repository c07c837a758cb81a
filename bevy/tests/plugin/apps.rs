//! Apps for the tests: one that draws into an image, and one with no renderer.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use bevy::{
    camera::RenderTarget,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    ecs::system::RunSystemOnce,
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use farvox::{Block, Family, Preset};
use farvox_bevy::{OpenWorld, VoxelCamera, VoxelPlugin, VoxelWorld, Voxels, WorldAccess};
use farvox_worldgen::Flat;

pub const SIZE: [u32; 2] = [256, 144];
/// The colour of a pixel that nothing covers.
pub const MAGENTA: [u8; 3] = [255, 0, 255];

fn started(mut app: App, more: impl FnOnce(&mut App)) -> App {
    let step = TimeUpdateStrategy::ManualDuration(Duration::from_micros(15_625));
    more(app.add_plugins(VoxelPlugin::default()).insert_resource(step));
    app.finish();
    app.cleanup();
    app
}

pub fn headless(more: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    started(app, more)
}

pub fn drawing(more: impl FnOnce(&mut App)) -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins).insert_resource(ClearColor(Color::srgb(1.0, 0.0, 1.0)));
    started(app, more)
}

/// A small plain, whose top is at y = 0, with some more blocks.
pub fn plain() -> VoxelWorld {
    let planks = |name| Block::new(name, [160, 120, 70]);
    VoxelWorld::new(Flat).with(move |world| {
        let world = world.radius(2).levels(2).family(Family::of(Preset::Slab, planks("slab")));
        let world = world.family(Family::of(Preset::Carpet, planks("carpet")));
        world.block(Block::new("red_lamp", [255, 255, 255]).with_emission([15, 0, 0]))
    })
}

pub fn add_camera(app: &mut App, at: Transform, format: TextureFormat) -> Entity {
    let image =
        app.world_mut().add_asset(Image::new_target_texture(SIZE[0], SIZE[1], format, None));
    let lens = Projection::from(PerspectiveProjection { fov: 70_f32.to_radians(), ..default() });
    let exact = (Msaa::Off, Tonemapping::None, DebandDither::Disabled);
    let camera = (Camera3d::default(), VoxelCamera::default(), RenderTarget::from(image));
    app.world_mut().spawn((camera, lens, exact, at)).id()
}

pub fn with_world<T: 'static>(
    app: &mut App,
    world: Entity,
    act: impl Fn(WorldAccess) -> T + Send + Sync + 'static,
) -> T {
    let system = move |mut voxels: Voxels| act(voxels.get(world).unwrap());
    app.world_mut().run_system_once(system).unwrap()
}

#[track_caller]
pub fn update_until(app: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    let start = Instant::now();
    loop {
        app.update();
        if is_done(app.world_mut()) {
            return;
        }
        assert!(start.elapsed() < Duration::from_secs(180), "it never happened");
        std::thread::yield_now();
    }
}

/// Updates until every world is idle, and draws nothing meanwhile.
pub fn settle(app: &mut App) {
    let switch = |app: &mut App, on| {
        let mut cameras = app.world_mut().query::<&mut Camera>();
        cameras.iter_mut(app.world_mut()).for_each(|mut it| it.is_active = on);
    };
    switch(app, false);
    update_until(app, |world| world.query::<&OpenWorld>().iter(world).all(|it| it.is_idle()));
    switch(app, true);
}

/// Asks for the next frame's pixels.
pub fn ask_for_picture(app: &mut App, camera: Entity) -> mpsc::Receiver<Vec<[u8; 3]>> {
    let (sender, receiver) = mpsc::channel();
    let target = app.world().get::<RenderTarget>(camera).unwrap().clone();
    app.world_mut().spawn(Screenshot(target)).observe(move |shot: On<ScreenshotCaptured>| {
        let pixels = shot.image.data.as_ref().unwrap().as_chunks().0;
        sender.send(pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect()).unwrap();
    });
    receiver
}

pub fn receive(app: &mut App, asked: &mpsc::Receiver<Vec<[u8; 3]>>) -> Vec<[u8; 3]> {
    let mut pixels = asked.try_recv().ok();
    if pixels.is_none() {
        update_until(app, |_| asked.try_recv().map(|it| pixels = Some(it)).is_ok());
    }
    pixels.unwrap()
}

/// The settled view.
pub fn picture(app: &mut App, camera: Entity) -> Vec<[u8; 3]> {
    settle(app);
    // Shaders and materials reach the renderer over some frames.
    (0..4).for_each(|_| app.update());
    let asked = ask_for_picture(app, camera);
    receive(app, &asked)
}
