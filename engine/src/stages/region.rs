//! Reads the generator. Writes its survey of 4×4 chunk columns, and the bounds of each.

use farvox_jobs::Handle;
use glam::Vec3Swizzles;

use super::{Launch, Submitted, Surveyed};
use crate::{
    Area, Level, NODE_SIZE, NodePos,
    stream::{REGION_SHIFT, SurveySlot},
    voxels::SIZE,
};

pub(crate) fn submit(launch: Launch<'_>, slot: Handle<SurveySlot>, region: NodePos) -> Submitted {
    let min = region.min_voxel().xz() << REGION_SHIFT;
    let area = Area::new(Level::FULL, min, SIZE << REGION_SHIFT);
    let column = move |local| Area::new(Level::FULL, min + local * NODE_SIZE, SIZE);
    Surveyed::submit(launch, slot, (area, 1 << REGION_SHIFT), column)
}
