//! Saves a settled view to the PNG that its argument names, with no window.

use bevy::{
    app::ScheduleRunnerPlugin,
    camera::RenderTarget,
    core_pipeline::prepass::DepthPrepass,
    light::CascadeShadowConfigBuilder,
    prelude::*,
    render::{
        RenderPlugin,
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
    winit::WinitPlugin,
};
use farvox_bevy::{OpenWorld, Origin, VoxelCamera, VoxelPlugin, VoxelWorld};
use farvox_worldgen::Terrain;

const SKY: Color = Color::srgb(0.66, 0.79, 0.93);
/// Shaders load over the first few frames.
const FRAMES: u32 = 3;

#[derive(Resource)]
struct Out(String);

fn main() -> AppExit {
    let Some(path) = std::env::args().nth(1).filter(|it| it.to_lowercase().ends_with(".png"))
    else {
        eprintln!("usage: shot FILE.png");
        return AppExit::from_code(2);
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>();
    App::new()
        .add_plugins((plugins, ScheduleRunnerPlugin::default(), VoxelPlugin::default()))
        .insert_resource(Out(path))
        .insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: SKY, brightness: 900.0, ..default() })
        .add_systems(Startup, start)
        .add_systems(Update, shoot)
        .run()
}

fn start(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let land = Terrain::new(1);
    let eye = bevy::math::DVec3::from(land.spawn().position().to_array());
    let turn = Quat::from_euler(EulerRot::YXZ, -land.spawn().yaw().to_radians() as f32, -0.1, 0.0);
    let origin = Origin::near(eye.as_ivec3());
    commands.insert_resource(origin);
    commands.spawn(VoxelWorld::new(land).with(|world| world.light(true)));
    commands.spawn((
        DirectionalLight { illuminance: 6000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder {
            first_cascade_far_bound: 40.0,
            maximum_distance: 3000.0,
            ..default()
        }
        .build(),
        Transform::IDENTITY.looking_to(Vec3::new(-0.4, -0.7, -0.6), Vec3::Y),
    ));
    let target =
        images.add(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
    commands.spawn((
        (Camera3d::default(), VoxelCamera::default(), DepthPrepass),
        // Nothing is drawn until all has loaded.
        Camera { is_active: false, ..default() },
        RenderTarget::from(target),
        Projection::from(PerspectiveProjection { fov: 1.1, ..default() }),
        DistanceFog { color: SKY, falloff: FogFalloff::from_visibility(6e4), ..default() },
        Transform::from_translation(origin.to_scene(eye)).with_rotation(turn),
    ));
}

fn shoot(
    mut commands: Commands,
    world: Single<&OpenWorld>,
    mut camera: Single<(&mut Camera, &RenderTarget)>,
    mut frames: Local<u32>,
) {
    *frames += u32::from(world.is_idle());
    camera.0.is_active = (1..=FRAMES).contains(&*frames);
    if *frames == FRAMES {
        commands.spawn(Screenshot(camera.1.clone())).observe(save);
    }
}

fn save(shot: On<ScreenshotCaptured>, out: Res<Out>, mut exit: MessageWriter<AppExit>) {
    let write = || -> Result { Ok(shot.image.clone().try_into_dynamic()?.to_rgb8().save(&out.0)?) };
    exit.write(write().map_or_else(
        |error| {
            error!("cannot write {}: {error}", out.0);
            AppExit::error()
        },
        |()| AppExit::Success,
    ));
}
