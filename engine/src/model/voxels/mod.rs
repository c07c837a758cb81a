//! Containers of voxels.

mod canvas;
#[cfg(target_arch = "x86_64")]
mod dense;
mod mapping;
mod overlay;
mod packed;
pub(crate) mod planes;
mod table;
mod volume;

pub(crate) use canvas::Canvas;
pub(crate) use mapping::Mapping;
pub(crate) use packed::{Voxels, VoxelsRef};
pub(crate) use planes::Plane;
pub(crate) use table::{AlignedRow, Table};
pub use volume::{Mask, Volume};

use super::BlockId;

/// Voxels along the edge of a node.
pub(crate) const SIZE: usize = crate::model::NODE_SIZE as usize;
/// Voxels along the edge of a node and its padding.
pub(crate) const PADDED: usize = SIZE + 2;

/// A chunk and the 26 around it, indexed by x, z and y, each from the lower side to the upper.
pub(crate) type Neighbourhood<'a> = [[[VoxelsRef<'a>; 3]; 3]; 3];

/// The block at x, y and z of a box that begins `margin` blocks before the middle chunk on each axis.
#[inline(always)]
pub(crate) fn block_in(chunks: &Neighbourhood<'_>, margin: usize, at: [usize; 3]) -> BlockId {
    let (x, y, z) = (at[0] + SIZE - margin, at[1] + SIZE - margin, at[2] + SIZE - margin);
    chunks[x / SIZE][z / SIZE][y / SIZE].get(x % SIZE, y % SIZE, z % SIZE)
}
