//! The faces between two different blocks of one class that can be seen through.

use glam::IVec3;

use super::{
    cells::Cells,
    field::{Set, heights},
};
use crate::model::{BlockId, BlockKind, Blocks, Face, NODE_SIZE};

/// The blocks of a node and of its padding.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    /// The block at a position in the padded node.
    pub block_at: &'a dyn Fn(IVec3) -> BlockId,
    pub blocks: &'a Blocks,
}

/// Whether two blocks of one class have a divider between them. Liquids of the same colours are
/// one body, such as still and flowing water.
#[inline]
pub(super) fn are_divided(a: BlockId, b: BlockId, blocks: &Blocks) -> bool {
    let colours = |id| blocks.get(id).map(|block| Face::ALL.map(|face| block.colour(face)));
    match blocks.kind(a) {
        BlockKind::Translucent => a != b,
        BlockKind::Liquid => a != b && colours(a) != colours(b),
        _ => false,
    }
}

/// Writes to `out` those of `voxels` that are divided from another of them in front of `face`. It
/// leaves the padding of `out` alone.
pub(super) fn find(face: Face, cells: &Cells, voxels: &Set, setting: Setting<'_>, out: &mut Set) {
    let (normal, changes) = (face.normal(), &cells.changes[face.axis()]);
    for (x, z) in (0..NODE_SIZE).flat_map(|x| (0..NODE_SIZE).map(move |z| (x, z))) {
        let (own, ahead) = ((x as isize, z as isize), IVec3::new(x, 0, z) + normal);
        let (ahead_x, ahead_z) = (ahead.x as isize, ahead.z as isize);
        let front = match face {
            Face::NegY => voxels.below.row::<1>(own.0, own.1)[0],
            Face::PosY => voxels.above.row::<1>(own.0, own.1)[0],
            _ => voxels.column(ahead_x, ahead_z),
        };
        // A change is noted at the lower of its two voxels, and only within the node.
        let noted = changes.row::<1>(own.0.min(ahead_x), own.1.min(ahead_z))[0];
        let (differs, border) = match face {
            Face::NegY => (noted << 1, 1),
            Face::PosY => (noted, 1 << 31),
            _ => (noted, if (0..NODE_SIZE).contains(&ahead[face.axis()]) { 0 } else { !0 }),
        };
        let pairs = voxels.column(own.0, own.1) & front;
        let mut found = 0;
        for y in heights(pairs & (differs | border)) {
            let voxel = IVec3::new(x, y as i32, z);
            let [own, other] = [voxel, voxel + normal].map(setting.block_at);
            found |= u32::from(are_divided(own, other, setting.blocks)) << y;
        }
        *out.below.row_mut(own.0, own.1) = [found << 1];
        *out.above.row_mut(own.0, own.1) = [found >> 1];
    }
}
