//! What the jobs of all five stages share.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use farvox_jobs::{Job, JobBuilder, Priority, SpawnError, Spawner};

use super::{Content, NodeSlot, Slots};
use crate::{
    mesh::{Mesh, Mesher},
    meter::{Meter, Metered},
    model::{BlockId, Blocks, Generator},
    stages::Stage,
};

/// Mesh jobs hand their work back while this many bytes of meshes wait for the frame thread.
const UNDELIVERED_LIMIT: usize = 32 << 20;

/// What a job tells the frame thread. The bulk of its result is in its slot.
pub(crate) enum Output {
    Survey,
    /// With its block, if it is uniform.
    Chunk(Option<BlockId>),
    Node(Metered<Content>),
    /// Nothing was done, as too many meshes are waiting.
    Deferred,
}

impl Output {
    pub fn into_mesh(self) -> Option<Mesh> {
        let Self::Node(content) = self else { return None };
        let Content::Mesh(mesh) = content.into_inner() else { return None };
        Some(mesh)
    }
}

pub(crate) struct Done {
    pub output: Output,
    pub busy: Duration,
}

pub(crate) type Submitted = Result<Job<Done>, SpawnError>;

/// The part of a world that workers see.
pub(super) struct Shared {
    pub generator: Arc<dyn Generator>,
    pub blocks: Blocks,
    pub voxels: Meter,
    undelivered: Meter,
}

impl Shared {
    pub fn timed(&self, work: impl FnOnce(&Self) -> Output) -> Done {
        let started = Instant::now();
        let output = work(self);
        Done { output, busy: started.elapsed() }
    }

    /// Runs a mesh job, unless the frame thread is too far behind: a worker never blocks on output.
    pub fn meshing(&self, work: impl FnOnce(&Self) -> Content) -> Done {
        self.timed(|shared| {
            if shared.undelivered.bytes() >= UNDELIVERED_LIMIT {
                return Output::Deferred;
            }
            let content = work(shared);
            Output::Node(shared.undelivered.add(content.bytes(), content))
        })
    }

    /// The content of the node that `mesher` has just turned into `mesh`. Fills the node's slot.
    pub fn meshed(&self, mesher: &Mesher, mesh: Mesh, slot: &NodeSlot) -> Content {
        let content = Content::from(mesh);
        if let Content::Mesh(_) = content {
            let opaque = mesher.opaque_voxels();
            _ = slot.set(self.voxels.add(size_of_val(&*opaque), opaque));
        }
        content
    }
}

/// A job with its name, priority and edges set, for a stage to give its slots and its closure.
pub(crate) struct Launch<'a> {
    pub(super) job: JobBuilder<'a, 'static>,
    pub(super) slots: &'a Slots,
    pub(super) shared: Arc<Shared>,
}

pub(crate) struct Pipeline {
    pub spawner: Spawner,
    slots: Slots,
    shared: Arc<Shared>,
}

impl Pipeline {
    pub fn new(
        generator: Arc<dyn Generator>,
        blocks: Blocks,
        spawner: Spawner,
        slots: Slots,
    ) -> Self {
        let (voxels, undelivered) = Default::default();
        let shared = Shared { blocks, generator, voxels, undelivered };
        Self { spawner, slots, shared: Arc::new(shared) }
    }

    pub fn launch<'j>(
        &self,
        stage: Stage,
        priority: Priority,
        inputs: impl IntoIterator<Item = &'j Job<Done>>,
    ) -> Launch<'_> {
        let job = self.spawner.job(stage.name()).priority(priority).after_all(inputs);
        Launch { job, slots: &self.slots, shared: self.shared.clone() }
    }

    pub fn blocks(&self) -> &Blocks {
        &self.shared.blocks
    }

    pub fn voxel_bytes(&self) -> usize {
        self.shared.voxels.bytes()
    }

    pub fn is_backed_up(&self) -> bool {
        self.shared.undelivered.bytes() >= UNDELIVERED_LIMIT
    }
}
