//! How far down the sky shines undimmed.

use crate::model::{
    Blocks, Face, NODE_SIZE, Simd,
    voxels::{Mapping, SIZE, VoxelsRef},
};

/// For each column of blocks in a column of chunks, by x and z: the lowest y at which the sky's light is 15.
pub(crate) struct SkyHeights(pub(super) [[i32; SIZE]; SIZE]);

impl SkyHeights {
    /// With nothing in the way.
    pub const OPEN: Self = Self([[i32::MIN; SIZE]; SIZE]);

    /// Takes in the chunk at the height `y`, in chunks. They may come in any order.
    pub fn cover(&mut self, y: i32, voxels: VoxelsRef<'_>, blocks: &Blocks) {
        // One bit says that a block is out of the sky itself, and the other that it keeps the sky from those below.
        let values = Vec::from_iter(voxels.palette.iter().map(|&id| {
            let block = blocks.generated(id);
            let closed = block.closed_sides();
            u32::from(block.opacity() > 0 || closed.contains(Face::PosY))
                | u32::from(closed.contains(Face::NegY)) << 1
        }));
        if values.iter().all(|&value| value == 0) {
            return;
        }
        let (simd, mut mapping) = (Simd::detect(), Mapping::new(&values, 2));
        simd.run(
            #[inline(always)]
            || {
                for (x, heights) in self.0.iter_mut().enumerate() {
                    let rows = mapping.row(simd, voxels.planes, x);
                    for z in 0..SIZE {
                        let shaded = u64::from(rows[0].0[z]) << 1 | u64::from(rows[1].0[z]);
                        if let Some(top) = shaded.checked_ilog2() {
                            heights[z] = heights[z].max(y * NODE_SIZE + top as i32);
                        }
                    }
                }
            },
        );
    }

    /// Whether every column is covered in the chunk at the height `y` or above it.
    pub fn is_covered_above(&self, y: i32) -> bool {
        self.0.as_flattened().iter().all(|&height| height >= y * NODE_SIZE)
    }
}
