//! Casts a ray at the voxels that are drawn, whatever their level.

use glam::{DVec3, IVec3};

use super::DrawnCut;
use crate::model::NodePos;

impl DrawnCut {
    /// The distance to the first opaque voxel. `direction` is a unit vector. The ray crosses an
    /// empty node in one stride, and ends where nothing is drawn.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<f64> {
        let (mut block, mut distance) = (origin.floor().as_ivec3(), 0.0);
        let mut node = self.node_at(block)?;
        while distance <= reach {
            if NodePos::containing(node.pos.level(), block) != node.pos {
                node = self.node_at(block)?;
            }
            if node.opaque_run(block) > 0 {
                return Some(distance);
            }
            let level = node.pos.level();
            let size = if node.is_empty() { level.node_size() } else { level.voxel_size() };
            let min = block & !(size - 1);
            let forward = direction.cmpgt(DVec3::ZERO);
            let exits = (IVec3::select(forward, min + size, min).as_dvec3() - origin) / direction;
            let exits = DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, exits);
            let axis = exits.min_position();
            distance = exits[axis].max(distance);
            // Rounding must take the ray neither out of another side, nor back.
            let next = (origin + direction * distance).floor().as_ivec3();
            let (low, high) =
                (IVec3::select(forward, block, min), IVec3::select(forward, min + size - 1, block));
            block = next.clamp(low, high);
            block[axis] = if forward.test(axis) { min[axis] + size } else { min[axis] - 1 };
        }
        None
    }
}
