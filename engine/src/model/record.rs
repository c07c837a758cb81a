//! The voxels and data of one node.

use std::sync::Arc;

use super::{BlockData, Fractions, Glow, voxels::Voxels};

/// A node of any level that differs from the generated one, or a chunk that is kept or has a
/// user's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub voxels: Arc<Voxels>,
    /// A chunk has none.
    pub fractions: Fractions,
    /// In the order of their places. A chunk has none.
    pub glows: Box<[Glow]>,
    pub data: Box<[u8]>,
    pub block_data: BlockData,
    /// The chunk keeps its record even while it is as generated.
    pub is_kept: bool,
    /// It is as generated, and stored only because it is kept. The levels above do not see it.
    pub is_unedited: bool,
}

impl Record {
    /// The most bytes that a user can keep with one chunk.
    pub const MAX_DATA: usize = 16 << 20;
    /// The memory that a record takes besides its palette, planes and data.
    pub const OVERHEAD: usize = size_of::<Self>() + size_of::<Voxels>();

    pub fn chunk(voxels: Arc<Voxels>, data: Box<[u8]>) -> Self {
        let (fractions, glows, block_data) = Default::default();
        Self { voxels, fractions, glows, data, block_data, is_kept: false, is_unedited: false }
    }

    /// Whether a user has bytes with the chunk or with one of its blocks.
    pub fn has_data(&self) -> bool {
        !(self.data.is_empty() && self.block_data.is_empty())
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&*self.fractions) + size_of_val(&*self.glows);
        Self::OVERHEAD + self.voxels.bytes() + lists + self.data.len() + self.block_data.bytes()
    }
}
