//! The world, and what one update does.

mod builder;
mod chunk;
mod edit;
mod follow;
mod inspect;
mod read;
mod stats;
mod viewers;

pub use builder::WorldBuilder;
pub use chunk::Chunk;
pub use read::NotLoaded;
pub use stats::{StageStats, Stats};
pub use viewers::Viewer;

pub(crate) use read::Reader;

use std::{mem::take, sync::Arc, thread, time::Duration};

use builder::Settings;
use farvox_jobs::{Job, Priority, SpawnError, Spawner, plot, profile};
use glam::{DVec3, IVec2};
use viewers::Viewers;

use crate::{
    Changes, Fault,
    clock::Clock,
    cut::{self, Cut, Meshes},
    edit::Editor,
    fault::Faults,
    model::{BlockKind, Generator, NodePos, clamp_to_world},
    revise::Revisions,
    shells::{Ranges, Shells},
    stages::Pipeline,
    stream::{Dispatch, Flights, Halt, Harvest, Order, Saved, Step},
};

/// Jobs in flight for each worker: a few frames' worth, so that none idles between updates.
const FLIGHTS_PER_WORKER: usize = 1024;
const MOST_FLIGHTS: usize = 8192;

/// An endless voxel world, streamed around a viewer. The [crate's page](crate) has an example.
///
/// Dropping a world cancels its jobs, and does not wait for those that are running. It does wait
/// until its edits are saved; call [`flush`](Self::flush) first to hear of a failure.
pub struct World {
    settings: Settings,
    updated: bool,
    /// The drawn viewer.
    viewer: Option<DVec3>,
    viewers: Viewers,
    view_first: bool,
    ranges: Ranges,
    step: Step,
    shells: Shells,
    order: Order,
    heading: IVec2,
    /// How far into the order there is nothing left to submit.
    cursor: usize,
    flights: Flights,
    pipeline: Pipeline,
    cut: Cut,
    faults: Faults,
    /// Some mesh is waiting for room in the mesh budget.
    crowded: bool,
    /// The anchor when the cut was last coarsened. It is not refined again from the same place.
    squeezed_at: NodePos,
    sweeper: Option<Job<()>>,
    revisions: Revisions,
    editor: Editor,
}

impl World {
    /// Starts setting up a world whose voxels come from `generator`.
    pub fn builder(generator: impl Generator) -> WorldBuilder {
        WorldBuilder::new(Arc::new(generator))
    }

    fn new(
        settings: Settings,
        generator: Arc<dyn Generator>,
        editor: Editor,
        spawner: Spawner,
    ) -> Self {
        let Settings { radius, top, upload_budget, mesh_budget, .. } = settings;
        let ranges = Ranges { anchor: NodePos::default(), top, radius, squeeze: 0 };
        let shells = Shells::new(ranges);
        let flights =
            Flights::new((spawner.workers() * FLIGHTS_PER_WORKER).min(MOST_FLIGHTS) as u16);
        let pipeline =
            Pipeline::new(generator, editor.blocks().clone(), spawner, shells.slots.clone());
        let opaque = pipeline.blocks().iter().find(|(_, block)| block.kind() == BlockKind::Opaque);
        let cut = Cut::new(top, opaque.map(|(id, _)| id), Meshes::new(upload_budget, mesh_budget));
        let mut world = Self {
            settings,
            updated: false,
            viewer: None,
            viewers: Viewers::default(),
            view_first: false,
            ranges,
            step: Step::new(top),
            shells,
            order: Order::new(radius + 2),
            heading: IVec2::ZERO,
            cursor: 0,
            flights,
            pipeline,
            cut,
            faults: Faults::default(),
            crowded: false,
            squeezed_at: ranges.anchor,
            sweeper: None,
            revisions: Revisions::default(),
            editor,
        };
        world.place_eye();
        world
    }

    /// Moves the viewer, does one frame's share of the streaming, and says what to draw differently.
    ///
    /// It keeps to the [time budget](WorldBuilder::update_budget), and never runs a job or waits for
    /// one. A viewer past [`WORLD_LIMIT`](crate::WORLD_LIMIT) stops there.
    pub fn update(&mut self, viewer: DVec3) -> &Changes {
        self.move_viewer(viewer);
        self.tick()
    }

    /// Loads all that is around `viewer`, for a loading screen or a tool: call it until it gives
    /// `None`, which it does once the world is [idle](Self::is_idle) there. Each other call makes one
    /// [`update`](Self::update), after a millisecond's rest if the viewer has not moved.
    ///
    /// # Errors
    /// It takes the oldest fault, and then makes no update. Calling it again goes on with the rest,
    /// unless that was [`Fault::PoolDropped`] or [`Fault::ViewerIsNan`]. It leaves [`Fault::Stalled`]
    /// to [`take_faults`](Self::take_faults).
    pub fn settle(&mut self, viewer: DVec3) -> Result<Option<&Changes>, Fault> {
        self.gather_faults().take_failure().map_or(Ok(()), Err)?;
        if !viewer.is_nan() && self.viewer == Some(clamp_to_world(viewer)) {
            if self.is_idle() {
                return Ok(None);
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(Some(self.update(viewer)))
    }

    /// What the last update returned, for a renderer that has to look at the world meanwhile.
    pub fn changes(&self) -> &Changes {
        &self.cut.meshes.changes
    }

    /// An [`update`](Self::update) that leaves the drawn viewer where it is.
    ///
    /// A server calls only this. Its world then has no drawn viewer and meshes nothing, and loads
    /// chunks for the [viewers that it adds](Self::add_viewer).
    pub fn tick(&mut self) -> &Changes {
        let _zone = profile::zone("update");
        let mut clock = Clock::start(self.settings.update_budget);
        self.updated = true;
        self.cut.meshes.begin();
        if !self.is_sized() {
            self.resize();
        }
        if let Some(viewer) = self.viewer {
            self.follow(viewer, clock.phase(3));
        }
        self.viewers.follow(&mut self.shells.chunks, clock.phase(3));
        self.harvest(clock.phase(5));
        self.dispatch(&mut clock);
        self.cut.covered.grow(&self.shells.nodes, self.ranges);
        self.cut.meshes.end();
        self.place_eye();
        self.sweep();
        plot!("jobs pending", self.flights.len());
        plot!("jobs rejected", self.flights.stats.iter().map(|stage| stage.rejected).sum::<u64>());
        plot!("mesh bytes", self.cut.meshes.bytes());
        plot!("voxel bytes", self.voxel_bytes());
        self.changes()
    }

    fn harvest(&mut self, clock: &mut Clock) {
        let _zone = profile::zone("harvest");
        let Self { shells, cut, faults, ranges, .. } = self;
        // Until a step is done, it may yet free the room that a mesh is waiting for.
        let stepping = !self.step.is_done() && ranges.squeeze > 0;
        let harvest = Harvest {
            shells,
            cut,
            faults,
            ranges: *ranges,
            clock,
            stepping,
            yielded: Default::default(),
        };
        let yielded = harvest.run(&mut self.flights);
        self.crowded = yielded.crowded;
        if yielded.reopened {
            self.cursor = 0;
        }
    }

    /// Shows the edits whose meshes have come, takes in new commits, and submits jobs.
    fn dispatch(&mut self, clock: &mut Clock) {
        let Self { shells, cut, flights, faults, pipeline, ranges, revisions, editor, .. } = self;
        let zone = profile::zone("edits");
        revisions.waves.land(&mut shells.nodes, cut);
        // While the view is held, no commit can come that `absorb` would not see.
        let view = Some(editor.archive().view());
        if revisions.absorb(editor, shells, clock) {
            self.cursor = 0;
        }
        revisions.waves.begin(shells, cut, revisions.is_whole());
        drop(zone);

        let _zone = profile::zone("dispatch");
        let mut dispatch = Dispatch {
            shells,
            cut,
            flights,
            faults,
            pipeline,
            saved: Saved::new(view, revisions.journal.committed()),
            ranges: *ranges,
            clock,
            priority: Priority::Low,
            untouched: false,
        };
        let near = revisions.waves.dispatch_near(&mut dispatch);
        dispatch.clock.phase(7);
        let far = revisions.waves.dispatch_far(&mut dispatch);
        // The drawn viewer and the others take turns to go first, so that neither takes every seat.
        self.view_first ^= true;
        let [first, second] = [self.view_first, !self.view_first].map(|view| {
            dispatch.clock.phase(8);
            match view {
                true => dispatch.run(self.order.offsets(self.heading), &mut self.cursor),
                false => dispatch.residents(),
            }
        });
        if [near, far, first, second].iter().any(|flow| matches!(flow, Err(Halt::PoolClosed))) {
            dispatch.faults.push(Fault::PoolDropped);
        }
    }

    fn place_eye(&mut self) {
        let eye = cut::eye(&self.shells, self.ranges.top, self.viewer.unwrap_or_default());
        let block = self.viewer.and_then(|_| self.block(eye.floor().as_ivec3()).ok());
        let submerged = block.filter(|&block| self.blocks().kind(block) == BlockKind::Liquid);
        let (distance, changes) = (self.view_distance(), &mut self.cut.meshes.changes);
        (changes.eye, changes.submerged, changes.view_distance) = (eye, submerged, distance);
    }

    /// Has a worker free what has left range, been uploaded or been replaced.
    fn sweep(&mut self) {
        let (meshes, records) = (&mut self.cut.meshes.spent, &mut self.shells.chunks.spent);
        let edits = &mut self.revisions.journal.spent;
        let wanted =
            self.shells.slots.garbage_len() + meshes.len() + records.len() + edits.len() > 0;
        if wanted && self.sweeper.as_ref().is_none_or(Job::is_finished) {
            let (slots, spent) =
                (self.shells.slots.clone(), (take(meshes), take(records), take(edits)));
            let job = self.pipeline.spawner.job("sweep").priority(Priority::Normal);
            let sweep = move |_: &farvox_jobs::Context<'_>| {
                drop(spent);
                slots.collect();
            };
            let spawned = job.spawn(sweep);
            if matches!(spawned, Err(SpawnError::Closed)) {
                self.faults.push(Fault::PoolDropped);
            }
            self.sweeper = spawned.ok();
        }
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("anchor", &self.anchor())
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
