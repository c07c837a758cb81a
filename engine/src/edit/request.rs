//! What a user asks to have written.

use std::{fmt, sync::Arc};

use glam::IVec3;

use super::{
    Patch,
    piece::{Piece, Shape},
};
use crate::model::{BlockData, BlockId, NodePos, Record};

/// A change to a world, which is applied and saved as a whole or not at all.
///
/// Corners are part of their box, and may come in any order. Nothing is checked until the edit is
/// given to [`Editor::edit`](crate::Editor::edit) or a world. Edits join into one with
/// [`then`](Self::then), `extend` or `collect`; the default one changes nothing.
///
/// ```
/// use farvox::{BlockId, Edit, glam::ivec3};
///
/// let stone = BlockId::new(1);
/// let hut = Edit::fill(ivec3(0, 0, 0), ivec3(6, 4, 6), stone)
///     .then(Edit::fill(ivec3(1, 0, 1), ivec3(5, 3, 5), BlockId::AIR))
///     .undoable();
/// ```
#[derive(Clone, Default)]
#[must_use = "an edit does nothing until it is given to a world or an editor"]
pub struct Edit {
    pub(super) pieces: Vec<Piece>,
    pub(super) undoable: bool,
}

impl Edit {
    /// The most chunks that one edit may reach: a cube some 1,600 blocks wide. A sphere counts as
    /// the box around it.
    pub const MAX_CHUNKS: usize = 1 << 17;
    /// The most bytes of [`chunk_bytes`](Self::chunk_bytes) for one chunk: 16 MiB.
    pub const MAX_CHUNK_BYTES: usize = Record::MAX_DATA;
    /// The most bytes of [`block_bytes`](Self::block_bytes) for all the blocks of one chunk: 8 MiB.
    pub const MAX_BLOCK_BYTES: usize = BlockData::MAX_LENGTH;

    /// Sets one block.
    pub fn set(position: IVec3, block: BlockId) -> Self {
        Self::fill(position, position, block)
    }

    /// Fills the box between two corners.
    pub fn fill(corner: IVec3, opposite: IVec3, block: BlockId) -> Self {
        Self::of(corner, opposite, Shape::Fill(block))
    }

    /// Fills the blocks whose positions are at most `radius` from `centre`. A radius of 0 sets one
    /// block; one that is negative or not a number is refused.
    pub fn sphere(centre: IVec3, radius: impl Into<f64>, block: BlockId) -> Self {
        let radius = radius.into();
        let reach = IVec3::splat(radius as i32);
        let shape = Shape::Sphere { radius, block };
        Self::of(centre.saturating_sub(reach), centre.saturating_add(reach), shape)
    }

    /// Pastes `patch` with its lowest corner at `corner`.
    pub fn paste(corner: IVec3, patch: Patch) -> Self {
        Self::of(corner, corner.saturating_add_unsigned(patch.size() - 1), Shape::Paste(patch))
    }

    /// Replaces each block of a box with what `function` makes of its position and itself.
    ///
    /// The function must be pure: it may be called more than once for a block, on any thread, and
    /// must not read the world. If it panics, or gives a block that is not in the table, the edit
    /// fails and changes nothing.
    pub fn map(
        corner: IVec3,
        opposite: IVec3,
        function: impl Fn(IVec3, BlockId) -> BlockId + Send + Sync + 'static,
    ) -> Self {
        Self::of(corner, opposite, Shape::Map(Arc::new(function)))
    }

    /// Replaces the bytes that are saved with `chunk`, a node of level 0. A chunk starts with none.
    pub fn chunk_bytes(chunk: NodePos, bytes: impl Into<Vec<u8>>) -> Self {
        let corner = chunk.coords().saturating_mul(IVec3::splat(crate::model::NODE_SIZE));
        Self::of(corner, corner, Shape::Data(chunk.level(), bytes.into().into()))
    }

    /// Replaces the bytes that are saved with the block at `position`; empty ones remove them.
    ///
    /// They go when the block is replaced by one of another name, and stay when only its state
    /// changes. So to place a chest, [`set`](Self::set) it and [`then`](Self::then) give it bytes.
    /// The edit fails if the chunk's blocks would have over [`MAX_BLOCK_BYTES`](Self::MAX_BLOCK_BYTES).
    pub fn block_bytes(position: IVec3, bytes: impl Into<Vec<u8>>) -> Self {
        Self::of(position, position, Shape::BlockData(bytes.into().into()))
    }

    /// Stores the chunks that the box touches even while they are as generated, so that a
    /// [`Migration`](crate::Migration) leaves them as they are. It changes no block and causes no
    /// event, and for chunks that are kept already it writes nothing.
    pub fn keep(corner: IVec3, opposite: IVec3) -> Self {
        Self::of(corner, opposite, Shape::Keep)
    }

    /// One edit that does this and then `next`. It is undoable if either is.
    pub fn then(mut self, next: Self) -> Self {
        self.extend([next]);
        self
    }

    /// Makes the edit remember what it changes, for [`Receipt::undo`](crate::Receipt::undo). Two
    /// versions of each chunk that it changes stay in memory while its receipt or its undo does.
    pub fn undoable(self) -> Self {
        Self { undoable: true, ..self }
    }

    pub(super) fn of(corner: IVec3, opposite: IVec3, shape: Shape) -> Self {
        let piece = Piece { min: corner.min(opposite), max: corner.max(opposite), shape };
        Self { pieces: vec![piece], undoable: false }
    }
}

impl Extend<Self> for Edit {
    fn extend<I: IntoIterator<Item = Self>>(&mut self, edits: I) {
        for edit in edits {
            self.pieces.extend(edit.pieces);
            self.undoable |= edit.undoable;
        }
    }
}

impl FromIterator<Self> for Edit {
    fn from_iter<I: IntoIterator<Item = Self>>(edits: I) -> Self {
        let mut joined = Self::default();
        joined.extend(edits);
        joined
    }
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut edit = f.debug_struct("Edit");
        edit.field("pieces", &self.pieces.len()).field("undoable", &self.undoable).finish()
    }
}
