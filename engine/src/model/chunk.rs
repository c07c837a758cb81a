//! A chunk as a game sees it.

use std::sync::Arc;

use glam::UVec3;

use super::{
    BlockId, NODE_SIZE, NodePos, Place, Record,
    voxels::{Canvas, VoxelsRef, planes::places},
};

/// A snapshot of one chunk. It is cheap to clone, can go to any thread, and later edits leave it as
/// it is.
#[derive(Clone)]
pub struct Chunk {
    node: NodePos,
    record: Arc<Record>,
}

impl Chunk {
    pub(crate) fn new(node: NodePos, record: Arc<Record>) -> Self {
        Self { node, record }
    }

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

    /// The [bytes](crate::Edit::block_bytes) that are saved with the block at `local`, if any.
    ///
    /// # Panics
    /// A coordinate is 32 or more.
    pub fn block_bytes(&self, local: UVec3) -> &[u8] {
        assert!(local.max_element() < NODE_SIZE as u32, "{local} is outside a chunk");
        self.record.block_data.get(Place::in_chunk(local.as_ivec3()))
    }

    /// The blocks that are in the chunk, each once, in the order of their ids.
    pub fn palette(&self) -> Vec<BlockId> {
        let voxels = self.record.voxels.view();
        // A generated chunk's own palette can list blocks that were painted over.
        let listed = voxels.palette.iter().zip(Canvas::new(voxels).used());
        let mut palette = Vec::from_iter(listed.filter_map(|(&block, used)| used.then_some(block)));
        palette.sort_unstable();
        palette
    }

    /// Where `block` is, from the chunk's lowest corner, with y running fastest, then z. It compares
    /// 32 voxels at a time, and none if the chunk's palette lacks the block.
    pub fn find(&self, block: BlockId) -> impl Iterator<Item = UVec3> + use<> {
        let voxels = self.record.voxels.view();
        let found = voxels.palette.contains(&block).then(|| {
            let others = Canvas::difference(voxels, VoxelsRef::filled(&block));
            places(others.map(|row| row.map(|word| !word)))
        });
        found.into_iter().flatten().map(|at| UVec3::from(at.map(|n| n as u32)))
    }
}

impl std::fmt::Debug for Chunk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Chunk").field("node", &self.node).finish_non_exhaustive()
    }
}
