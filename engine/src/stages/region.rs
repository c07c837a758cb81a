//! Reads the generator. Writes its survey of 4×4 chunk columns, and the bounds of each.

use farvox_jobs::Handle;
use glam::Vec3Swizzles;

use super::{Launch, Submitted, SurveySlot, Surveyed};
use crate::model::{Area, Level, NODE_SIZE, NodePos, voxels::SIZE};

/// Chunk columns along the side of a region, as a power of two.
pub(crate) const REGION_SHIFT: u32 = 2;

pub(crate) fn submit(launch: Launch<'_>, slot: Handle<SurveySlot>, region: NodePos) -> Submitted {
    let min = region.min_voxel().xz() << REGION_SHIFT;
    let area = Area::new(Level::FULL, min, SIZE << REGION_SHIFT);
    let column = move |local| Area::new(Level::FULL, min + local * NODE_SIZE, SIZE);
    Surveyed::submit(launch, slot, (area, 1 << REGION_SHIFT), column)
}
