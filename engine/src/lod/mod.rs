//! Makes coarse voxels from the level below. `docs/levels.md` states the rule.
//!
//! The unit of work is an *octant*: the 16³ coarse voxels that lie over one child node.
//!
//! ```text
//! child ─► trust ─► window ─► shape ─► liquid ─► look ─► the parent's voxels and fractions
//!          which    the       which    which     which
//!          voxels   children  are      are       block
//!          change   around    solid    liquid    each is
//! ```

mod bits;
mod body;
mod child;
mod comparison;
mod liquid;
mod look;
mod octant;
mod plants;
mod rect;
mod shape;
mod trust;
mod window;

pub(crate) use child::{Child, Sources};
pub(crate) use octant::{Around, Downsample};
pub(crate) use plants::overlay_records;
pub(crate) use rect::Rect;

/// Coarse voxels along the edge of an octant.
pub(crate) const HALF: usize = 16;
/// How many columns to each side a coarse voxel depends on.
pub(crate) const RING: usize = 2;
