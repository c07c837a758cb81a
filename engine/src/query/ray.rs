//! Walks a ray from block to block, and skips uniform chunks whole.

use glam::{DVec3, IVec3};

use super::{
    Hit,
    boxes::{chunk_of, clamp_near_world},
    direction_and_length, facing,
    terrain::{Parts, Terrain, corners},
};
use crate::{
    model::{BlockId, Face, NODE_SIZE, ShapeBox},
    world::NotLoaded,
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

    /// Where the ray enters a box, and by which face. There is none if it starts inside.
    fn meet(&self, [low, high]: [DVec3; 2]) -> Option<(f64, Option<Face>)> {
        let (mut enters, mut face, mut leaves) = (0.0, None, f64::INFINITY);
        for axis in 0..3 {
            let (origin, speed) = (self.origin[axis], self.direction[axis]);
            if self.step[axis] != 0 {
                let [a, b] = [low, high].map(|corner| (corner[axis] - origin) / speed);
                if a.min(b) >= enters {
                    (enters, face) = (a.min(b).abs(), Some(facing(axis, speed > 0.0)));
                }
                leaves = leaves.min(a.max(b));
            } else if !(low[axis]..high[axis]).contains(&origin) {
                return None;
            }
        }
        (enters <= leaves && leaves > 0.0).then_some((enters, face))
    }

    /// The first of the `parts` of the block at `cell` that the ray meets.
    fn meet_parts(&self, cell: IVec3, block: BlockId, parts: &[ShapeBox]) -> Option<Hit> {
        let met = parts.iter().filter_map(|part| {
            let part = corners(cell, part);
            Some(self.hit(cell, block, part, self.meet(part)?))
        });
        let order = |a: &Hit, b: &Hit| {
            a.distance.total_cmp(&b.distance).then(a.face.is_some().cmp(&b.face.is_some()))
        };
        met.min_by(order)
    }

    fn hit(
        &self,
        cell: IVec3,
        block: BlockId,
        part: [DVec3; 2],
        (distance, face): (f64, Option<Face>),
    ) -> Hit {
        Hit::on(part, self.origin + self.direction * distance, block, cell, face, distance)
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

pub(super) fn cast<'a>(
    terrain: &mut Terrain<'a>,
    origin: DVec3,
    direction: DVec3,
    reach: f64,
    stops: impl Fn(BlockId) -> bool,
    parts: impl Fn(&mut Terrain<'a>, IVec3, BlockId) -> Parts<'a>,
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
            if entered && terrain.reader.uniform(here).is_some_and(|block| !stops(block)) {
                cell = ray.skip_chunk(cell);
                exits = ray.exits(cell);
            } else {
                let block = terrain.reader.block(cell)?;
                if stops(block) {
                    let Some(parts) = parts(terrain, cell, block) else {
                        let cube = corners(cell, &ShapeBox::CUBE);
                        return Ok(Some(ray.hit(cell, block, cube, (distance, face))));
                    };
                    if let Some(hit) = ray.meet_parts(cell, block, &parts) {
                        return Ok((hit.distance <= reach).then_some(hit));
                    }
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
    terrain: &mut Terrain<'_>,
    from: IVec3,
    is_ground: impl Fn(BlockId) -> bool,
) -> Result<i32, NotLoaded> {
    let (origin, as_cubes) = (from.as_dvec3() + 0.5, |_: &mut _, _, _| None);
    let hit = cast(terrain, origin, DVec3::NEG_Y, f64::INFINITY, is_ground, as_cubes)?;
    Ok(hit.expect("an endless ray ends at a block or at the edge of what is loaded").position.y + 1)
}
