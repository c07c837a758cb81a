//! The voxels and data of one node.

use std::sync::Arc;

use super::{Fractions, Glow, voxels::Voxels};

/// A node of any level that differs from the generated one, or a chunk with a user's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub voxels: Arc<Voxels>,
    /// A chunk has none.
    pub fractions: Fractions,
    /// In the order of their places. A chunk has none.
    pub glows: Box<[Glow]>,
    pub data: Box<[u8]>,
}

impl Record {
    /// The most bytes that a user can keep with one chunk.
    pub const MAX_DATA: usize = 16 << 20;
    /// The memory that a record takes besides its palette, planes and data.
    pub const OVERHEAD: usize = size_of::<Self>() + size_of::<Voxels>();

    pub fn chunk(voxels: Arc<Voxels>, data: Box<[u8]>) -> Self {
        Self { voxels, fractions: Fractions::default(), glows: Box::default(), data }
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&*self.fractions) + size_of_val(&*self.glows);
        Self::OVERHEAD + self.voxels.bytes() + lists + self.data.len()
    }
}
