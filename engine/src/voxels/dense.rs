//! Turns an array of block ids into bit planes.

use super::Volume;
use crate::{BlockId, Simd};

pub(super) fn load(volume: &mut Volume, _simd: Simd, blocks: &[BlockId]) {
    let size = volume.size();
    volume.fill(BlockId::AIR);
    for (i, &block) in blocks.iter().enumerate() {
        volume.paint_column(i / size / size, i / size % size, 1 << (i % size), block);
    }
}
