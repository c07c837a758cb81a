//! A chunk as a game sees it.

use std::sync::Arc;

use glam::UVec3;

use crate::model::{BlockId, NODE_SIZE, NodePos, Record};

/// A snapshot of one chunk. It is cheap to clone, can go to any thread, and later edits leave it as
/// it is.
#[derive(Clone)]
pub struct Chunk {
    pub(super) node: NodePos,
    pub(super) record: Arc<Record>,
}

impl Chunk {
    /// Where the chunk is.
    pub fn node(&self) -> NodePos {
        self.node
    }

    /// The block at `local` from the chunk's lowest corner.
    ///
    /// # Panics
    /// A coordinate is 32 or more.
    pub fn block(&self, local: UVec3) -> BlockId {
        assert!(local.max_element() < NODE_SIZE as u32, "{local} is outside a chunk");
        self.record.voxels.get(local.x as usize, local.y as usize, local.z as usize)
    }

    /// The chunk's only block, if it has just one.
    pub fn uniform(&self) -> Option<BlockId> {
        self.record.voxels.uniform()
    }

    /// The bytes that were saved with the chunk by [`Edit::chunk_bytes`](crate::Edit::chunk_bytes).
    pub fn bytes(&self) -> &[u8] {
        &self.record.data
    }
}

impl std::fmt::Debug for Chunk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Chunk").field("node", &self.node).finish_non_exhaustive()
    }
}
