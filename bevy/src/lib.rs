//! [Farvox](farvox) in Bevy. Add [`VoxelPlugin`], spawn a [`VoxelWorld`], and mark a camera with [`VoxelCamera`].
//!
//! | To | Use |
//! |---|---|
//! | read, cast rays and edit | [`Voxels`] |
//! | hear of chunks and faults | [`ChunkMessage`], [`WorldFault`] |
//! | keep chunks loaded with no camera | [`ChunkLoader`] |
//! | go far from the origin | [`Origin`], [`OriginShifted`] |
//! | change the look | [`BlockTextures`], [`TerrainExtension`] |
//! | collide, with the feature `avian` | `TerrainColliders` |
//!
//! A block is one unit. In the repository, `docs/bevy.md` is the guide.
#![forbid(unsafe_code)]

mod access;
pub mod diagnostics;
mod draw;
mod origin;
#[cfg(feature = "avian")]
mod physics;
mod stream;
mod world;

use bevy::{asset::AssetEventSystems, prelude::*, tasks::ComputeTaskPool, window::ExitSystems};
use farvox::jobs::Pool;

pub use access::{BuildError, VoxelHit, Voxels, WorldAccess};
pub use draw::{BlockTextures, TerrainExtension, TerrainExtensionPlugin};
pub use farvox;
pub use origin::{IgnoreOrigin, Origin, OriginShifted};
#[cfg(feature = "avian")]
pub use physics::{AwaitsGround, ChunkCollider, TerrainColliders};
pub use stream::{ChunkEvent, ChunkLoader, ChunkMessage, VoxelCamera};
pub use world::{OpenWorld, VoxelWorld, WorldFault};

/// Streams every [`VoxelWorld`], and draws it if the app renders. Add it after Bevy's own plug-ins.
#[derive(Clone, Debug)]
#[must_use]
pub struct VoxelPlugin {
    workers: Option<usize>,
    floats: bool,
}

impl Default for VoxelPlugin {
    fn default() -> Self {
        Self { workers: None, floats: true }
    }
}

impl VoxelPlugin {
    /// Sets the threads of the [`VoxelPool`]. The default is the cores that Bevy's `ComputeTaskPool` leaves, and at least one.
    pub fn with_workers(self, workers: usize) -> Self {
        Self { workers: Some(workers), ..self }
    }

    /// Leaves the [`Origin`] where the game puts it. By default it follows the camera.
    pub fn with_fixed_origin(self) -> Self {
        Self { floats: false, ..self }
    }
}

/// The pool that all worlds stream on. A game can run its own jobs on it.
#[derive(Resource, Deref, Debug)]
pub struct VoxelPool(Pool);

/// When the plug-in's systems run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VoxelSystems {
    /// In `PreUpdate`: each new [`VoxelWorld`] gets its [`OpenWorld`].
    Open,
    /// In `PostUpdate`: the [`Origin`] follows the camera. Move cameras before it.
    Shift,
    /// Then each world is updated, and its messages are written. Edit before it.
    Stream,
    /// Then the entities that draw it follow, before transforms propagate.
    Draw,
}

impl Plugin for VoxelPlugin {
    fn build(&self, app: &mut App) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let taken = ComputeTaskPool::try_get().map_or(0, |pool| pool.thread_num());
        let workers = self.workers.unwrap_or(cores.saturating_sub(taken).max(1));
        let pool = Pool::builder().workers(workers).build();
        let in_order = (VoxelSystems::Shift, VoxelSystems::Stream, VoxelSystems::Draw).chain();
        app.insert_resource(VoxelPool(
            pool.unwrap_or_else(|error| panic!("Farvox has no pool: {error}")),
        ))
        .init_resource::<Origin>()
        .add_message::<OriginShifted>()
        .add_message::<ChunkMessage>()
        .add_message::<WorldFault>()
        .configure_sets(
            PostUpdate,
            in_order.before(TransformSystems::Propagate).before(AssetEventSystems),
        )
        .add_systems(PreUpdate, world::open.in_set(VoxelSystems::Open))
        .add_systems(
            PostUpdate,
            (stream::move_loaders, stream::update).chain().in_set(VoxelSystems::Stream),
        )
        .add_systems(PostUpdate, origin::move_land.in_set(VoxelSystems::Shift))
        .add_systems(Last, world::save.run_if(on_message::<AppExit>).after(ExitSystems))
        .add_observer(world::close)
        .add_plugins((diagnostics::plugin, draw::plugin));
        if self.floats {
            app.add_systems(
                PostUpdate,
                origin::follow.before(origin::move_land).in_set(VoxelSystems::Shift),
            );
        }
        #[cfg(feature = "avian")]
        app.add_plugins(physics::plugin);
    }
}
