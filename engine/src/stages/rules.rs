//! What the streamer asks of a stage.

use std::ops::Range;

use super::{Inputs, Product, Ranges, Stage, Task, Value};
use crate::model::{
    BlockId, Blocks, Bounds, ColumnPos, Error, Heights, Level, NODE_SIZE, NodePos, Span,
};

/// One stage. It works on *cells*, which are nodes unless [`cell_shift`](Self::cell_shift) says
/// otherwise. A stage that works in two dimensions has one cell in each column, at height 0.
///
/// Only [`run`](Self::run) is called in the stage's own jobs. The rest is called by the streamer,
/// and has to be quick.
pub(crate) trait Rules: Sync {
    /// The cells of `level` that are kept around the drawn viewer, if the stage works on that level.
    fn range(&self, ranges: Ranges, level: Level) -> Option<Span>;

    /// The nodes along the side of a cell, as a power of two.
    fn cell_shift(&self) -> u32 {
        0
    }

    /// The stages whose results it reads, on the same level.
    fn inputs(&self) -> &'static [Stage] {
        &[]
    }

    /// The cells of the stage `input` that `cells` read. One job reads at most [`Inputs::MOST`].
    fn input_cells(&self, _input: Stage, cells: Span) -> Span {
        cells
    }

    fn records(&self) -> Records {
        Records::Ignored
    }

    /// The parts of `cells`, a run of one column, that need no job unless a record touches them. It gives `None` to be
    /// asked again once an input has finished.
    fn blank(&self, _cells: CellStack, _upstream: &dyn Upstream, _: &Blocks) -> Option<Blank> {
        Some(Blank::default())
    }

    /// The result for one cell, if its inputs make it too simple for a job.
    fn shortcut(&self, _inputs: &Inputs, _: &Blocks) -> Option<Product> {
        None
    }

    /// The work of one job.
    fn run(&self, task: &Task<'_>) -> Result<Product, Error>;
}

/// Cells on top of each other.
#[derive(Clone)]
pub(crate) struct CellStack {
    pub column: ColumnPos,
    pub heights: Range<i32>,
}

/// What a stage does with saved records.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Records {
    Ignored,
    /// A node that has a record reads that, in place of its inputs.
    Replace,
    /// A node also reads its own record and those of the 26 nodes around it.
    Overlay,
}

/// What the input stages have so far.
pub(crate) trait Upstream {
    /// The result in one cell: `None` while its job is pending, and `Some(None)` if that failed.
    fn result(&self, stage: Stage, cell: NodePos) -> Option<Option<&Value>>;

    /// The parts of a column that have needed no job.
    fn blank(&self, stage: Stage, column: ColumnPos) -> Option<&Blank>;
}

/// The plain parts of a column. For a stage that meshes, `sky` has nothing to draw and `rock` is
/// buried.
#[derive(Clone, Default)]
pub(crate) struct Blank {
    pub sky: Heights,
    pub rock: Heights,
    /// What `rock` is made of.
    pub block: BlockId,
}

impl Blank {
    /// The nodes among `heights` that are plain by `bounds`. Those of rock need `margin` more voxels of it above.
    pub(super) fn within(bounds: Bounds, heights: Range<i32>, margin: i32) -> Self {
        let open = bounds.open();
        let sky_from = open.end.saturating_add(NODE_SIZE - 1).div_euclid(NODE_SIZE);
        let rock_until = open.start.min(open.end).saturating_sub(margin).div_euclid(NODE_SIZE);
        Self {
            sky: (sky_from.max(heights.start)..heights.end).into(),
            rock: (heights.start..rock_until.min(heights.end)).into(),
            block: bounds.rock(),
        }
    }

    /// The block that fills the node at height `y`, if that is plain.
    #[inline]
    pub fn uniform(&self, y: i32) -> Option<BlockId> {
        if self.sky.contains(y) {
            Some(BlockId::AIR)
        } else {
            self.rock.contains(y).then_some(self.block)
        }
    }

    pub fn heights(&self) -> Heights {
        &self.sky | &self.rock
    }

    #[must_use]
    pub fn only(&self, heights: &Heights) -> Self {
        Self { sky: &self.sky & heights, rock: &self.rock & heights, block: self.block }
    }

    /// `more` has the same rock as this, unless one of the two has none.
    pub fn add(&mut self, more: &Self) {
        self.sky = &self.sky | &more.sky;
        if !more.rock.is_empty() {
            (self.rock, self.block) = (&self.rock | &more.rock, more.block);
        }
    }

    pub fn remove(&mut self, heights: &Heights) {
        (self.sky, self.rock) = (&self.sky - heights, &self.rock - heights);
    }
}
