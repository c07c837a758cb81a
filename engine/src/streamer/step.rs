//! Moves the drawn viewer's shells after the anchor, a slice at a time, and changes its ranges.

use std::time::Instant;

use farvox_jobs::profile;

use super::{ColumnId, Ranking, Settings, Streamer};
use crate::{
    cut::Covered,
    model::{Level, NodePos, Span},
    stages::{Ranges, Stage},
};

/// A long step takes more slices than the settings say, so that none moves more columns than this.
const SLICE_COLUMNS: usize = 1024;

#[derive(Default)]
pub(super) struct Step {
    /// The ranges that the shells are in or are being moved to, once there is a drawn viewer.
    target: Option<Ranges>,
    /// The columns that have yet to be moved, the first last.
    columns: Vec<ColumnId>,
    /// How many of the first are on the top level. They go in one slice, for the horizon's sake.
    top_columns: usize,
    slice: usize,
    /// Some mesh is waiting for room in the mesh budget.
    pub over_budget: bool,
    /// The anchor when the radius was last reduced. It does not grow again until that or a focus has moved.
    pub reduced_at: Option<NodePos>,
}

impl Step {
    pub fn is_done(&self) -> bool {
        self.columns.is_empty()
    }
}

fn range(ranges: Option<Ranges>, stage: Stage, level: Level) -> Span {
    ranges.and_then(|ranges| stage.rules().range(ranges, level)).unwrap_or_default()
}

impl Streamer {
    /// Runs slices until the shells have caught up or `deadline` has passed; at least one, if need be.
    pub(super) fn follow(&mut self, deadline: Option<Instant>) {
        let _zone = profile::zone("slices");
        self.choose_root();
        let (next, course) = (self.next_ranges(), self.request.course);
        let ranking = Ranking { course, ranges: next, root: self.cut.root() };
        let is_new_course = std::mem::replace(&mut self.queue.ranking, ranking) != ranking;
        if self.is_behind() {
            self.begin_step(next);
        }
        let is_stepping = !self.step.is_done();
        while !self.step.is_done() {
            let count = self.step.slice.max(std::mem::take(&mut self.step.top_columns));
            for _ in 0..count {
                let Some(id) = self.step.columns.pop() else { break };
                let heights = range(self.step.target, id.stage, id.pos.level).heights_at(id.pos.at);
                self.change_range(id, |column| column.drawn = heights);
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        if is_stepping {
            self.queue.unpark(&self.shells);
        }
        if is_new_course {
            self.queue.rerank(&mut self.shells);
            self.promote_near_jobs();
        }
    }

    /// Whether every shell is where the current ranges and centres put it.
    pub(super) fn has_moved(&self) -> bool {
        self.step.is_done() && self.centres.is_done()
    }

    /// Whether another step is due.
    pub(super) fn is_behind(&self) -> bool {
        let next = self.next_ranges();
        next != self.ranges || self.request.course.map(|_| next) != self.step.target
    }

    /// Draws up to the level that the settings ask for, once that would leave a horizon.
    fn choose_root(&mut self) {
        let Settings { top, radius, .. } = self.request.settings;
        let (ranges, view_radius) = (self.ranges, self.ranges.mesh_radius(top));
        let view = Span::around(ranges.centre(top), view_radius);
        let can_cover =
            || ranges.radius == radius && ranges.top >= top && self.cut.could_cover(top, view);
        if top != self.cut.root() && (self.covered.span().is_none() || can_cover()) {
            self.cut.set_root(top);
            (self.covered, self.view_radius) = (Covered::default(), view_radius);
        }
    }

    /// The ranges after the next step, which moves the anchor and answers to the mesh budget.
    fn next_ranges(&self) -> Ranges {
        let (Settings { radius, top, .. }, now) = (self.request.settings, self.ranges);
        let (top, reduction) = (top.max(self.cut.root()), now.radius_reduction);
        let radius_reduction = if (radius, top) != (now.radius, now.top) {
            0
        } else if self.step.over_budget {
            (reduction + 1).min(now.most_reduction())
        } else if reduction > 0
            && Some(now.anchor) != self.step.reduced_at
            && self.has_room_to_refine()
        {
            reduction - 1
        } else {
            reduction
        };
        let anchor = self.request.course.map_or(now.anchor, |course| course.anchor);
        Ranges { anchor, top, radius, radius_reduction, ..now }
    }

    /// Meshes grow with the area that they cover, so with the square of the radius.
    fn has_room_to_refine(&self) -> bool {
        let width = f64::from(self.ranges.mesh_radius(Level::FULL) + 1);
        let loaded = self.has_moved() && self.jobs.len() == 0 && self.queue.is_empty();
        loaded && self.cut.meshes.fullness() * ((width + 1.0) / width).powi(2) < 0.85
    }

    /// Begins a step, in place of what is left of the last.
    fn begin_step(&mut self, next: Ranges) {
        if std::mem::take(&mut self.step.over_budget) {
            self.step.reduced_at = Some(next.anchor);
        }
        self.ranges = next;
        self.centres.place_foci_again();
        let old = std::mem::replace(&mut self.step.target, self.request.course.map(|_| next));
        let (was_done, columns) = (self.step.is_done(), &mut self.step.columns);
        columns.clear();
        let stages = if next.light { Stage::WITH_LIGHT } else { Stage::ALL };
        for level in Level::MAX.and_finer() {
            let finer_columns = columns.len();
            for &stage in stages.iter().rev() {
                let (from, to) = (range(old, stage, level), range(self.step.target, stage, level));
                let id = |pos| ColumnId { stage, pos };
                if !was_done {
                    let misplaced = self.shells.columns(stage, level);
                    let misplaced = misplaced.filter(|(pos, it)| it.drawn != to.heights_at(pos.at));
                    columns.extend(misplaced.map(|(pos, _)| id(pos)));
                    let absent = to.columns(level).map(id);
                    columns.extend(absent.filter(|&id| self.shells.get(id).is_none()));
                } else if from != to {
                    let moved =
                        to.columns(level).filter(|it| from.heights_at(it.at) != to.heights());
                    let left = from.columns(level).filter(|it| to.heights_at(it.at).is_empty());
                    columns.extend(moved.chain(left).map(id));
                }
            }
            if level == next.top {
                self.step.top_columns = finer_columns;
            }
        }
        self.step.top_columns = columns.len() - self.step.top_columns;
        self.step.slice = columns.len().div_ceil(self.request.settings.slices).min(SLICE_COLUMNS);
    }

    /// Fits the covered box to the range and to the cut, which has just been refreshed.
    pub(super) fn update_horizon(&mut self) {
        let root = self.cut.root();
        let (centre, radius) = (self.ranges.centre(root), self.ranges.mesh_radius(root));
        let range = Span::around(centre, radius);
        let moved = self.covered_range.replace((root, range)) != Some((root, range));
        self.covered = self.covered.within(range, centre);
        let is_new = self.covered.span().is_none();
        self.covered.grow(&mut self.cut, range, centre, moved);
        if self.awaits_horizon && self.covered.spans(range) {
            self.awaits_horizon = false;
            self.queue.unpark(&self.shells);
        }
        // A new box that falls short of the view has no horizon to keep.
        let may_grow = self.covered.spans(range) && root == self.request.settings.top
            || is_new && !self.covered.spans(Span::around(centre, self.view_radius));
        self.view_radius = if may_grow { radius } else { self.view_radius.min(radius) };
    }
}
