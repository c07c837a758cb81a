//! Gives a world's parts their materials, with the game's extension or with none.

use std::{any::TypeId, hash::Hash, marker::PhantomData};

use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{RenderApp, render_resource::AsBindGroup},
};

use super::{Drawn, TerrainMaterial, draw, material::Blending, parts::PartOf};
use crate::VoxelSystems;

/// Extends the material of the world that it is on, as Bevy's `ExtendedMaterial` does. It needs a
/// [`TerrainExtensionPlugin`] of its type. It can be added, changed and removed at any time; a world has at most one.
///
/// Its bindings start at 100. Its fragment shader imports `farvox::io::Fragment`, and `surface_of`, `pbr_input_of` and
/// `shade` from `farvox::surface`.
#[derive(Component, Clone, Debug, Deref, DerefMut)]
pub struct TerrainExtension<E: MaterialExtension>(pub E);

/// Draws the worlds that have a [`TerrainExtension`] of `E`.
pub struct TerrainExtensionPlugin<E>(PhantomData<E>);

impl<E> Default for TerrainExtensionPlugin<E> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// The extension of a world that has no other.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Plain {}

impl MaterialExtension for Plain {}

/// On a world whose extension is the game's, with the type of that.
#[derive(Component)]
struct IsExtended(TypeId);

type Extended<E> = ExtendedMaterial<TerrainMaterial, E>;

/// One for each `Blending`.
#[derive(Component)]
struct Materials<E: MaterialExtension>([Handle<Extended<E>>; 3]);

impl<E: MaterialExtension<Data: Copy + Eq + Hash>> Plugin for TerrainExtensionPlugin<E> {
    fn build(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        app.add_plugins(MaterialPlugin::<Extended<E>>::default())
            .add_systems(PostUpdate, put_on::<E>.after(choose_plain).in_set(VoxelSystems::Draw))
            .add_observer(take_off::<E>);
        if TypeId::of::<E>() != TypeId::of::<Plain>() {
            app.add_observer(|event: On<Add, TerrainExtension<E>>, mut commands: Commands| {
                commands.entity(event.entity).try_insert(IsExtended(TypeId::of::<E>()));
            });
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(TerrainExtensionPlugin::<Plain>::default())
        .add_systems(PostUpdate, choose_plain.after(draw).in_set(VoxelSystems::Draw));
}

fn choose_plain(
    mut commands: Commands,
    worlds: Query<(Entity, Has<IsExtended>, Has<TerrainExtension<Plain>>), With<Drawn>>,
) {
    for (world, is_extended, is_plain) in &worlds {
        match (is_extended, is_plain) {
            (false, false) => _ = commands.entity(world).insert(TerrainExtension(Plain {})),
            (true, true) => _ = commands.entity(world).remove::<TerrainExtension<Plain>>(),
            _ => {}
        }
    }
}

fn put_on<E: MaterialExtension>(
    mut commands: Commands,
    worlds: Query<(Entity, &Drawn, Ref<TerrainExtension<E>>, Option<&Materials<E>>)>,
    (parts, changed): (Query<(Entity, &PartOf)>, Query<(Entity, &PartOf), Changed<PartOf>>),
    mut materials: ResMut<Assets<Extended<E>>>,
) -> Result {
    for (world, drawn, extension, old) in &worlds {
        let handles =
            old.map_or_else(|| [(); 3].map(|()| materials.reserve_handle()), |it| it.0.clone());
        if drawn.has_rebound || extension.is_changed() {
            for (handle, blending) in handles.iter().zip(Blending::ALL) {
                let base =
                    TerrainMaterial::new(blending, &drawn.parts, &drawn.lights, &drawn.textures);
                materials
                    .insert(handle, ExtendedMaterial { base, extension: extension.0.clone() })?;
            }
        }
        let mut give = |(entity, part): (Entity, &PartOf)| {
            let material = MeshMaterial3d(handles[part.blending as usize].clone());
            commands.entity(entity).try_insert(material);
        };
        match old {
            Some(_) => changed.iter().filter(|it| it.1.world == world).for_each(&mut give),
            None => parts.iter_many(drawn.parts.entities()).for_each(&mut give),
        }
        if old.is_none() {
            commands.entity(world).try_insert(Materials(handles));
        }
    }
    Ok(())
}

fn take_off<E: MaterialExtension>(
    event: On<Remove, TerrainExtension<E>>,
    worlds: Query<(Option<&Drawn>, Option<&IsExtended>)>,
    mut commands: Commands,
) {
    let Ok((drawn, extended)) = worlds.get(event.entity) else { return };
    for part in drawn.into_iter().flat_map(|it| it.parts.entities()) {
        commands.entity(part).try_remove::<MeshMaterial3d<Extended<E>>>();
    }
    commands.entity(event.entity).try_remove::<Materials<E>>();
    if extended.is_some_and(|it| it.0 == TypeId::of::<E>()) {
        commands.entity(event.entity).try_remove::<IsExtended>();
    }
}
