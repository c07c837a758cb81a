//! Searches boxes of blocks. A cast of unlimited length ends at the first chunk that is not loaded.

use glam::{DVec3, IVec3};

use super::terrain::Terrain;
use crate::{
    model::{BlockId, Level, NODE_SIZE, NodePos, WORLD_LIMIT},
    world::NotLoaded,
};

/// Nothing is loaded this far out, and coordinates near it cannot overflow.
const FAR: i32 = WORLD_LIMIT + WORLD_LIMIT / 2;

/// A block from `min` to `max`, both included, that `stops` and `is_met`.
pub(super) fn find(
    terrain: &mut Terrain<'_>,
    min: IVec3,
    max: IVec3,
    stops: &impl Fn(BlockId) -> bool,
    mut is_met: impl FnMut(&mut Terrain<'_>, IVec3, BlockId) -> bool,
) -> Result<Option<(IVec3, BlockId)>, NotLoaded> {
    for coords in cells(chunk_of(min).coords(), chunk_of(max).coords()) {
        let chunk = NodePos::new(Level::FULL, coords);
        if terrain.reader.uniform(chunk).is_some_and(|block| !stops(block)) {
            continue;
        }
        let corner = chunk.min_block();
        for position in cells(min.max(corner), max.min(corner + (NODE_SIZE - 1))) {
            let block = terrain.reader.block(position)?;
            if stops(block) && is_met(terrain, position, block) {
                return Ok(Some((position, block)));
            }
        }
    }
    Ok(None)
}

pub(super) fn chunk_of(position: IVec3) -> NodePos {
    NodePos::containing(Level::FULL, position)
}

/// `point`, clamped so that its block's coordinates fit `i32`.
pub(super) fn clamp_near_world(point: DVec3) -> DVec3 {
    point.clamp(DVec3::splat((-FAR).into()), DVec3::splat(FAR.into()))
}

/// Every position from `min` to `max`, both included.
pub(super) fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    let row = move |z| (min.x..=max.x).map(move |x| (x, z));
    let column = move |(x, z)| (min.y..=max.y).map(move |y| IVec3::new(x, y, z));
    (min.z..=max.z).flat_map(row).flat_map(column)
}
