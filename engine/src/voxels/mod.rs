//! Containers of voxels.

#[cfg(target_arch = "x86_64")]
mod dense;
mod packed;
mod volume;

pub(crate) use packed::{Plane, Voxels, VoxelsRef};
pub use volume::{Mask, Volume};

/// Voxels along the edge of a node.
pub(crate) const SIZE: usize = crate::NODE_SIZE as usize;
/// Voxels along the edge of a node and its padding.
pub(crate) const PADDED: usize = SIZE + 2;
