//! Terrain to the horizon, from a camera that drifts over it.

use bevy::prelude::*;
use farvox_bevy::{VoxelCamera, VoxelPlugin, VoxelWorld};

const SKY: Color = Color::srgb(0.66, 0.79, 0.93);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, VoxelPlugin::default()))
        .insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: SKY, brightness: 900.0, ..default() })
        .add_systems(Startup, start)
        .add_systems(Update, drift)
        .run()
}

fn start(mut commands: Commands) {
    commands.spawn(VoxelWorld::new(farvox_worldgen::Terrain::new(1)));
    let sun = Transform::IDENTITY.looking_to(Vec3::NEG_ONE, Vec3::Y);
    commands.spawn((DirectionalLight::default(), sun));
    let fog = DistanceFog { color: SKY, falloff: FogFalloff::from_visibility(6e4), ..default() };
    let at = Transform::from_xyz(2880.0, 200.0, 55_872.0).looking_to(Vec3::NEG_X, Vec3::Y);
    commands.spawn((Camera3d::default(), VoxelCamera::default(), fog, at));
}

fn drift(mut camera: Single<&mut Transform, With<VoxelCamera>>, time: Res<Time>) {
    camera.translation.z -= 30.0 * time.delta_secs();
}
