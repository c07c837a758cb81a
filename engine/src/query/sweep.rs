//! Moves a box a layer of blocks at a time, and searches only the layer that its front enters.

use glam::{DVec3, IVec3};

use super::{
    Hit,
    boxes::{clamp_near_world, find},
    direction_and_length, facing,
};
use crate::{
    model::BlockId,
    world::{NotLoaded, Reader},
};

/// A smaller overlap is a touch. Positions at the world's limit are rounded to 2⁻²².
const TOUCH_TOLERANCE: f64 = 1.0 / 65_536.0;

/// The lowest and the highest block that a box overlaps. They cross where it is flat on a border.
pub(super) fn overlapped(min: DVec3, max: DVec3) -> (IVec3, IVec3) {
    ((min + TOUCH_TOLERANCE).floor().as_ivec3(), ((max - TOUCH_TOLERANCE).ceil() - 1.0).as_ivec3())
}

pub(super) fn cast(
    reader: &mut Reader<'_>,
    [a, b]: [DVec3; 2],
    motion: DVec3,
    stops: impl Fn(BlockId) -> bool,
) -> Result<Option<Hit>, NotLoaded> {
    if !(a.is_finite() && b.is_finite() && motion.is_finite()) {
        return Ok(None);
    }
    let (min, max) = (clamp_near_world(a.min(b)), clamp_near_world(a.max(b)));
    let (direction, length) = direction_and_length(motion).unwrap_or_default();
    let (forward, still) = (direction.cmpgt(DVec3::ZERO), direction.cmpeq(DVec3::ZERO));
    let (low, high) = overlapped(min, max);
    let high = IVec3::select(still, high.max(low), high);
    if let Some((position, block)) = find(reader, low, high, &stops)? {
        return Ok(Some(Hit { block, position, face: None, distance: 0.0 }));
    }

    let mut front = IVec3::select(forward, high, low);
    loop {
        let gap = DVec3::select(forward, (front + 1).as_dvec3() - max, front.as_dvec3() - min);
        let arrivals = DVec3::select(still, DVec3::INFINITY, (gap / direction).max(DVec3::ZERO));
        let (axis, distance) = (arrivals.min_position(), arrivals.min_element());
        if distance >= length {
            return Ok(None);
        }
        front[axis] += if forward.test(axis) { 1 } else { -1 };
        let (low, high) = overlapped(min + direction * distance, max + direction * distance);
        let mut back = IVec3::select(forward, low.min(front), high.max(front));
        back[axis] = front[axis];
        if let Some((position, block)) = find(reader, back.min(front), back.max(front), &stops)? {
            let face = Some(facing(axis, forward.test(axis)));
            return Ok(Some(Hit { block, position, face, distance }));
        }
    }
}
