//! The world, and what one update does.

mod builder;
mod fault;
mod inspect;
mod stats;

pub use builder::WorldBuilder;
pub use fault::Fault;
pub use stats::{StageStats, Stats};

pub(crate) use fault::Faults;

use builder::Settings;
use farvox_jobs::{Job, Priority, Spawner, plot, profile};
use glam::{DVec3, IVec2, Vec3Swizzles};

use crate::{
    BlockKind, Changes, Generator, Level, NodePos, WORLD_LIMIT,
    clock::Clock,
    cut::{self, Cut, Meshes},
    stages::Pipeline,
    stream::{Dispatch, Flights, Halt, Harvest, Order, Ranges, Shells, Step, anchor},
};

/// Jobs in flight for each worker: a few frames' worth, so that none idles between updates.
const FLIGHTS_PER_WORKER: usize = 1024;
const MOST_FLIGHTS: usize = 8192;

/// An endless voxel world, streamed around a viewer.
///
/// ```
/// # use farvox::{Area, Blocks, Bounds, Generator, Survey, Volume};
/// # struct Sky;
/// # impl Generator for Sky {
/// #     fn blocks(&self) -> Blocks { Blocks::new() }
/// #     fn survey(&self, _: Area) -> Box<dyn Survey> { Box::new(Sky) }
/// # }
/// # impl Survey for Sky {
/// #     fn bounds(&self, _: Area) -> Bounds { Bounds::EMPTY }
/// #     fn fill(&self, _: &mut Volume) {}
/// # }
/// # let generator = Sky;
/// use farvox::{World, glam::DVec3};
/// use farvox_jobs::Pool;
///
/// let pool = Pool::builder().build()?;
/// let mut world = World::builder(generator).radius(4).levels(3).build(&pool)?;
/// while !world.is_idle() {
///     let changes = world.update(DVec3::new(0.0, 80.0, 0.0));
///     println!("{} new meshes", changes.uploads().len());
/// }
/// assert_eq!(world.view_distance(), 1024);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Dropping a world cancels its jobs, and does not wait for those that are running.
pub struct World {
    settings: Settings,
    viewer: Option<DVec3>,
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
}

impl World {
    /// Starts setting up a world whose voxels come from `generator`.
    pub fn builder(generator: impl Generator) -> WorldBuilder {
        WorldBuilder::new(Box::new(generator))
    }

    fn new(settings: Settings, generator: Box<dyn Generator>, spawner: Spawner) -> Self {
        let Settings { radius, top, upload_budget, mesh_budget, .. } = settings;
        let ranges = Ranges { anchor: NodePos::default(), top, radius, squeeze: 0 };
        let shells = Shells::new(ranges);
        let flights =
            Flights::new((spawner.workers() * FLIGHTS_PER_WORKER).min(MOST_FLIGHTS) as u16);
        let pipeline = Pipeline::new(generator, spawner, shells.slots.clone());
        let opaque = pipeline.blocks().iter().find(|(_, block)| block.kind() == BlockKind::Opaque);
        let cut = Cut::new(top, opaque.map(|(id, _)| id), Meshes::new(upload_budget, mesh_budget));
        Self {
            settings,
            viewer: None,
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
        }
    }

    /// Moves the viewer, does one frame's share of the streaming, and says what to draw differently.
    ///
    /// It keeps to the [time budget](WorldBuilder::update_budget), and never runs a job or waits for
    /// one. A viewer past [`WORLD_LIMIT`] stops there.
    pub fn update(&mut self, viewer: DVec3) -> &Changes {
        let _zone = profile::zone("update");
        let mut clock = Clock::start(self.settings.update_budget);
        self.cut.meshes.begin();
        let viewer = self.move_viewer(viewer);
        self.follow(viewer, clock.phase(3));
        self.harvest(clock.phase(5));
        self.dispatch(clock.phase(8));
        self.cut.covered.grow(&self.shells.nodes, self.ranges);
        self.cut.meshes.end();
        self.cut.meshes.changes.eye = cut::eye(&self.shells, self.ranges.top, viewer);
        self.sweep();
        plot!("jobs pending", self.flights.len());
        plot!("jobs rejected", self.flights.stats.iter().map(|stage| stage.rejected).sum::<u64>());
        plot!("mesh bytes", self.cut.meshes.bytes());
        plot!("voxel bytes", self.pipeline.voxel_bytes());
        &self.cut.meshes.changes
    }

    fn move_viewer(&mut self, wish: DVec3) -> DVec3 {
        let limit = DVec3::splat(WORLD_LIMIT.into());
        let viewer = if wish.is_nan() {
            self.faults.push(Fault::ViewerIsNan);
            self.viewer.unwrap_or_default()
        } else {
            wish.clamp(-limit, limit)
        };
        if self.viewer.replace(viewer).is_none() {
            self.begin_step(Ranges { anchor: anchor::chunk_at(viewer), ..self.ranges }, true);
        }
        viewer
    }

    /// Runs slices, of as many steps as it takes, until the anchor has caught up or time is up.
    fn follow(&mut self, viewer: DVec3, clock: &mut Clock) {
        let _zone = profile::zone("slices");
        loop {
            // A jump takes many updates, and the horizon must not be left behind meanwhile.
            let top = self.ranges.top;
            let outrun = anchor::is_far(self.ranges.anchor, viewer, self.ranges.radius)
                && anchor::chunk_at(viewer).ancestor(top).coords() != self.ranges.centre(top);
            if self.step.is_done() || outrun {
                let next = self.next_ranges(viewer);
                if next == self.ranges {
                    return;
                }
                self.begin_step(
                    next,
                    next.anchor.coords().chebyshev_distance(self.ranges.anchor.coords()) > 1,
                );
            }
            self.step.slice(&mut self.shells, &mut self.cut);
            self.cursor = 0;
            if clock.read().is_up() {
                return;
            }
        }
    }

    /// The ranges after the next step, which moves the anchor and answers to the mesh budget.
    fn next_ranges(&self, viewer: DVec3) -> Ranges {
        let Ranges { anchor, radius, squeeze, .. } = self.ranges;
        let squeeze = if self.crowded {
            (squeeze + 1).min(self.ranges.most_squeeze())
        } else if squeeze > 0 && anchor != self.squeezed_at && self.has_room_to_refine() {
            squeeze - 1
        } else {
            squeeze
        };
        Ranges { anchor: anchor::follow(anchor, viewer, radius), squeeze, ..self.ranges }
    }

    /// Meshes grow with the area that they cover, so with the square of the radius.
    fn has_room_to_refine(&self) -> bool {
        let width = f64::from(self.ranges.mesh_radius(Level::FULL) + 1);
        let loaded = self.flights.len() == 0 && !self.shells.nodes.has_open();
        loaded && self.cut.meshes.fullness() * ((width + 1.0) / width).powi(2) < 0.85
    }

    fn begin_step(&mut self, next: Ranges, jump: bool) {
        let stride = (next.anchor.coords() - self.ranges.anchor.coords()).xz();
        if jump || stride != IVec2::ZERO {
            self.heading = if jump { IVec2::ZERO } else { stride };
        }
        if std::mem::take(&mut self.crowded) {
            self.squeezed_at = next.anchor;
        }
        self.ranges = next;
        self.cut.covered.shrink(next);
        self.step.begin(&mut self.shells, next, self.settings.slices, jump);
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

    fn dispatch(&mut self, clock: &mut Clock) {
        let _zone = profile::zone("dispatch");
        let Self { shells, cut, flights, pipeline, ranges, .. } = self;
        let mut dispatch = Dispatch {
            shells,
            cut,
            flights,
            pipeline,
            ranges: *ranges,
            clock,
            priority: Priority::Low,
        };
        if let Err(Halt::PoolClosed) =
            dispatch.run(self.order.offsets(self.heading), &mut self.cursor)
        {
            self.faults.push(Fault::PoolDropped);
        }
    }

    /// Has a worker free what has left range and what has been uploaded.
    fn sweep(&mut self) {
        let wanted = self.shells.slots.garbage() > 0 || !self.cut.meshes.spent.is_empty();
        if wanted && self.sweeper.as_ref().is_none_or(Job::is_finished) {
            let (slots, spent) =
                (self.shells.slots.clone(), std::mem::take(&mut self.cut.meshes.spent));
            let job = self.pipeline.spawner.job("sweep").priority(Priority::Normal);
            let sweep = move |_: &farvox_jobs::Context<'_>| {
                drop(spent);
                slots.collect();
            };
            self.sweeper = job.spawn(sweep).ok();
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
