//! The places in range, for every stage, and how far each has come.
//!
//! A column holds its shells as sets of heights. Only a shell that has needed a job, or that holds an
//! edit, has an entry of its own.

use std::ops::Range;

use farvox_jobs::{Handle, SlotMap};
use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{PendingId, queue::Rank};
use crate::{
    model::{ColumnPos, EditId, Heights, Level, NodePos},
    stages::{Blank, Data, Slot, Stage, Upstream, Value},
};

const SPARE_COLUMNS: usize = 256;

/// One column of one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ColumnId {
    pub stage: Stage,
    pub pos: ColumnPos,
}

/// One shell: its stage, and its cell in that stage's grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub stage: Stage,
    pub cell: NodePos,
}

impl ColumnId {
    /// Whether its results go to the cut.
    pub fn is_meshing(self) -> bool {
        self.stage == Stage::meshing(self.pos.level)
    }

    /// Whether its results go to the lights, when light is on.
    pub fn has_light(self) -> bool {
        matches!(self.stage, Stage::Light | Stage::LodMesh)
    }

    pub fn target(self, y: i32) -> Target {
        Target { stage: self.stage, cell: self.pos.node(y) }
    }
}

impl Target {
    pub fn mesh_of(node: NodePos) -> Self {
        Self { stage: Stage::meshing(node.level()), cell: node }
    }

    pub fn chunk(node: NodePos) -> Self {
        Self { stage: Stage::ChunkData, cell: node }
    }

    pub(super) fn column(self) -> ColumnId {
        ColumnId { stage: self.stage, pos: ColumnPos::of(self.cell) }
    }

    pub fn y(self) -> i32 {
        self.cell.coords().y
    }

    /// The node that the shell is for; for a survey, the first that it covers at height 0.
    pub fn node(self) -> NodePos {
        NodePos::new(self.cell.level(), self.cell.coords() << self.stage.rules().cell_shift())
    }
}

pub(super) enum Shell {
    Pending(PendingId, Handle<Slot>),
    /// A node's content goes to the cut, so a shell that meshes keeps no entry once it is done.
    Done {
        data: Data,
        slot: Option<Handle<Slot>>,
        /// Every edit up to this one is in the data, and so is every commit that has been taken in.
        version: EditId,
    },
    /// Its job panicked or met damage, or the job of one of its inputs did.
    Failed,
}

#[derive(Default)]
pub(super) struct ShellColumn {
    /// The heights that the drawn viewer wants, those of each other centre, and all of them together.
    pub drawn: Range<i32>,
    pub claims: Vec<Range<i32>>,
    pub range: Heights,
    /// How urgent the column is for those other centres.
    pub claim_rank: Option<Rank>,
    /// The shells that have yet to be given a job, or to be found to need none.
    pub wanted: Heights,
    /// Whether the column is in the queue, or will be put back there.
    pub is_queued: bool,
    /// Columns to put back in the queue when a job of this one ends.
    pub waiters: SmallVec<[ColumnId; 1]>,
    /// Empty for a stage that meshes.
    pub blank: Blank,
    pub shells: Vec<(i32, Shell)>,
    /// For chunk data: whether it has changed since the frame thread's copy was made.
    pub is_changed: bool,
}

impl ShellColumn {
    #[inline]
    pub fn shell(&self, y: i32) -> Option<&Shell> {
        self.shells.iter().find(|shell| shell.0 == y).map(|(_, shell)| shell)
    }

    /// The heights whose data can be read.
    pub fn loaded(&self) -> Heights {
        let done = self.shells.iter().filter(|(_, shell)| matches!(shell, Shell::Done { .. }));
        &self.blank.heights() | &done.map(|shell| shell.0).collect()
    }
}

#[derive(Default)]
pub(super) struct Shells {
    columns: [[FxHashMap<IVec2, Box<ShellColumn>>; Level::COUNT]; Stage::WITH_LIGHT.len()],
    /// Columns that have left range, kept for their memory.
    #[expect(clippy::vec_box, reason = "the boxes go back into the maps")]
    spare: Vec<Box<ShellColumn>>,
    pub slots: SlotMap<Slot>,
    /// The memory of the data that the shells hold.
    pub bytes: usize,
}

impl Shells {
    #[inline]
    fn grid(&self, stage: Stage, level: Level) -> &FxHashMap<IVec2, Box<ShellColumn>> {
        &self.columns[stage as usize][usize::from(level.index())]
    }

    #[inline]
    fn grid_mut(&mut self, id: ColumnId) -> &mut FxHashMap<IVec2, Box<ShellColumn>> {
        &mut self.columns[id.stage as usize][usize::from(id.pos.level.index())]
    }

    #[inline]
    pub fn get(&self, id: ColumnId) -> Option<&ShellColumn> {
        self.grid(id.stage, id.pos.level).get(&id.pos.at).map(|column| &**column)
    }

    #[inline]
    pub fn get_mut(&mut self, id: ColumnId) -> Option<&mut ShellColumn> {
        self.grid_mut(id).get_mut(&id.pos.at).map(|column| &mut **column)
    }

    pub fn get_or_insert(&mut self, id: ColumnId) -> &mut ShellColumn {
        let grid = &mut self.columns[id.stage as usize][usize::from(id.pos.level.index())];
        grid.entry(id.pos.at).or_insert_with(|| self.spare.pop().unwrap_or_default())
    }

    /// Drops a column that has no shells left.
    pub fn remove(&mut self, id: ColumnId) {
        let grid = self.grid_mut(id);
        let column = grid.remove(&id.pos.at);
        if grid.len() < grid.capacity() / 8 {
            grid.shrink_to(grid.len() * 2);
        }
        if let Some(mut column) = column.filter(|_| self.spare.len() < SPARE_COLUMNS) {
            (column.is_queued, column.is_changed) = (false, false);
            self.spare.push(column);
        }
    }

    pub fn columns(
        &self,
        stage: Stage,
        level: Level,
    ) -> impl Iterator<Item = (ColumnPos, &ShellColumn)> {
        self.grid(stage, level)
            .iter()
            .map(move |(&at, column)| (ColumnPos { level, at }, &**column))
    }

    pub fn shell(&self, target: Target) -> Option<&Shell> {
        self.get(target.column())?.shell(target.y())
    }

    pub fn contains(&self, target: Target) -> bool {
        self.get(target.column()).is_some_and(|column| column.range.contains(target.y()))
    }

    pub fn is_wanted(&self, target: Target) -> bool {
        self.get(target.column()).is_some_and(|column| column.wanted.contains(target.y()))
    }

    /// Whether `job` is the one that its shell is waiting for.
    pub fn awaits(&self, target: Target, job: PendingId) -> bool {
        matches!(self.shell(target), Some(Shell::Pending(own, _)) if *own == job)
    }

    /// Forgets what the shells at `heights` hold. That removes their slots, which rejects every job
    /// that still names one. Returns false if the column held nothing at all.
    pub fn clear(&mut self, id: ColumnId, heights: &Heights) -> bool {
        let grid = &mut self.columns[id.stage as usize][usize::from(id.pos.level.index())];
        let Some(column) = grid.get_mut(&id.pos.at) else { return false };
        column.wanted = &column.wanted - heights;
        if column.shells.is_empty() && column.blank.heights().is_empty() {
            return false;
        }
        column.blank.remove(heights);
        for (_, shell) in column.shells.extract_if(.., |(y, _)| heights.contains(*y)) {
            match shell {
                Shell::Pending(_, slot) => _ = self.slots.remove(slot),
                Shell::Done { data, slot, .. } => {
                    self.bytes -= data.bytes;
                    // First, so that a survey's last owner is its slot, which a sweep frees.
                    drop(data);
                    slot.into_iter().for_each(|slot| _ = self.slots.remove(slot));
                }
                Shell::Failed => {}
            }
        }
        true
    }

    pub fn in_range(&self, stage: Stage) -> Vec<NodePos> {
        let columns = Level::MAX.and_finer().flat_map(|level| self.columns(stage, level));
        let mut nodes = Vec::new();
        for (pos, column) in columns {
            nodes.extend(column.range.iter().map(|y| ColumnId { stage, pos }.target(y).node()));
        }
        nodes
    }
}

impl Upstream for Shells {
    fn result(&self, stage: Stage, cell: NodePos) -> Option<Option<&Value>> {
        match self.shell(Target { stage, cell })? {
            Shell::Pending(..) => None,
            Shell::Done { data, .. } => Some(Some(&data.value)),
            Shell::Failed => Some(None),
        }
    }

    fn blank(&self, stage: Stage, pos: ColumnPos) -> Option<&Blank> {
        self.get(ColumnId { stage, pos }).map(|column| &column.blank)
    }
}
