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
mod classes;
mod comparison;
mod cover;
mod glow;
mod leftovers;
mod liquid;
mod look;
mod octant;
mod plants;
mod rect;
mod shape;
mod trust;
mod window;
mod workspace;

pub(crate) use child::{Child, Sources};
pub(crate) use glow::{add_glows, merge_glows};
pub(crate) use leftovers::margin;
pub(crate) use octant::{Around, Downsample};
pub(crate) use plants::overlay_records;
pub(crate) use rect::Rect;
pub(crate) use workspace::Workspace;

/// Coarse voxels along the edge of an octant.
pub(crate) const HALF: usize = 16;
/// How many columns to each side the shape and the look of a coarse voxel depend on.
const RING: usize = 2;
