//! Draws worlds through Bevy's materials.
//!
//! Quads and light lie in storage buffers. Each node that is shown is a few entities, its *parts*: one for each way of
//! blending. A part's mesh is one of some shared ones that only count vertices, and its `MeshTag` names a row of a table
//! that says which quads those are. So Bevy culls, sorts, batches and shadows parts as it does any mesh.

mod buffers;
mod counting;
mod extension;
mod lights;
mod material;
mod parts;
mod textures;

use std::sync::Arc;

use bevy::{
    camera::visibility::{RenderLayers, VisibilitySystems},
    prelude::*,
    render::{
        RenderApp,
        renderer::{RenderDevice, RenderQueue},
    },
};

use crate::{OpenWorld, Origin, VoxelSystems};
pub(crate) use buffers::most_bytes;
use buffers::{Gpu, Transfers};
use counting::CountingMeshes;
pub use extension::{TerrainExtension, TerrainExtensionPlugin};
use lights::Lights;
use material::TerrainMaterial;
use parts::{Parts, Scene};
pub use textures::BlockTextures;
use textures::Textures;

pub(crate) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_some() {
        let lift =
            lift_cameras.after(TransformSystems::Propagate).before(VisibilitySystems::UpdateFrusta);
        app.init_resource::<CountingMeshes>()
            .add_plugins((buffers::plugin, material::plugin, extension::plugin))
            .add_systems(PostUpdate, (draw.in_set(VoxelSystems::Draw), lift))
            .add_observer(clear);
    }
}

/// What the GPU has of one world.
#[derive(Component)]
struct Drawn {
    parts: Parts,
    lights: Lights,
    textures: Textures,
    /// What all its parts have.
    shared: (RenderLayers, Visibility),
    /// A buffer or the textures have been replaced in this frame.
    has_rebound: bool,
}

fn draw(
    mut commands: Commands,
    mut worlds: Query<(
        Entity,
        &OpenWorld,
        Option<&mut Drawn>,
        Option<Ref<BlockTextures>>,
        Option<&RenderLayers>,
        &InheritedVisibility,
    )>,
    (device, queue, mut transfers): (Res<RenderDevice>, Res<RenderQueue>, ResMut<Transfers>),
    (images, mut image_events): (Res<Assets<Image>>, MessageReader<AssetEvent<Image>>),
    mut without_pictures: RemovedComponents<BlockTextures>,
    (meshes, origin): (Res<CountingMeshes>, Res<Origin>),
) -> Result {
    let image_events = Vec::from_iter(image_events.read().copied());
    let without_pictures = Vec::from_iter(without_pictures.read());
    for (entity, world, mut old, pictures, layers, visibility) in &mut worlds {
        let (mut new, mut gpu) =
            (None, Gpu { device: &device, transfers: &mut transfers, has_rebound: false });
        let paint_with =
            |pictures| Textures::new(&device, &queue, world.shared_blocks(), pictures, &images);
        let paint = || {
            paint_with(pictures.as_deref()).or_else(|error| {
                error!("voxel world {entity} keeps its built-in textures: {error}");
                paint_with(None)
            })
        };
        let visibility = if visibility.get() { Visibility::Inherited } else { Visibility::Hidden };
        let shared = (layers.cloned().unwrap_or_default(), visibility);
        let drawn = match old.as_deref_mut() {
            Some(drawn) => {
                let is_outdated = |it: &Ref<BlockTextures>| {
                    it.is_changed() || image_events.iter().any(|event| it.follows(event))
                };
                if !Arc::ptr_eq(&drawn.textures.blocks, &world.shared_blocks())
                    || pictures.as_ref().is_some_and(is_outdated)
                    || without_pictures.contains(&entity)
                {
                    (drawn.textures, gpu.has_rebound) = (paint()?, true);
                }
                drawn
            }
            None => {
                let (parts, lights) = (Parts::new(&mut gpu), Lights::new(&mut gpu));
                new.insert(Drawn {
                    parts,
                    lights,
                    textures: paint()?,
                    shared: shared.clone(),
                    has_rebound: true,
                })
            }
        };
        if drawn.shared != shared {
            drawn
                .parts
                .entities()
                .for_each(|part| _ = commands.entity(part).try_insert(shared.clone()));
            drawn.shared = shared.clone();
        }
        let scene = Scene {
            commands: &mut commands,
            meshes: &meshes,
            world: entity,
            origin: *origin,
            shared,
        };
        drawn.parts.apply(world.changes(), drawn.textures.last_mipmap, scene, &mut gpu);
        drawn.lights.apply(world.changes(), &mut gpu);
        drawn.has_rebound = gpu.has_rebound;
        new.into_iter().for_each(|drawn| _ = commands.entity(entity).try_insert(drawn));
    }
    Ok(())
}

/// Draws from `Changes::eye`, which is not inside a coarse voxel as the camera may be.
fn lift_cameras(
    worlds: Query<(&OpenWorld, &Drawn)>,
    mut cameras: Query<(&mut Transform, &mut GlobalTransform, Option<&RenderLayers>)>,
) {
    for (world, drawn) in &worlds {
        let Some((camera, lift)) = world.lift else { continue };
        let Ok((mut own, mut global, layers)) = cameras.get_mut(camera) else { continue };
        if drawn.shared.1 != Visibility::Hidden
            && drawn.shared.0.intersects(layers.unwrap_or_default())
        {
            *global = GlobalTransform::from_translation(lift) * *global;
            // So that it is worked out anew in the next frame.
            own.set_changed();
        }
    }
}

/// A world's parts go when it is despawned or replaced.
fn clear(event: On<Discard, OpenWorld>, worlds: Query<&Drawn>, mut commands: Commands) {
    if let Ok(drawn) = worlds.get(event.entity) {
        drawn.parts.entities().for_each(|part| commands.entity(part).try_despawn());
        commands.entity(event.entity).try_remove::<Drawn>();
    }
}
