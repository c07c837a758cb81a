//! A thing to set on the ground, with all its levels and turns.

use std::{collections::BTreeMap, fmt, sync::Arc};

use farvox::{
    BlockId, BlockKind, Blocks, Error, Level, Patch, Turn,
    glam::{IVec2, IVec3, UVec3, Vec3Swizzles, ivec3},
};

use super::{points, stamp::Stamp};

pub(super) const TURNS: [Turn; 4] = [Turn::NONE, Turn::RIGHT, Turn::HALF, Turn::LEFT];
/// The coarsest level on which lamps glow.
const LAST_LIT: u32 = 8;

/// A tree, a house or a stretch of road, for a [`Scatter`](crate::Scatter). Clones share their voxels.
///
/// Its levels are derived once, by the rule for edits. Make its [`Patch`] from a function, or with the
/// `patch_for` of a `VoxScene` or a `Schematic`.
#[derive(Clone)]
pub struct Structure(pub(super) Arc<Shapes>);

pub(super) struct Shapes {
    /// By level, then by turn. At level 0 they count from the anchor, and above from the patch's corner.
    stamps: Vec<[Option<Stamp>; 4]>,
    anchor: IVec3,
    pub foundation: Option<BlockId>,
    pub is_draped: bool,
    /// The farthest that a column is from the anchor along x or z, in blocks.
    pub reach: i32,
    pub from_above: FromAbove,
}

/// What is left of a structure that is smaller than a voxel.
#[derive(Clone, Copy, Default)]
pub(super) struct FromAbove {
    /// The columns that it covers.
    pub columns: u32,
    /// Their commonest top block.
    pub block: BlockId,
    /// Their mean height above the ground, in blocks.
    pub height: i32,
}

/// Says how a [`Structure`] meets the ground.
#[derive(Clone, Debug)]
#[must_use]
pub struct StructureBuilder {
    patch: Patch,
    anchor: UVec3,
    foundation: Option<BlockId>,
    is_draped: bool,
}

impl Structure {
    /// The most blocks along each side.
    pub const MAX_SIZE: u32 = 512;

    /// Starts a structure of the cells of `patch`. A cell that is `None` leaves the land as it is.
    pub fn builder(patch: Patch) -> StructureBuilder {
        let anchor = (patch.size() / 2).with_y(0);
        StructureBuilder { patch, anchor, foundation: None, is_draped: false }
    }
}

impl StructureBuilder {
    /// Sets the cell that lies just above the ground, and that it turns around. The layers below are buried.
    /// The default is the middle of the lowest layer.
    pub fn anchor(self, anchor: UVec3) -> Self {
        Self { anchor, ..self }
    }

    /// Fills the gap between its lowest layer and sloping ground with `block`.
    pub fn foundation(self, block: BlockId) -> Self {
        Self { foundation: Some(block), ..self }
    }

    /// Sets each column on its own ground, as suits a path or a field. Its air then removes only plants.
    pub fn draped(self) -> Self {
        Self { is_draped: true, ..self }
    }

    /// Derives the levels and the turns.
    ///
    /// # Errors
    /// - [`Error::OutOfRange`]: a side is over [`Structure::MAX_SIZE`], or the anchor is outside the patch.
    /// - [`Error::UnknownBlock`] or [`Error::UnknownState`]: `blocks` lacks a block, or a state that one turns into.
    pub fn build(self, blocks: &Blocks) -> Result<Structure, Error> {
        let Self { patch, anchor, foundation, is_draped } = self;
        let size = patch.size();
        Error::unless_within("a structure's side", size.max_element(), 1, Structure::MAX_SIZE)?;
        for axis in 0..3 {
            Error::unless_within("a structure's anchor", anchor[axis], 0, size[axis] - 1)?;
        }
        foundation.map(|block| blocks.turned(block, Turn::NONE)).transpose()?;
        let anchor = anchor.as_ivec3();
        let columns = points(IVec2::ZERO, size.xz().as_ivec2() - 1);
        let cells = columns.flat_map(|it| (0..size.y as i32).map(move |y| ivec3(it.x, y, it.y)));
        let cells: Vec<_> =
            cells.filter_map(|at| Some((at - anchor, patch.get(at.as_uvec3())?))).collect();

        let mut full = [const { None }; 4];
        for (stamp, turn) in full.iter_mut().zip(TURNS) {
            let turned =
                cells.iter().map(|&(at, id)| Ok((turn.vector(at), blocks.turned(id, turn)?)));
            *stamp = Stamp::new(turned.collect::<Result<_, Error>>()?, Box::default());
        }
        let shines = |id| blocks.get(id).is_some_and(|block| block.emission() != [0; 3]);
        let last = size.max_element().ilog2() + 1;
        let last = if cells.iter().any(|it| shines(it.1)) { last.max(LAST_LIT) } else { last };
        let last = Level::new(last as u8).unwrap_or(Level::MAX);
        let coarse = patch.levels(blocks, anchor.y as u16, last)?.into_iter().map(|level| {
            TURNS.map(|turn| {
                let voxels = level.voxels().iter().map(|&(at, id)| (turn.vector(at), id));
                let lamps = level.lamps().iter().map(|&(at, light)| (turn.vector(at), light));
                Stamp::new(voxels.collect(), lamps.collect())
            })
        });
        Ok(Structure(Arc::new(Shapes {
            stamps: [full].into_iter().chain(coarse).collect(),
            reach: anchor.max(size.as_ivec3() - 1 - anchor).xz().max_element(),
            from_above: FromAbove::new(&cells, blocks),
            anchor,
            foundation,
            is_draped,
        })))
    }
}

impl FromAbove {
    /// `cells` go up one column after the other.
    fn new(cells: &[(IVec3, BlockId)], blocks: &Blocks) -> Self {
        let is_seen = |id| {
            blocks
                .get(id)
                .is_some_and(|it| !matches!(it.kind(), BlockKind::Empty | BlockKind::Plant))
        };
        let (mut counts, mut columns, mut heights) = (BTreeMap::new(), 0, 0);
        for column in cells.chunk_by(|a, b| a.0.xz() == b.0.xz()) {
            if let Some((at, id)) = column.iter().rfind(|(at, id)| at.y >= -1 && is_seen(*id)) {
                *counts.entry(id.index()).or_insert(0) += 1;
                (columns, heights) = (columns + 1, heights + at.y + 1);
            }
        }
        let Some((&block, _)) = counts.iter().max_by_key(|it| it.1) else { return Self::default() };
        Self { columns, block: BlockId::new(block), height: heights / columns as i32 }
    }
}

impl Shapes {
    /// `turn` is an index into [`TURNS`].
    pub fn stamp(&self, level: Level, turn: usize) -> Option<&Stamp> {
        self.stamps.get(usize::from(level.index()))?[turn].as_ref()
    }

    /// The voxel column of the stamp's 0, when the anchor is at the block column `at`.
    pub fn origin(&self, level: Level, turn: usize, at: IVec2) -> IVec2 {
        if level == Level::FULL {
            return at;
        }
        (at + TURNS[turn].vector(level.voxel_size() / 2 - self.anchor).xz()) >> level.index()
    }
}

impl fmt::Debug for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Structure").field("anchor", &self.0.anchor).finish_non_exhaustive()
    }
}
