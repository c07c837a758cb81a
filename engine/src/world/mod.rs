//! The world, and what one update does.

mod builder;
mod centres;
mod edit;
mod inspect;
mod light;
mod liquid;
mod read;

pub use builder::WorldBuilder;
pub use centres::{Focus, Viewer};
pub use read::NotLoaded;

pub(crate) use read::Reader;

use std::{sync::Arc, thread, time::Duration};

use centres::Followers;
use farvox_jobs::{Spawner, plot, profile};
use glam::DVec3;

use crate::{
    cut::{Changes, CutDifference, DrawnCut, Fades},
    edit::Editor,
    live::LiveEdits,
    model::{EditId, Event, Generator, clamp_to_world},
    stages::Stage,
    streamer::{Aim, Course, Fault, Faults, Serial, Settings, StreamerHandle},
};

/// An endless voxel world, streamed around a viewer. The [crate's page](crate) has an example.
///
/// Dropping a world cancels its jobs, and does not wait for those that are running. It does wait
/// until its edits are saved; call [`flush`](Self::flush) first to hear of a failure.
pub struct World {
    settings: Settings,
    /// The drawn viewer.
    aim: Option<Aim>,
    followers: Followers,
    edits: LiveEdits,
    posted: Posted,
    /// Whether the last update took a delivery. If not, its changes are `no_changes`.
    is_fresh: bool,
    no_changes: Changes,
    fades: Option<Box<Fades>>,
    events: Vec<Event>,
    faults: Faults,
    /// Before the editor, which closes the world's file once nothing else holds that.
    streamer: StreamerHandle,
    editor: Editor,
}

/// What the last update told the streamer.
#[derive(Clone, Copy, Default, PartialEq)]
struct Posted {
    serial: Serial,
    settings: Option<Settings>,
    course: Option<Course>,
    last_edit: EditId,
    /// An upgrade or a server changes nodes with no edit, and the world is not idle until it has followed.
    other_commits: u64,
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
        spawner: &Spawner,
    ) -> Self {
        let mut world = Self {
            settings,
            aim: None,
            followers: Followers::default(),
            edits: LiveEdits::default(),
            posted: Posted::default(),
            is_fresh: false,
            no_changes: Changes::default(),
            fades: (!settings.fade.is_zero())
                .then(|| Box::new(Fades::new(settings.fade, settings.mesh_budget))),
            events: Vec::new(),
            faults: Faults::default(),
            streamer: StreamerHandle::start(settings, generator, &editor, spawner),
            editor,
        };
        world.place_eye();
        world
    }

    /// Moves the viewer, and says what to draw differently.
    ///
    /// The streaming itself is done on the pool. This tells it where the viewer is and takes what it
    /// has finished, which costs some tens of microseconds however much that is. It never runs a job
    /// or waits for one. A viewer past [`WORLD_LIMIT`](crate::WORLD_LIMIT) stops there.
    /// [Fades](WorldBuilder::fade) add a little for each mesh and each column that has changed.
    pub fn update(&mut self, viewer: DVec3) -> &Changes {
        let viewer = if viewer.is_nan() {
            self.faults.push(Fault::ViewerIsNan);
            self.viewer().unwrap_or_default()
        } else {
            clamp_to_world(viewer)
        };
        self.aim.get_or_insert_with(|| Aim::new(viewer));
        self.step(Some(viewer))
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
        if !viewer.is_nan() && self.viewer() == Some(clamp_to_world(viewer)) {
            if self.is_idle() {
                return Ok(None);
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(Some(self.update(viewer)))
    }

    /// What the last update returned, for a renderer that has to look at the world meanwhile.
    pub fn changes(&self) -> &Changes {
        if self.is_fresh { &self.streamer.delivery.changes } else { &self.no_changes }
    }

    /// An [`update`](Self::update) that leaves the drawn viewer where it is.
    ///
    /// A server calls only this. Its world then has no drawn viewer and meshes nothing, and loads
    /// chunks for the [viewers that it adds](Self::add_viewer).
    pub fn tick(&mut self) -> &Changes {
        self.step(self.viewer())
    }

    fn step(&mut self, viewer: Option<DVec3>) -> &Changes {
        let _zone = profile::zone("update");
        if let Some((aim, viewer)) = self.aim.as_mut().zip(viewer) {
            aim.follow(viewer, self.settings.radius);
        }
        self.post();
        self.is_fresh = self.streamer.exchange(self.posted.serial, &mut self.faults);
        self.editor.update_blocks();
        let delivery = &mut self.streamer.delivery;
        if self.events.is_empty() {
            std::mem::swap(&mut self.events, &mut delivery.events);
        } else {
            self.events.append(&mut delivery.events);
        }
        for spent in self.edits.retire(&delivery.status).into_iter().flatten() {
            self.streamer.discard(spent);
        }
        self.place_eye();
        self.fade(viewer.unwrap_or_default());
        plot!("jobs pending", self.stats().jobs_pending);
        plot!("jobs rejected", self.jobs_rejected());
        plot!("mesh bytes", self.stats().mesh_bytes);
        plot!("voxel bytes", self.stats().voxel_bytes);
        self.changes()
    }

    /// Spreads this update's changes of level over time, if fades are on.
    fn fade(&mut self, viewer: DVec3) {
        let Some(fades) = &mut self.fades else { return };
        let step = fades.step(viewer, self.settings.radius);
        let (delivery, same) = (&mut *self.streamer.delivery, CutDifference::default());
        let (changes, difference) = if self.is_fresh {
            (&mut delivery.changes, &delivery.difference)
        } else {
            // It still holds what fades did in an earlier update.
            self.no_changes.hides.clear();
            self.no_changes.shows.clear();
            self.no_changes.frees.clear();
            self.no_changes.lights.clear();
            (&mut self.no_changes, &same)
        };
        if let Some(garbage) = fades.rewrite(changes, difference, &delivery.cut, step) {
            self.streamer.discard(garbage);
        }
    }

    /// Tells the streamer what is new since the last update, if anything is.
    fn post(&mut self) {
        let (next, serial) = (self.next_post(), Serial(self.posted.serial.0 + 1));
        let mut centres = self.followers.follow(serial);
        if next != self.posted || !centres.is_empty() {
            self.posted = Posted { serial, ..next };
            self.streamer.post(|request, posts| {
                (request.serial, request.settings) = (serial, self.settings);
                (request.course, request.last_updated_edit) = (next.course, next.last_edit);
                posts.centres.append(&mut centres);
            });
        }
    }

    /// A slow viewer's course is news only when its anchor moves.
    fn next_post(&self) -> Posted {
        let course = self.aim.as_ref().map(Aim::course).map(|new| {
            let holds =
                |old: &Course| old.anchor == new.anchor && !(old.is_fast() || new.is_fast());
            self.posted.course.filter(holds).unwrap_or(new)
        });
        Posted {
            settings: Some(self.settings),
            course,
            last_edit: self.edits.last,
            other_commits: self.editor.other_commits(),
            ..self.posted
        }
    }

    fn viewer(&self) -> Option<DVec3> {
        self.aim.as_ref().map(|aim| aim.viewer)
    }

    fn jobs_rejected(&self) -> u64 {
        Stage::WITH_LIGHT.iter().map(|&stage| self.stats().stage(stage).rejected).sum()
    }

    pub(crate) fn drawn(&self) -> &DrawnCut {
        &self.streamer.delivery.cut
    }

    fn place_eye(&mut self) {
        let eye = self.drawn().eye(self.viewer().unwrap_or_default());
        let submerged = self.viewer().and_then(|_| self.liquid_at(eye));
        let distance = self.view_distance();
        let light = self.settings.light.then(|| self.light_for_eye(eye, submerged.is_some()));
        for changes in [&mut self.streamer.delivery.changes, &mut self.no_changes] {
            (changes.eye, changes.submerged, changes.view_distance) = (eye, submerged, distance);
            changes.eye_light = light;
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
