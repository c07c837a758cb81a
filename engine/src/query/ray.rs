//! Walks a ray from block to block, and skips uniform chunks whole.

use glam::{DVec3, IVec3};

use super::{
    Hit,
    boxes::{chunk_of, clamp_near_world},
    direction_and_length, facing,
};
use crate::{
    model::{BlockId, NODE_SIZE},
    world::{NotLoaded, Reader},
};

/// Each distance is worked out afresh from a block's coordinate, so no error builds up, and
/// skipping a chunk ends where single steps would have.
struct Ray {
    origin: DVec3,
    direction: DVec3,
    step: IVec3,
}

impl Ray {
    /// The distance at which the ray leaves the layer `at` of `axis`.
    fn exit_distance(&self, axis: usize, at: i32) -> f64 {
        match self.step[axis] {
            0 => f64::INFINITY,
            step => {
                ((f64::from(at + step.max(0)) - self.origin[axis]) / self.direction[axis]).abs()
            }
        }
    }

    fn exits(&self, cell: IVec3) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.exit_distance(axis, cell[axis])))
    }

    /// The last block on the ray in the chunk of `cell`.
    fn skip_chunk(&self, mut cell: IVec3) -> IVec3 {
        let last = chunk_of(cell).min_block() + self.step.max(IVec3::ZERO) * (NODE_SIZE - 1);
        let exits = self.exits(last);
        let out = (exits.min_element(), exits.min_position());
        // Rounding can put this a block too far, so it starts one short.
        let near = (self.origin + self.direction * out.0).floor().as_ivec3() - self.step;
        for axis in 0..3 {
            if (near[axis] - cell[axis]) * self.step[axis] > 0 {
                cell[axis] = near[axis];
            }
            while (self.exit_distance(axis, cell[axis]), axis) < out {
                cell[axis] += self.step[axis];
            }
        }
        cell
    }
}

pub(super) fn cast(
    reader: &mut Reader<'_>,
    origin: DVec3,
    direction: DVec3,
    reach: f64,
    stops: impl Fn(BlockId) -> bool,
) -> Result<Option<Hit>, NotLoaded> {
    let Some((direction, _)) = direction_and_length(direction).filter(|_| origin.is_finite())
    else {
        return Ok(None);
    };
    let step =
        IVec3::from(direction.cmpgt(DVec3::ZERO)) - IVec3::from(direction.cmplt(DVec3::ZERO));
    let ray = Ray { origin: clamp_near_world(origin), direction, step };
    // From a border the ray starts in the block behind it, so that it enters the next by a face.
    let behind =
        DVec3::select(step.cmpgt(IVec3::ZERO), ray.origin.ceil() - 1.0, ray.origin.floor());
    let mut cell = behind.as_ivec3();
    let (mut exits, mut distance, mut face, mut chunk) = (ray.exits(cell), 0.0, None, None);
    while distance <= reach {
        if exits.min_element() > 0.0 {
            let here = chunk_of(cell);
            let entered = chunk.replace(here) != Some(here);
            if entered && reader.uniform(here).is_some_and(|block| !stops(block)) {
                cell = ray.skip_chunk(cell);
                exits = ray.exits(cell);
            } else {
                let block = reader.block(cell)?;
                if stops(block) {
                    return Ok(Some(Hit { block, position: cell, face, distance }));
                }
            }
        }
        let axis = exits.min_position();
        (distance, face) = (exits[axis], Some(facing(axis, step[axis] > 0)));
        cell[axis] += step[axis];
        exits[axis] = ray.exit_distance(axis, cell[axis]);
    }
    Ok(None)
}

pub(super) fn ground(
    reader: &mut Reader<'_>,
    from: IVec3,
    is_ground: impl Fn(BlockId) -> bool,
) -> Result<i32, NotLoaded> {
    let hit = cast(reader, from.as_dvec3() + 0.5, DVec3::NEG_Y, f64::INFINITY, is_ground)?;
    Ok(hit.expect("an endless ray ends at a block or at the edge of what is loaded").position.y + 1)
}
