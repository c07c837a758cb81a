//! Updates each world once a frame, around its camera and its loaders.

use bevy::prelude::*;
use farvox::{Event, Fault};

use crate::{OpenWorld, Origin, WorldFault};

/// Marks the camera that worlds are drawn in detail around. Other cameras see the same meshes. Of several
/// that are marked, one that is active counts.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct VoxelCamera(Option<Entity>);

impl VoxelCamera {
    /// For one world, which prefers it to a default one. The default is for all.
    pub fn of(world: Entity) -> Self {
        Self(Some(world))
    }
}

/// Keeps the chunks around its entity loaded, for reads and rays, without meshing them.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct ChunkLoader {
    radius: u32,
    world: Option<Entity>,
}

impl ChunkLoader {
    /// It loads `radius` chunks to each side, at most 32, in every world.
    pub fn new(radius: u32) -> Self {
        Self { radius: radius.min(32), world: None }
    }

    /// Only in one world.
    #[must_use]
    pub fn of(self, world: Entity) -> Self {
        Self { world: Some(world), ..self }
    }
}

/// A chunk's messages always run `Loaded`, any number of `Changed`, `Unloaded`.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChunkMessage {
    /// Its world's entity.
    pub world: Entity,
    /// Its lowest block, divided by 32.
    pub chunk: IVec3,
    /// What has happened.
    pub event: ChunkEvent,
}

/// What has happened to a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChunkEvent {
    /// It can be read from now on.
    Loaded,
    /// An edit has changed its blocks or its data.
    Changed,
    /// It can no longer be read.
    Unloaded,
}

/// Where an entity is in the scene now, although transforms have yet to propagate.
pub(crate) fn position(transforms: &TransformHelper, entity: Entity) -> Option<Vec3> {
    transforms.compute_global_transform(entity).ok().map(|it| it.translation())
}

/// Of several marked cameras, the highest counts.
pub(crate) fn rank(entity: Entity, camera: Option<&Camera>) -> impl Ord + use<> {
    (camera.is_none_or(|it| it.is_active), entity)
}

pub(crate) fn move_loaders(
    mut worlds: Query<(Entity, &mut OpenWorld)>,
    loaders: Query<(Entity, &ChunkLoader)>,
    transforms: TransformHelper,
    origin: Res<Origin>,
    mut faults: MessageWriter<WorldFault>,
) {
    for (own, open) in &mut worlds {
        let OpenWorld { world, viewers, .. } = open.into_inner();
        let is_own = |loader: &ChunkLoader| loader.world.is_none_or(|it| it == own);
        viewers.retain(|&entity, viewer| {
            loaders.get(entity).is_ok_and(|it| is_own(it.1) && it.1.radius == viewer.1)
        });
        for (entity, loader) in loaders.iter().filter(|it| is_own(it.1)) {
            let Some(at) = position(&transforms, entity).map(|at| origin.for_engine(at)) else {
                continue;
            };
            match viewers.get(&entity) {
                Some((viewer, _)) => viewer.move_to(at),
                None => match world.add_viewer(at, loader.radius) {
                    Ok(viewer) => _ = viewers.insert(entity, (viewer, loader.radius)),
                    Err(error) => _ = faults.write(WorldFault::logged(own, Fault::Error(error))),
                },
            }
        }
    }
}

pub(crate) fn update(
    mut worlds: Query<(Entity, &mut OpenWorld)>,
    cameras: Query<(Entity, &VoxelCamera, Option<&Camera>)>,
    transforms: TransformHelper,
    origin: Res<Origin>,
    mut chunks: MessageWriter<ChunkMessage>,
    mut faults: MessageWriter<WorldFault>,
) {
    for (world, mut open) in &mut worlds {
        let camera = cameras
            .iter()
            .filter(|it| it.1.0.is_none_or(|it| it == world))
            .max_by_key(|it| (it.1.0, rank(it.0, it.2)));
        open.lift = match camera
            .and_then(|it| Some((it.0, origin.for_engine(position(&transforms, it.0)?))))
        {
            Some((camera, at)) => {
                let lift = Vec3::from((open.update(at).eye() - at).as_vec3().to_array());
                (lift != Vec3::ZERO && lift.is_finite()).then_some((camera, lift))
            }
            None => {
                open.tick();
                None
            }
        };
        chunks.write_batch(open.take_events().into_iter().filter_map(|event| {
            let (node, event) = match event {
                Event::Loaded(node) => (node, ChunkEvent::Loaded),
                Event::Changed(node) => (node, ChunkEvent::Changed),
                Event::Unloaded(node) => (node, ChunkEvent::Unloaded),
                _ => return None,
            };
            Some(ChunkMessage { world, chunk: node.coords().to_array().into(), event })
        }));
        faults.write_batch(
            open.take_faults().into_iter().map(|fault| WorldFault::logged(world, fault)),
        );
    }
}
