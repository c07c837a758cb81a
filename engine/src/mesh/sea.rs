//! Moves the surface of a sea in a coarse node to its true height.

use crate::{
    mesh::Quad,
    model::{Blocks, Face, NodePos},
};

/// Moves the tops of the liquid `quads` that lie less than a voxel from their block's sea level to
/// that level. Returns an upper bound, in voxels, on the height of the quads that it moved.
pub(super) fn snap_to_sea_level(quads: &mut [Quad], node: NodePos, blocks: &Blocks) -> u8 {
    let (size, base) = (i64::from(node.level().voxel_size()), i64::from(node.min_voxel().y));
    let mut highest = 0;
    for quad in quads.iter_mut().filter(|quad| quad.face() != Face::NegY && !quad.is_divider()) {
        let Some(sea) = blocks.get(quad.block()).and_then(|block| block.sea_level()) else {
            continue;
        };
        let top = quad.corners()[3].y as u8;
        let rise = i64::from(sea) - (base + i64::from(top)) * size;
        if (1..size).contains(&rise.abs()) {
            *quad = quad.shifted((rise * 256 + size / 2).div_euclid(size) as i32);
            highest = highest.max(top + u8::from(rise > 0));
        }
    }
    highest
}
