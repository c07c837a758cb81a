//! The blocks of the coarse voxels that nothing sees, whose eight children are all solid or all liquid.

use glam::USizeVec3;

use super::{
    HALF,
    bits::even_bits,
    comparison::{OctantBits, children},
};
use crate::model::{
    simd::one_turn_at_a_time,
    voxels::{Canvas, Plane, VoxelsRef, planes::NONE},
};

/// Writes to `voxels` of the octant at `corner` the block that two of three of their children share, or
/// else that of the third. A lone block is thus outvoted.
#[inline(always)]
pub(super) fn write(
    child: VoxelsRef<'_>,
    voxels: &OctantBits,
    corner: USizeVec3,
    parent: &mut Canvas,
) {
    let mut planes = vec![NONE; child.planes.len()];
    for x in (0..HALF).filter(|&x| voxels[x] != [0; HALF]) {
        let mut unlike = [0; HALF];
        for plane in child.planes {
            one_turn_at_a_time();
            for z in 0..HALF {
                let [first, second, ..] = children(plane, x, z);
                unlike[z] |= first >> 1 ^ second;
            }
        }
        for (out, plane) in planes.iter_mut().zip(child.planes) {
            one_turn_at_a_time();
            let out = &mut out[corner.x + x][corner.z..][..HALF];
            for z in 0..HALF {
                let [first, .., third] = children(plane, x, z);
                out[z] =
                    even_bits((first >> 1) & !unlike[z] | (third >> 1) & unlike[z]) << corner.y;
            }
        }
    }
    let body = VoxelsRef { palette: child.palette, planes: &planes };
    parent.copy(body, &to_plane(voxels, corner), corner.x..corner.x + HALF);
}

#[inline(always)]
fn to_plane(bits: &OctantBits, corner: USizeVec3) -> Plane {
    let mut plane = NONE;
    for (row, bits) in plane[corner.x..].iter_mut().zip(bits) {
        row[corner.z..][..HALF].copy_from_slice(&bits.map(|word| word << corner.y));
    }
    plane
}
