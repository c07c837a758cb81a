//! A small game: walk, dig and build, and drop crates on the land.
//!
//! A click takes the mouse, and Esc frees it. W A S D and Space move. The left button digs, the right one builds, T sets a
//! torch and C drops a crate. `game.farvox` keeps the world.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{
    core_pipeline::prepass::DepthPrepass,
    input::mouse::AccumulatedMouseMotion,
    light::CascadeShadowConfigBuilder,
    math::DVec3,
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};
use farvox_bevy::{
    BuildError, OpenWorld, Origin, TerrainColliders, VoxelCamera, VoxelPlugin, VoxelWorld, Voxels,
    farvox::{Block, Body, Family, Preset},
};
use farvox_worldgen::Terrain;

const SKY: Color = Color::srgb(0.66, 0.79, 0.93);
const START: IVec3 = IVec3::new(2498, 31, 52_079);

/// The engine's own walker, which is exact against blocks. Its position is in the world, so the origin does not move it.
#[derive(Component)]
struct Player {
    body: Body,
    yaw: f32,
    pitch: f32,
}

#[derive(Resource)]
struct Crate(Handle<WorldAsset>);

fn main() -> AppExit {
    let window = Window { title: "Farvox in Bevy".into(), ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(AssetPlugin {
            file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/examples/assets").into(),
            ..default()
        });
    App::new()
        .add_plugins((plugins, PhysicsPlugins::default(), VoxelPlugin::default()))
        .insert_resource(Origin::near(START))
        .insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: SKY, brightness: 900.0, ..default() })
        .add_systems(Startup, start)
        .add_systems(
            Update,
            (take_mouse, walk, dig, drop_crate).chain().run_if(any_with_component::<OpenWorld>),
        )
        .run()
}

fn start(mut commands: Commands, assets: Res<AssetServer>, origin: Res<Origin>) {
    let torch =
        Family::of(Preset::Torch, Block::new("torch", [230, 170, 70]).with_emission([14, 12, 9]));
    let world = VoxelWorld::new(Terrain::new(1))
        .with_file("game.farvox")
        .with(|world| world.radius(4).light(true).fade(Duration::from_millis(300)).family(torch));
    commands.spawn((world, TerrainColliders::default()));
    commands.spawn((
        DirectionalLight { illuminance: 6000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 3, maximum_distance: 400.0, ..default() }
            .build(),
        Transform::IDENTITY.looking_to(Vec3::new(-0.4, -0.7, -0.6), Vec3::Y),
    ));
    let feet = START.as_dvec3() + DVec3::new(0.5, 0.0, 0.5);
    commands.spawn((
        (Camera3d::default(), VoxelCamera::default(), DepthPrepass),
        Projection::from(PerspectiveProjection { fov: 1.2, ..default() }),
        DistanceFog { color: SKY, falloff: FogFalloff::from_visibility(3e4), ..default() },
        Player { body: Body::new(feet.to_array().into()), yaw: 1.57, pitch: -0.2 },
    ));
    let model = Crate(assets.load(GltfAssetLabel::Scene(0).from_asset("crate.gltf")));
    for n in 0..6_u8 {
        let n = f32::from(n);
        commands.spawn(
            model.at(origin.to_scene(feet) + Vec3::new(-6.0, 3.0 + 1.5 * n, 0.45 * n - 1.0)),
        );
    }
    commands.insert_resource(model);
}

impl Crate {
    fn at(&self, point: Vec3) -> impl Bundle + use<> {
        let body = (RigidBody::Dynamic, Collider::cuboid(0.9, 0.9, 0.9));
        (WorldAssetRoot(self.0.clone()), body, Transform::from_translation(point))
    }
}

fn take_mouse(
    mut cursor: Single<&mut CursorOptions>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    if buttons.just_released(MouseButton::Left) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false);
    } else if keys.just_pressed(KeyCode::Escape) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::None, true);
    }
}

fn walk(
    mut voxels: Voxels,
    player: Single<(&mut Player, &mut Transform)>,
    cursor: Single<&CursorOptions>,
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<AccumulatedMouseMotion>),
    (time, origin): (Res<Time>, Res<Origin>),
) -> Result {
    let (mut player, mut eye) = player.into_inner();
    if !cursor.visible {
        player.yaw -= 0.002 * mouse.delta.x;
        player.pitch = (player.pitch - 0.002 * mouse.delta.y).clamp(-1.57, 1.57);
    }
    let down = |key| f32::from(keys.pressed(key));
    let way = Vec3::new(
        down(KeyCode::KeyD) - down(KeyCode::KeyA),
        0.0,
        down(KeyCode::KeyS) - down(KeyCode::KeyW),
    );
    let velocity = Quat::from_rotation_y(player.yaw) * way.normalize_or_zero() * 5.0;
    let velocity = velocity.as_dvec3().to_array().into();
    // Where the ground has yet to load, the body waits for it.
    _ = player.body.advance(
        voxels.single()?.engine(),
        velocity,
        keys.pressed(KeyCode::Space),
        time.delta_secs_f64(),
    );
    eye.translation = origin.to_scene(player.body.eye().to_array().into());
    eye.rotation = Quat::from_euler(EulerRot::YXZ, player.yaw, player.pitch, 0.0);
    Ok(())
}

fn dig(
    mut voxels: Voxels,
    player: Single<(&Player, &Transform)>,
    cursor: Single<&CursorOptions>,
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
) -> Result {
    let (mut world, (player, eye)) = (voxels.single()?, *player);
    let is_hit = |block: &Block| block.is_solid() || block.shape().is_some();
    let hit =
        world.cast_ray(Ray3d::new(eye.translation, eye.forward()), 8.0, is_hit).ok().flatten();
    let Some(hit) = hit.filter(|_| !cursor.visible) else { return Ok(()) };
    let is_free = !player.body.overlaps((hit.position + hit.normal).to_array().into());
    let outcome = if buttons.just_pressed(MouseButton::Left) {
        world.remove(hit.position)
    } else if buttons.just_pressed(MouseButton::Right) && is_free {
        world.place(world.find("bricks")?, &hit)
    } else if keys.just_pressed(KeyCode::KeyT) {
        world.place(world.find("torch")?, &hit)
    } else {
        Ok(None)
    };
    match outcome {
        Ok(_) | Err(BuildError::NotLoaded(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

fn drop_crate(
    mut commands: Commands,
    eye: Single<&Transform, With<Player>>,
    keys: Res<ButtonInput<KeyCode>>,
    model: Res<Crate>,
) {
    if keys.just_pressed(KeyCode::KeyC) {
        let velocity = LinearVelocity(eye.forward() * 6.0);
        commands.spawn((model.at(eye.translation + eye.forward() * 2.0), velocity));
    }
}
