//! The order in which columns get their jobs.
//!
//! A column's rank is its distance, in nodes of its own level, from the stretch that the viewer is
//! about to fly. So one order serves all levels, and when the workers cannot keep up, what goes
//! without detail is behind the viewer and far to the sides.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};

use super::{Column, ColumnId, Course, Shells};
use crate::{
    model::{ColumnPos, Level, NodePos},
    stages::{Ranges, Stage},
};

/// The stretch ahead that counts, in updates.
const LOOK_AHEAD: f32 = 8.0;
/// What a node of distance along that stretch counts, beside one across it.
const ALONG: f32 = 0.15;
/// Nodes added to the rank of a column that no mesh has asked for yet.
const UNASKED: f32 = 2.0;

/// Lower is sooner. It counts sixteenths of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(i32);

impl Rank {
    /// Added for the coarsest level, which goes before all others.
    const HORIZON: f32 = -1000.0;

    pub fn nodes(distance: f32) -> Self {
        Self((distance * 16.0) as i32)
    }
}

/// What the ranks follow from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ranking {
    pub course: Option<Course>,
    pub ranges: Ranges,
    pub root: Level,
}

impl Ranking {
    /// Ranks up to this get the higher of the two priorities of streaming.
    pub fn near(&self) -> Rank {
        Rank::nodes(self.ranges.radius as f32 / 2.0 + 0.5)
    }

    fn is_horizon(&self, id: ColumnId) -> bool {
        id.pos.level == self.root || id.pos.level == self.ranges.top
    }

    /// The rank that a column has for the drawn viewer, once a mesh needs it.
    pub fn urgency(&self, id: ColumnId) -> Option<Rank> {
        let Course { position, velocity, .. } = self.course?;
        let (size, shift) = (f64::from(id.pos.level.node_size()), id.stage.rules().cell_shift());
        // Siblings are shown together, so they share a rank.
        let is_family = id.is_meshing() && !self.is_horizon(id);
        let (min, width) =
            if is_family { (id.pos.at & !1, 2) } else { (id.pos.at << shift, 1 << shift) };
        let half = width as f32 / 2.0;
        let centre = (min.as_dvec2() - position.xz() / size).as_vec2() + half;
        let (direction, speed) = (velocity.xz() / size).as_vec2().normalize_and_length();
        let ahead = if speed > 0.0 { centre.dot(direction) } else { 0.0 };
        let along = ahead.clamp(0.0, speed * LOOK_AHEAD);
        let across = ((centre - direction * along).abs() - half).max(Vec2::ZERO).length();
        let behind = (-ahead - half).max(0.0) * (speed * LOOK_AHEAD / 2.0).min(1.0);
        let horizon = if self.is_horizon(id) && id.is_meshing() { Rank::HORIZON } else { 0.0 };
        Some(Rank::nodes(across + ALONG * along + behind + horizon))
    }

    /// Whether a column will have left range by the time that work started now could be shown.
    fn is_too_late(&self, id: ColumnId) -> bool {
        let Some(Course { velocity, .. }) = self.course.filter(|_| !self.is_horizon(id)) else {
            return false;
        };
        if velocity.xz() == DVec2::ZERO {
            return false;
        }
        let travel = (velocity.with_y(0.0) / f64::from(Level::FULL.node_size())).as_ivec3();
        let anchor = NodePos::new(Level::FULL, self.ranges.anchor.coords().saturating_add(travel));
        let range = id.stage.rules().range(Ranges { anchor, ..self.ranges }, id.pos.level);
        range.is_none_or(|range| range.heights_at(id.pos.at).is_empty())
    }

    /// `None` if no work should be started on the column for now.
    fn rank(&self, id: ColumnId, column: &Column) -> Option<Rank> {
        let is_drawn = !column.drawn.is_empty() && !self.is_too_late(id);
        let unasked = if id.is_meshing() { 0 } else { Rank::nodes(UNASKED).0 };
        let drawn = is_drawn.then(|| self.urgency(id)).flatten().map(|it| Rank(it.0 + unasked));
        drawn.into_iter().chain(column.claim_rank).min()
    }
}

/// Sorts by rank, then coarsest first, then with siblings together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    rank: Rank,
    level: Reverse<Level>,
    family: [i32; 2],
    place_in_family: [u8; 2],
    stage: u8,
}

impl Entry {
    fn new(rank: Rank, ColumnId { stage, pos }: ColumnId) -> Self {
        let (family, place) = ((pos.at >> 1_i32).to_array(), (pos.at & 1).as_u8vec2().to_array());
        Self { rank, level: Reverse(pos.level), family, place_in_family: place, stage: stage as u8 }
    }

    fn id(&self) -> ColumnId {
        let at = IVec2::from(self.family) * 2 + IVec2::from(self.place_in_family.map(i32::from));
        ColumnId {
            stage: Stage::ALL[usize::from(self.stage)],
            pos: ColumnPos { level: self.level.0, at },
        }
    }
}

/// The columns that have shells which want a job. One that waits for another column's job is with
/// that column instead.
pub(super) struct ColumnQueue {
    pub ranking: Ranking,
    heap: BinaryHeap<Reverse<Entry>>,
    /// Those that are not worth starting on this course.
    passed_over: Vec<ColumnId>,
    /// Those that wait for the disk, or for a step to bring their inputs into range.
    parked: Vec<ColumnId>,
}

impl ColumnQueue {
    pub fn new(ranking: Ranking) -> Self {
        Self { ranking, heap: BinaryHeap::new(), passed_over: Vec::new(), parked: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.heap.is_empty() && self.passed_over.is_empty() && self.parked.is_empty()
    }

    pub fn push(&mut self, id: ColumnId, column: &Column) {
        match self.ranking.rank(id, column) {
            Some(rank) => self.heap.push(Reverse(Entry::new(rank, id))),
            None => self.passed_over.push(id),
        }
    }

    pub fn peek(&self) -> Option<(Rank, ColumnId)> {
        self.heap.peek().map(|Reverse(entry)| (entry.rank, entry.id()))
    }

    pub fn pop(&mut self) {
        self.heap.pop();
    }

    pub fn park(&mut self, id: ColumnId) {
        self.parked.push(id);
    }

    pub fn unpark(&mut self, shells: &Shells) {
        for id in std::mem::take(&mut self.parked) {
            shells.get(id).into_iter().for_each(|column| self.push(id, column));
        }
    }

    /// Ranks every column anew, and drops those that have left range or want nothing more.
    pub fn rerank(&mut self, shells: &mut Shells) {
        let mut entries = std::mem::take(&mut self.heap).into_vec();
        let queued = entries.drain(..).map(|Reverse(entry)| entry.id());
        for id in Vec::from_iter(queued.chain(self.passed_over.drain(..))) {
            let Some(column) = shells.get_mut(id) else { continue };
            column.is_queued = !column.wanted.is_empty();
            match column.is_queued.then(|| self.ranking.rank(id, column)) {
                Some(Some(rank)) => entries.push(Reverse(Entry::new(rank, id))),
                Some(None) => self.passed_over.push(id),
                None => {}
            }
        }
        self.heap = entries.into();
    }
}
