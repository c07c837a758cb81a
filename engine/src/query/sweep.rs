//! Moves a box a layer of blocks at a time, and searches only the layer that its front enters.
//!
//! A cube is met as its layer is entered. A shape may be met later or never, so the nearest meeting so far
//! is kept until the box has come that far.

use glam::{DVec3, IVec3};

use super::{
    Hit,
    boxes::{clamp_near_world, find},
    direction_and_length, facing,
    terrain::{Terrain, corners},
};
use crate::{
    model::{BlockId, Face, ShapeBox},
    world::NotLoaded,
};

/// A smaller overlap is a touch. Positions at the world's limit are rounded to 2⁻²².
pub(super) const TOUCH_TOLERANCE: f64 = 1.0 / 65_536.0;

/// A hit, with the corners of the box that was met.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub hit: Hit,
    pub part: [DVec3; 2],
    pub is_cube: bool,
}

/// The lowest and the highest block that a box overlaps. They cross where it is flat on a border.
pub(super) fn overlapped(min: DVec3, max: DVec3) -> (IVec3, IVec3) {
    ((min + TOUCH_TOLERANCE).floor().as_ivec3(), ((max - TOUCH_TOLERANCE).ceil() - 1.0).as_ivec3())
}

struct Sweep {
    min: DVec3,
    max: DVec3,
    direction: DVec3,
    length: f64,
    /// The first meeting with a shape.
    nearest: Option<Contact>,
}

/// The face that is met, unless the box starts inside, and how far the box has moved by then.
type Meeting = (Option<Face>, f64);

impl Sweep {
    /// When the box meets `part`, by the same rules of touching that [`overlapped`] has for cubes.
    fn meet(&self, [low, high]: [DVec3; 2]) -> Option<Meeting> {
        let (min, max) = (self.min + TOUCH_TOLERANCE, self.max - TOUCH_TOLERANCE);
        let (mut face, mut enters, mut leaves) = (None, 0.0, f64::INFINITY);
        for axis in 0..3 {
            let speed = self.direction[axis];
            let (is_before, is_past) = (max[axis] <= low[axis], min[axis] >= high[axis]);
            let (is_outside, gap, exit) = if speed > 0.0 {
                (is_before, low[axis] - self.max[axis], high[axis] - min[axis])
            } else if speed < 0.0 {
                (is_past, high[axis] - self.min[axis], low[axis] - max[axis])
            } else if is_past || (is_before && min[axis] < low[axis]) {
                return None;
            } else {
                continue;
            };
            let arrival = (gap / speed).max(0.0);
            if is_outside && arrival >= enters {
                (face, enters) = (Some(facing(axis, speed > 0.0)), arrival);
            }
            leaves = leaves.min(exit / speed);
        }
        (enters < leaves && (face.is_none() || enters < self.length)).then_some((face, enters))
    }

    fn contact(&self, found: (IVec3, BlockId), part: Option<&ShapeBox>, met: Meeting) -> Contact {
        let ((position, block), (face, distance)) = (found, met);
        let (is_cube, part) = (part.is_none(), corners(position, part.unwrap_or(&ShapeBox::CUBE)));
        let moved = self.direction * distance;
        let middle = (self.min + moved).max(part[0]).midpoint((self.max + moved).min(part[1]));
        Contact { hit: Hit::on(part, middle, block, position, face, distance), part, is_cube }
    }

    /// The first cube from `low` to `high`. It notes the shapes there, and those just below, which may
    /// reach up.
    fn search(
        &mut self,
        terrain: &mut Terrain<'_>,
        (low, high): (IVec3, IVec3),
        stops: &impl Fn(BlockId) -> bool,
    ) -> Result<Option<(IVec3, BlockId)>, NotLoaded> {
        let mut is_cube = |terrain: &mut Terrain<'_>, position, block| {
            let Some(parts) = terrain.colliding(position, block) else { return true };
            for part in parts.iter() {
                let Some(met) = self.meet(corners(position, part)) else { continue };
                let is_nearer = |Contact { hit, .. }: Contact| {
                    (met.1, met.0.is_some()) < (hit.distance, hit.face.is_some())
                };
                if self.nearest.is_none_or(is_nearer) {
                    self.nearest = Some(self.contact((position, block), Some(part), met));
                }
            }
            false
        };
        let cube = find(terrain, low, high, stops, &mut is_cube)?;
        if cube.is_none() && terrain.blocks.has_shapes() {
            let [low, high] = [low, high].map(|corner| corner.with_y(low.y - 1));
            // The box does not enter this layer, so it need not be loaded.
            _ = find(terrain, low, high, stops, |terrain, position, block| {
                is_cube(terrain, position, block);
                false
            });
        }
        Ok(cube)
    }
}

pub(super) fn cast(
    terrain: &mut Terrain<'_>,
    [a, b]: [DVec3; 2],
    motion: DVec3,
    stops: impl Fn(BlockId) -> bool,
) -> Result<Option<Contact>, NotLoaded> {
    if !(a.is_finite() && b.is_finite() && motion.is_finite()) {
        return Ok(None);
    }
    let (min, max) = (clamp_near_world(a.min(b)), clamp_near_world(a.max(b)));
    let (direction, length) = direction_and_length(motion).unwrap_or_default();
    let mut sweep = Sweep { min, max, direction, length, nearest: None };
    let (forward, still) = (direction.cmpgt(DVec3::ZERO), direction.cmpeq(DVec3::ZERO));
    let (low, high) = overlapped(min, max);
    let high = IVec3::select(still, high.max(low), high);
    if let Some(cube) = sweep.search(terrain, (low, high), &stops)? {
        return Ok(Some(sweep.contact(cube, None, (None, 0.0))));
    }

    let mut front = IVec3::select(forward, high, low);
    loop {
        let gap = DVec3::select(forward, (front + 1).as_dvec3() - max, front.as_dvec3() - min);
        let arrivals = DVec3::select(still, DVec3::INFINITY, (gap / direction).max(DVec3::ZERO));
        let (axis, distance) = (arrivals.min_position(), arrivals.min_element());
        if distance >= sweep.nearest.map_or(length, |nearest| nearest.hit.distance) {
            return Ok(sweep.nearest);
        }
        front[axis] += if forward.test(axis) { 1 } else { -1 };
        let (low, high) = overlapped(min + direction * distance, max + direction * distance);
        let mut back = IVec3::select(forward, low.min(front), high.max(front));
        back[axis] = front[axis];
        if let Some(cube) = sweep.search(terrain, (back.min(front), back.max(front)), &stops)? {
            let face = Some(facing(axis, forward.test(axis)));
            return Ok(Some(sweep.contact(cube, None, (face, distance))));
        }
    }
}
