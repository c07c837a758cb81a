//! Blends changes of level, on the frame thread, by rewriting the changes that the streamer delivers.
//!
//! There are three cuts. A fade leads from the *old* one to the *new* one, and each pixel shows one of
//! those two. What the streamer has delivered since the fade began is in the *latest* cut, and waits for
//! the next fade. Each of them is a whole cut with its own caps, so no pixel is ever uncovered.
//!
//! Edits and new root nodes cannot wait, and go into all three cuts. That is sound only where the three
//! agree on the node and its neighbours. Anywhere else, the latest cut is shown at once.

mod lights;
mod meshes;
mod places;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use self::{lights::KeptLights, meshes::HeldMeshes, places::ChangingPlaces};
use super::{Changes, DrawnColumn, DrawnCut};
use crate::model::{ColumnPos, Level, NODE_SIZE, NodePos};

/// With more edited nodes than this in one update, it is cheaper to end the fade than to test each.
const MOST_EDITED: usize = 512;

/// How the cut differs from that of the update before. The streamer fills it in only if fades are on.
#[derive(Default)]
pub(crate) struct CutDifference {
    /// The columns that have changed, as they were.
    pub before: FxHashMap<ColumnPos, Option<Arc<DrawnColumn>>>,
    /// The nodes, drawn or not, whose content has been replaced.
    pub edited: FxHashSet<NodePos>,
}

impl CutDifference {
    pub fn clear(&mut self) {
        self.before.clear();
        self.edited.clear();
    }
}

pub(crate) struct Fades {
    duration: Duration,
    mesh_budget: u64,
    /// What each update counts as, in place of the time that has passed.
    pub time_step: Option<Duration>,
    /// When the last update was, and where its viewer.
    last: Option<(Instant, DVec3)>,
    root: Level,
    /// From 0 up to 1, while a fade is under way.
    progress: Option<f64>,
    places: ChangingPlaces,
    meshes: HeldMeshes,
    lights: KeptLights,
}

impl Fades {
    pub fn new(duration: Duration, mesh_budget: u64) -> Self {
        let (time_step, last, root, progress, places, meshes, lights) = Default::default();
        Self { duration, mesh_budget, time_step, last, root, progress, places, meshes, lights }
    }

    pub fn is_under_way(&self) -> bool {
        self.progress.is_some()
    }

    /// The bytes of the meshes that the streamer has freed and a fade still draws.
    pub fn kept_bytes(&self) -> u64 {
        self.meshes.kept_bytes
    }

    /// The share of a fade that passes in this update. A fade also ends within half the radius of full
    /// detail, so that a fast viewer does not outrun what is drawn.
    pub fn step(&mut self, viewer: DVec3, radius: i32) -> f64 {
        let now = Instant::now();
        let (then, from) = self.last.replace((now, viewer)).unwrap_or((now, viewer));
        let by_time = self.time_step.unwrap_or(now - then).div_duration_f64(self.duration);
        by_time.max(viewer.distance(from) / f64::from(radius * NODE_SIZE / 2))
    }

    /// Moves on by `step`, and turns the streamer's `changes`, which lead to `cut`, into a renderer's.
    /// Returns memory for a worker to free.
    pub fn rewrite(
        &mut self,
        changes: &mut Changes,
        difference: &CutDifference,
        cut: &DrawnCut,
        step: f64,
    ) -> Option<Box<dyn Send>> {
        let new_roots = self.places.add(difference, cut);
        let (places, edited) = (&self.places, &difference.edited);
        let is_in_the_way =
            |&node| places.has_left(node) || cut.is_drawn(node) && places.touch(node, cut);
        let cannot_wait = std::mem::replace(&mut self.root, cut.root) != cut.root
            || step >= 1.0
            || edited.len() > MOST_EDITED
            || edited.iter().any(is_in_the_way)
            || new_roots.iter().any(|&node| places.touch(node, cut))
            || places.bury(changes.eye);
        let is_steady = |node| cannot_wait || !places.contain(node, cut.root);
        self.meshes.take_in(changes, is_steady, |node| edited.contains(&node));
        self.lights.take_in(&mut changes.lights);

        if !cannot_wait {
            self.advance(step);
        }
        self.meshes.free_unused(changes);
        if cannot_wait || self.meshes.bytes > self.mesh_budget {
            self.finish();
            self.begin(1.0);
            self.meshes.free_unused(changes);
        }
        self.meshes.hand_out(changes);
        self.lights.hand_out(&mut changes.lights);
        // Rounding must not take it to 1.
        changes.fade_progress = self.progress.map(|it| (it as f32).min(1_f32.next_down()));
        self.places.take_garbage()
    }

    fn advance(&mut self, step: f64) {
        match self.progress.map(|progress| progress + step) {
            None => self.begin(step),
            Some(progress) if progress < 1.0 => self.progress = Some(progress),
            Some(progress) => {
                self.finish();
                self.begin(progress - 1.0);
            }
        }
    }

    /// Makes the latest cut the new one. A fade that would show nothing ends at once.
    fn begin(&mut self, progress: f64) {
        self.progress = Some(progress);
        self.lights.begin();
        let (has_places, has_meshes) = (self.places.begin(), self.meshes.begin());
        if progress >= 1.0 || !(has_places && has_meshes) {
            self.finish();
        }
    }

    /// Makes the new cut the old one.
    fn finish(&mut self) {
        self.progress = None;
        self.places.finish();
        self.meshes.finish();
        self.lights.finish();
    }
}
