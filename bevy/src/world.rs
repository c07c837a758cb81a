//! Opens worlds, and saves them on the way out.

use std::{fmt, path::PathBuf, sync::Mutex};

use bevy::{platform::collections::HashMap, prelude::*, render::renderer::RenderDevice};
use farvox::{Fault, Generator, Save, Viewer, WorldBuilder};

use crate::{VoxelPool, draw};

type Change = Box<dyn FnOnce(WorldBuilder) -> WorldBuilder + Send>;

struct Description {
    builder: WorldBuilder,
    file: Option<PathBuf>,
    changes: Vec<Change>,
}

/// A voxel world. Spawn one for each; despawning or replacing it closes and saves it.
///
/// Its `Visibility` and `RenderLayers` decide which cameras see it. It has no transform: its block 0, 0, 0 lies where the
/// [`Origin`](crate::Origin) says.
#[derive(Component)]
#[require(Visibility)]
#[must_use]
pub struct VoxelWorld(Mutex<Option<Description>>);

impl VoxelWorld {
    /// A world of `generator`, with the engine's defaults, and with shapes and events on.
    pub fn new(generator: impl Generator) -> Self {
        let builder = farvox::World::builder(generator).shapes(true).events(true);
        Self(Some(Description { builder, file: None, changes: Vec::new() }).into())
    }

    /// Keeps its edits in the file at `path`, which is made if it is not there.
    pub fn with_file(self, path: impl Into<PathBuf>) -> Self {
        self.change(|it| it.file = Some(path.into()))
    }

    /// Sets any of the engine's settings, such as the radius, light, fades, blocks of your own or a server's save.
    pub fn with(self, change: impl FnOnce(WorldBuilder) -> WorldBuilder + Send + 'static) -> Self {
        self.change(|it| it.changes.push(Box::new(change)))
    }

    fn change(mut self, change: impl FnOnce(&mut Description)) -> Self {
        self.0.get_mut().ok().and_then(Option::as_mut).map(change);
        self
    }
}

impl fmt::Debug for VoxelWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VoxelWorld").finish_non_exhaustive()
    }
}

/// The engine's world, beside a [`VoxelWorld`] that has opened. Leave updating it, and taking its events and faults, to the
/// plug-in. Its vectors are those of `farvox::glam`; [`Voxels`](crate::Voxels) has Bevy's.
#[derive(Component, Deref, DerefMut, Debug)]
pub struct OpenWorld {
    #[deref]
    pub(crate) world: farvox::World,
    /// By the entities of their loaders, each with its radius.
    pub(crate) viewers: HashMap<Entity, (Viewer, u32)>,
    /// Its camera and the way from there to the eye, while those differ.
    pub(crate) lift: Option<(Entity, Vec3)>,
}

/// Something has gone wrong with a world, and has been logged. A world that fails to open gets no [`OpenWorld`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WorldFault {
    /// Its entity.
    pub world: Entity,
    /// What it is.
    pub fault: Fault,
}

impl WorldFault {
    pub(crate) fn logged(world: Entity, fault: Fault) -> Self {
        error!("voxel world {world}: {fault}");
        Self { world, fault }
    }
}

pub(crate) fn open(
    mut commands: Commands,
    mut worlds: Query<(Entity, &mut VoxelWorld), Changed<VoxelWorld>>,
    pool: Res<VoxelPool>,
    device: Option<Res<RenderDevice>>,
    mut faults: MessageWriter<WorldFault>,
) {
    for (entity, mut world) in &mut worlds {
        let Ok(Some(Description { mut builder, file, changes })) =
            world.0.get_mut().map(Option::take)
        else {
            continue;
        };
        if let Some(device) = &device {
            // The rest is for the gaps between meshes.
            builder = builder.mesh_budget(u64::from(draw::most_bytes(device)) / 8 * 7);
        }
        let opened = file.map(Save::open_or_create).transpose().and_then(|save| {
            let builder = save.into_iter().fold(builder, WorldBuilder::save);
            changes.into_iter().fold(builder, |builder, change| change(builder)).build(&pool)
        });
        match opened {
            Ok(world) => {
                _ = commands.entity(entity).insert(OpenWorld {
                    world,
                    viewers: default(),
                    lift: None,
                })
            }
            Err(error) => _ = faults.write(WorldFault::logged(entity, Fault::Error(error))),
        }
    }
}

/// It lets go of its file before another world can ask for that.
pub(crate) fn close(event: On<Discard, VoxelWorld>, mut commands: Commands) {
    commands.entity(event.entity).try_remove::<OpenWorld>();
}

pub(crate) fn save(worlds: Query<(Entity, &OpenWorld)>, mut faults: MessageWriter<WorldFault>) {
    for (entity, world) in &worlds {
        // An edit that failed has been reported already. Only the first flush tells of it.
        if let Err(error) = world.flush().or_else(|_| world.flush()) {
            faults.write(WorldFault::logged(entity, Fault::Error(error)));
        }
    }
}
