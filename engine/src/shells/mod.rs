//! The places in range of the viewers, for all five stages, and what is known of each.

mod chunks;
mod grid;
mod loaded;
mod look;
mod range;
mod residents;

pub(crate) use chunks::Chunks;
pub(crate) use grid::{Berth, Grid, Seat};
pub(crate) use loaded::Loaded;
pub(crate) use look::{Look, Place};
pub(crate) use range::{Ranges, Span};
use residents::Residents;

use farvox_jobs::Handle;
use glam::IVec3;

use crate::{
    model::{BlockId, Level, NodePos},
    stages::{ChunkSlot, NodeSlot, REGION_SHIFT, Slots, SurveySlot},
};

/// Names a flight until it lands, so a shell that holds the id is the one that it was started for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FlightId(pub u16);

/// How far a shell's job has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Work {
    #[default]
    Wanted,
    Queued(FlightId),
    Done,
    /// Its job panicked, or the job of one of its inputs did.
    Failed,
}

/// A place in range. It has a slot only once it has needed a job.
pub(crate) struct Shell<T, X = ()> {
    pub work: Work,
    pub slot: Option<Handle<T>>,
    /// What the frame thread knows of the result.
    pub known: X,
}

impl<T, X: Copy> Copy for Shell<T, X> {}

impl<T, X: Copy> Clone for Shell<T, X> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, X: Default> Default for Shell<T, X> {
    fn default() -> Self {
        Self { work: Work::Wanted, slot: None, known: X::default() }
    }
}

pub(crate) type SurveyShell = Shell<SurveySlot>;
pub(crate) type ChunkShell = Shell<ChunkSlot, Facts>;
pub(crate) type NodeShell = Shell<NodeSlot, Look>;

/// What the frame thread knows of a loaded chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    /// Its block, if it has only one.
    pub uniform: Option<BlockId>,
    /// Its voxels are in a record, and it has no slot.
    pub edited: bool,
}

/// A grid for each level.
pub(crate) struct Levels<S>(Vec<Grid<S>>);

impl<S: Copy + Default> Levels<S> {
    fn new(top: Level, span: impl Fn(Level) -> Span) -> Self {
        Self(top.and_finer().map(|level| Grid::new(span(level).size())).collect())
    }

    #[inline]
    pub fn get(&self, node: NodePos) -> Option<&S> {
        self.0.get(usize::from(node.level().index()))?.get(node.coords())
    }

    #[inline]
    pub fn get_mut(&mut self, node: NodePos) -> Option<&mut S> {
        self.0.get_mut(usize::from(node.level().index()))?.get_mut(node.coords())
    }

    pub fn shells(&self) -> impl Iterator<Item = &S> {
        self.0.iter().flat_map(|grid| grid.iter().map(|(_, shell)| shell))
    }

    pub fn has_open(&self) -> bool {
        self.0.iter().any(Grid::has_open)
    }
}

impl<S> std::ops::Index<Level> for Levels<S> {
    type Output = Grid<S>;

    #[inline]
    fn index(&self, level: Level) -> &Grid<S> {
        &self.0[usize::from(level.index())]
    }
}

impl<S> std::ops::IndexMut<Level> for Levels<S> {
    #[inline]
    fn index_mut(&mut self, level: Level) -> &mut Grid<S> {
        &mut self.0[usize::from(level.index())]
    }
}

pub(crate) struct Shells {
    /// Regions on level 0, in their own coordinates; heightmaps above.
    pub surveys: Levels<SurveyShell>,
    pub chunks: Chunks,
    pub nodes: Levels<NodeShell>,
    pub slots: Slots,
}

impl Shells {
    pub fn new(ranges: Ranges) -> Self {
        let slots = Slots::default();
        Self {
            surveys: Levels::new(ranges.top, |level| ranges.surveys(level)),
            chunks: Chunks::new(ranges.chunks().size(), &slots),
            nodes: Levels::new(ranges.top, |level| ranges.nodes(level)),
            slots,
        }
    }

    /// Drops every shell of the drawn viewer, and makes room for those of `ranges`.
    pub fn resize(&mut self, ranges: Ranges) {
        let Self { surveys, chunks, nodes, slots } = self;
        let old = std::mem::replace(surveys, Levels::new(ranges.top, |n| ranges.surveys(n)));
        old.shells().filter_map(|shell| shell.slot).for_each(|slot| _ = slots.surveys.remove(slot));
        let old = std::mem::replace(nodes, Levels::new(ranges.top, |n| ranges.nodes(n)));
        old.shells().filter_map(|shell| shell.slot).for_each(|slot| _ = slots.nodes.remove(slot));
        let mut seats = Vec::new();
        chunks.grid.aim(Span::default(), &mut seats);
        seats.into_iter().for_each(|seat| chunks.move_column(seat));
        chunks.grid = Grid::new(ranges.chunks().size());
    }

    pub fn has_open(&self) -> bool {
        self.nodes.has_open() || self.chunks.has_open() || self.surveys.has_open()
    }
}

/// The cell of the survey that covers `node`.
#[inline]
pub(crate) fn survey_of(node: NodePos) -> NodePos {
    let shift = if node.level() == Level::FULL { REGION_SHIFT } else { 0 };
    NodePos::new(node.level(), (node.coords() >> shift) * IVec3::new(1, 0, 1))
}
