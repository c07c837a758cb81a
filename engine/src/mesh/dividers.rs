//! The faces between two different blocks of one class that can be seen through.

use glam::{IVec3, UVec3};

use super::{
    cells::Cells,
    field::{Set, heights},
};
use crate::{BlockId, Face, NODE_SIZE};

/// The block at a position in the node's padding.
pub(super) type Padding<'a> = &'a dyn Fn(IVec3) -> BlockId;

/// Writes to `out` those of `voxels` that have another of them, of a different block, in front of
/// `face`. It leaves the padding of `out` alone.
pub(super) fn find(face: Face, cells: &Cells, voxels: &Set, padding: Padding<'_>, out: &mut Set) {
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
        let mut found = pairs & differs & !border;
        for y in heights(pairs & border) {
            let voxel = UVec3::new(x as u32, y, z as u32);
            found |=
                u32::from(cells.block(voxel.into()) != padding(voxel.as_ivec3() + normal)) << y;
        }
        *out.below.row_mut(own.0, own.1) = [found << 1];
        *out.above.row_mut(own.0, own.1) = [found >> 1];
    }
}
