//! What the frame thread and the streamer tell each other.

use std::sync::Arc;

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;
use std::time::Duration;

use super::{Faults, LoadedChunks, Stats, Target};
use crate::{
    cut::{Changes, Covered, CutDifference, DrawnCut, LitColumn},
    edit::Reach,
    model::{EditId, Event, Level, NodePos, Record, Span},
    stages::Ranges,
};

/// Settings that are within their limits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    pub radius: i32,
    pub top: Level,
    pub slices: usize,
    pub update_budget: Duration,
    pub upload_budget: usize,
    pub mesh_budget: u64,
    /// Zero if changes of level are shown at once.
    pub fade: Duration,
    pub events: bool,
    pub shapes: bool,
    pub light: bool,
    /// The streamer runs inside each update, and nowhere else.
    pub inline: bool,
}

/// Where the drawn viewer is going.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Course {
    pub anchor: NodePos,
    /// Where the viewer will be at the next update.
    pub position: DVec3,
    /// In blocks for each update. It is zero unless the viewer is moving steadily.
    pub velocity: DVec3,
}

/// Names a viewer that is not drawn, or a focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CentreId(pub u64);

/// A place besides the drawn viewer that the world is loaded around.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Centre {
    pub anchor: NodePos,
    pub radius: i32,
    /// It is a focus, which is meshed on every level. Otherwise it only keeps chunks.
    pub is_drawn: bool,
}

/// A chunk that the frame thread has applied an edit to, ahead of the commit.
pub(crate) struct Preview {
    pub edit: EditId,
    pub chunk: NodePos,
    pub record: Arc<Record>,
    pub reach: Reach,
    /// What it was made from: the last edit that the chunk held, and the last commit then known.
    pub base: EditId,
    pub committed: EditId,
}

/// Counts the requests that have given the streamer something to do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Serial(pub u64);

/// The latest that the frame thread wants.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub serial: Serial,
    pub settings: Settings,
    pub course: Option<Course>,
    /// The last edit, and the last that an update has followed.
    pub last_edit: EditId,
    pub last_updated_edit: EditId,
}

/// What the frame thread has posted since the streamer last ran, besides the [`Request`].
#[derive(Default)]
pub(crate) struct Posts {
    /// `None` removes a centre.
    pub centres: Vec<(CentreId, Option<Centre>)>,
    pub previews: Vec<Preview>,
    pub stalled: Vec<Target>,
    /// Memory for a worker to free.
    pub garbage: Vec<Box<dyn Send>>,
}

/// How far the streamer has got.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Status {
    /// The last request whose shells have all been moved.
    pub applied: Serial,
    /// Whether nothing is left to do for that request.
    pub is_idle: bool,
    /// Its top is the coarsest level that is drawn.
    pub ranges: Ranges,
    /// The radius of the view on that level. It grows only once the wider range is covered.
    pub view_radius: i32,
    pub covered: Covered,
    /// The last commit that has been taken in whole, and the last edit that has failed.
    pub committed: EditId,
    pub last_failure: EditId,
    pub stats: Stats,
}

impl Status {
    pub fn new(settings: Settings) -> Self {
        let Settings { radius, top, light, .. } = settings;
        Self {
            applied: Serial::default(),
            is_idle: false,
            ranges: Ranges { anchor: NodePos::default(), top, radius, radius_reduction: 0, light },
            view_radius: radius,
            covered: Covered::default(),
            committed: EditId::NONE,
            last_failure: EditId::NONE,
            stats: Stats::default(),
        }
    }

    /// The nodes of the coarsest level that make the horizon around `anchor`.
    pub fn view(&self, anchor: NodePos) -> Span {
        Span::around(anchor.ancestor(self.ranges.top).coords(), self.view_radius)
    }
}

/// What an update takes from the streamer: all that has happened since the last one, and the state
/// of the world after it.
pub(crate) struct Delivery {
    pub changes: Changes,
    pub events: Vec<Event>,
    pub faults: Faults,
    pub cut: DrawnCut,
    pub difference: CutDifference,
    pub chunks: LoadedChunks,
    /// By the x and z of each column of chunks.
    pub lights: FxHashMap<IVec2, Arc<LitColumn>>,
    pub status: Status,
}

impl Delivery {
    pub fn new(settings: Settings) -> Box<Self> {
        let (changes, events, faults, cut, difference, chunks, lights) = Default::default();
        Box::new(Self {
            changes,
            events,
            faults,
            cut,
            difference,
            chunks,
            lights,
            status: Status::new(settings),
        })
    }
}
