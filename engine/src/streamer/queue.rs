//! The order in which columns get their jobs.
//!
//! A column's rank is its distance, in nodes of its own level, from the stretch that the viewer is
//! about to fly. So one order serves all levels, and when the workers cannot keep up, what goes
//! without detail is behind the viewer and far to the sides.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
};

use glam::{DVec3, IVec2, IVec3, Vec2, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::{Class, ColumnId, Course, ShellColumn, Shells};
use crate::{
    model::{ColumnPos, Level, NODE_SIZE, NodePos},
    stages::{Ranges, Stage},
};

/// The stretch ahead that counts, in updates.
const LOOK_AHEAD: f32 = 8.0;
/// What a node of distance along that stretch counts, beside one across it.
const ALONG: f32 = 0.08;
/// What distance counts on the coarse levels whose nodes that stretch spans. They cost nearly as much
/// as full detail does, and so give way first: at 2, level 1 reaches just as far as level 0.
const COARSE_WEIGHT: f32 = 2.0;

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
        Rank::nodes(self.ranges.radius as f32 / 2.0 + 0.25)
    }

    fn is_horizon(&self, id: ColumnId) -> bool {
        id.pos.level == self.root || id.pos.level == self.ranges.top
    }

    /// The rank that a column has for the drawn viewer, if there is one.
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
        let gives_way =
            id.pos.level != Level::FULL && speed * LOOK_AHEAD > 1.0 && !self.is_horizon(id);
        let weight = if gives_way { COARSE_WEIGHT } else { 1.0 };
        Some(Rank::nodes((across + behind) * weight + ALONG * along + horizon))
    }

    /// The chunks that the viewer travels in one update.
    fn travel(&self) -> IVec3 {
        let velocity = self.course.map_or(DVec3::ZERO, |course| course.velocity.with_y(0.0));
        (velocity / f64::from(NODE_SIZE)).as_ivec3()
    }

    /// Whether a column will have left range by the time that work started now could be shown.
    fn is_too_late(&self, id: ColumnId) -> bool {
        let travel = self.travel();
        travel != IVec3::ZERO && !self.is_horizon(id) && {
            let anchor = self.ranges.anchor.offset(travel);
            let range = id.stage.rules().range(Ranges { anchor, ..self.ranges }, id.pos.level);
            range.is_none_or(|range| range.heights_at(id.pos.at).is_empty())
        }
    }

    /// `None` if no work should be started on the column for now.
    fn rank(&self, id: ColumnId, column: &ShellColumn) -> Option<Rank> {
        let is_drawn = !column.drawn.is_empty() && !self.is_too_late(id);
        is_drawn.then(|| self.urgency(id)).flatten().into_iter().chain(column.claim_rank).min()
    }

    /// Whether the columns of `level` come in much the same order by `other`.
    fn is_like(&self, other: &Self, level: Level) -> bool {
        let shape = |it: &Self| {
            let ranges = Ranges { anchor: NodePos::default(), ..it.ranges };
            (ranges, it.root, it.travel() == IVec3::ZERO)
        };
        let is_near = |(a, b): (Course, Course)| {
            let turn = (a.velocity - b.velocity).xz().length() * f64::from(LOOK_AHEAD) / 4.0;
            (a.position - b.position).xz().length() + turn < f64::from(level.node_size()) / 2.0
        };
        shape(self) == shape(other) && self.course.zip(other.course).is_some_and(is_near)
    }
}

/// Sorts by rank, and then with siblings together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueueEntry {
    rank: Rank,
    family: [i32; 2],
    place_in_family: [u8; 2],
    stage: u8,
}

impl QueueEntry {
    fn new(rank: Rank, ColumnId { stage, pos }: ColumnId) -> Reverse<Self> {
        let (family, place) = ((pos.at >> 1_i32).to_array(), (pos.at & 1).as_u8vec2().to_array());
        Reverse(Self { rank, family, place_in_family: place, stage: stage as u8 })
    }

    fn id(&self, level: Level) -> ColumnId {
        let at = IVec2::from(self.family) * 2 + IVec2::from(self.place_in_family.map(i32::from));
        ColumnId { stage: Stage::WITH_LIGHT[usize::from(self.stage)], pos: ColumnPos { level, at } }
    }
}

/// Each level has a queue of its own, since a coarse one seldom needs ranking anew.
#[derive(Default)]
struct LevelQueue {
    heap: BinaryHeap<Reverse<QueueEntry>>,
    /// Those that are not worth starting on this course.
    passed_over: Vec<ColumnId>,
    ranked_by: Option<Ranking>,
}

/// The columns that have shells which want a job. One that waits for another column's job is with
/// that column instead.
pub(super) struct ColumnQueue {
    pub ranking: Ranking,
    levels: [LevelQueue; Level::COUNT],
    /// The drawn viewer's inputs. The meshes see to those that they read, and the rest come last.
    inputs: Vec<ColumnId>,
    /// The length at which that list is next rid of the columns that have left range.
    inputs_limit: usize,
    /// Those that wait for the disk, or for a step to bring their inputs into range.
    parked: Vec<ColumnId>,
    scratch: Vec<ColumnId>,
}

impl ColumnQueue {
    pub fn new(ranking: Ranking) -> Self {
        let (levels, inputs, inputs_limit, parked, scratch) = Default::default();
        Self { ranking, levels, inputs, inputs_limit, parked, scratch }
    }

    pub fn is_empty(&self) -> bool {
        let is_empty = |level: &LevelQueue| level.heap.is_empty() && level.passed_over.is_empty();
        self.inputs.is_empty() && self.parked.is_empty() && self.levels.iter().all(is_empty)
    }

    pub fn push(&mut self, id: ColumnId, column: &ShellColumn) {
        if !id.is_meshing() && column.claim_rank.is_none() {
            return self.inputs.push(id);
        }
        let level = &mut self.levels[usize::from(id.pos.level.index())];
        match self.ranking.rank(id, column) {
            Some(rank) => level.heap.push(QueueEntry::new(rank, id)),
            None => level.passed_over.push(id),
        }
    }

    /// Takes the most urgent column, the coarser of two equals, if `has_room` accepts its class.
    pub fn pop(&mut self, has_room: impl Fn(Class) -> bool) -> Option<(Class, ColumnId)> {
        let levels = Level::MAX.and_finer().zip(&mut self.levels);
        let firsts = levels.filter_map(|(level, it)| Some((level, it.heap.peek_mut()?)));
        if let Some((level, first)) = firsts.min_by_key(|(level, it)| (it.0.rank, Reverse(*level)))
        {
            let class = if first.0.rank <= self.ranking.near() { Class::Near } else { Class::Far };
            return has_room(class).then(|| (class, PeekMut::pop(first).0.id(level)));
        }
        // A viewer that is outrunning its meshes has no use for what lies beyond them.
        let is_due = has_room(Class::Far) && self.levels.iter().all(|it| it.passed_over.is_empty());
        Some((Class::Far, self.inputs.pop_if(|_| is_due)?))
    }

    pub fn park(&mut self, id: ColumnId) {
        self.parked.push(id);
    }

    pub fn has_parked(&self, level: Level) -> bool {
        self.parked.iter().any(|id| id.pos.level == level)
    }

    pub fn unpark(&mut self, shells: &Shells) {
        for id in std::mem::take(&mut self.parked) {
            shells.get(id).into_iter().for_each(|column| self.push(id, column));
        }
    }

    /// Ranks anew the levels on which the course has changed, and drops the columns that have left
    /// range or want nothing more.
    pub fn rerank(&mut self, shells: &mut Shells) {
        let mut still_wants = |id| {
            let column = shells.get_mut(id)?;
            column.is_queued = !column.wanted.is_empty();
            column.is_queued.then(|| self.ranking.rank(id, column))
        };
        for (level, queue) in Level::MAX.and_finer().zip(&mut self.levels) {
            if queue.ranked_by.is_some_and(|old| old.is_like(&self.ranking, level)) {
                continue;
            }
            queue.ranked_by = Some(self.ranking);
            let mut entries = std::mem::take(&mut queue.heap).into_vec();
            self.scratch.extend(entries.drain(..).map(|entry| entry.0.id(level)));
            self.scratch.append(&mut queue.passed_over);
            for id in self.scratch.drain(..) {
                match still_wants(id) {
                    Some(Some(rank)) => entries.push(QueueEntry::new(rank, id)),
                    Some(None) => queue.passed_over.push(id),
                    None => {}
                }
            }
            queue.heap = entries.into();
        }
        if self.inputs.len() > self.inputs_limit {
            // A column that has left and come back is listed twice.
            let mut seen = FxHashSet::default();
            self.inputs.retain(|&id| shells.get(id).is_some() && seen.insert(id));
            self.inputs_limit = 3 * self.inputs.len();
        }
    }
}
