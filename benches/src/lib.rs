//! What the benchmarks share.

use block_mesh::{
    GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads,
    ndshape::ConstShape3u32,
};
use farvox::{BlockId, Volume};

/// Voxels along the edge of a padded node.
pub const PADDED: usize = 34;

/// The blocks of a padded volume, with y running fastest, then z.
pub fn dense(volume: &Volume) -> Vec<BlockId> {
    let at = |i: usize| volume.get(i / PADDED / PADDED, i % PADDED, i / PADDED % PADDED);
    (0..PADDED.pow(3)).map(at).collect()
}

/// A voxel as block-mesh takes it: one byte, whose top bit says that it can be seen through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Byte(u8);

impl Byte {
    /// # Panics
    /// The block's id is over 127.
    pub fn new(block: BlockId, see_through: bool) -> Self {
        let id = i8::try_from(block.index()).expect("the benchmarks use few blocks");
        Self(id as u8 | u8::from(see_through) << 7)
    }
}

impl Voxel for Byte {
    #[inline]
    fn get_visibility(&self) -> VoxelVisibility {
        match self.0 {
            0 => VoxelVisibility::Empty,
            1..128 => VoxelVisibility::Opaque,
            _ => VoxelVisibility::Translucent,
        }
    }
}

impl MergeVoxel for Byte {
    type MergeValue = Self;

    #[inline]
    fn merge_value(&self) -> Self {
        *self
    }
}

/// block-mesh's greedy mesher, with a buffer that it reuses.
pub struct BlockMesh(GreedyQuadsBuffer);

impl Default for BlockMesh {
    fn default() -> Self {
        Self(GreedyQuadsBuffer::new(PADDED.pow(3)))
    }
}

impl BlockMesh {
    /// Meshes a padded node.
    pub fn mesh(&mut self, voxels: &[Byte]) -> &block_mesh::QuadBuffer {
        let faces = &RIGHT_HANDED_Y_UP_CONFIG.faces;
        greedy_quads(voxels, &ConstShape3u32::<34, 34, 34>, [0; 3], [33; 3], faces, &mut self.0);
        &self.0.quads
    }
}

/// Stops glibc from handing memory back between runs, which slows the contenders that allocate most.
pub fn keep_the_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these calls only set thresholds of the allocator.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
    }
}
