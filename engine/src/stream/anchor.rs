//! How the anchor follows the viewer.

use glam::{DVec3, IVec3};

use crate::model::{Level, NODE_SIZE, NodePos};

/// Blocks that the viewer must be outside the anchor's chunk before the anchor follows.
const HYSTERESIS: f64 = 8.0;

/// The chunk that holds `point`.
pub(crate) fn chunk_at(point: DVec3) -> NodePos {
    NodePos::containing(Level::FULL, point.floor().as_ivec3())
}

/// Chunks between the anchor and the viewer, along the axis that has most.
pub(crate) fn lag(anchor: NodePos, viewer: DVec3) -> u32 {
    anchor.coords().chebyshev_distance(chunk_at(viewer).coords())
}

/// Whether to jump: most of what a walk would load on the way would be out of range when it ends.
pub(crate) fn is_far(anchor: NodePos, viewer: DVec3, radius: i32) -> bool {
    lag(anchor, viewer) > (radius as u32 / 2).max(2)
}

/// Where the anchor goes next: nowhere, one chunk along any of the axes, or right to the viewer.
pub(crate) fn follow(anchor: NodePos, viewer: DVec3, radius: i32) -> NodePos {
    if is_far(anchor, viewer, radius) {
        return chunk_at(viewer);
    }
    let local = viewer - anchor.min_block().as_dvec3();
    let ahead = local.cmpge(DVec3::splat(f64::from(NODE_SIZE) + HYSTERESIS));
    let behind = local.cmplt(DVec3::splat(-HYSTERESIS));
    anchor.offset(IVec3::from(ahead) - IVec3::from(behind))
}
