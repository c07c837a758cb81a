//! The blocks of the coarse voxels that nothing sees, whose eight children are all solid or all liquid.

use glam::USizeVec3;

use super::{
    HALF, Rect,
    bits::even_bits,
    comparison::{OctantBits, children},
};
use crate::model::{
    simd::one_turn_at_a_time,
    voxels::{Canvas, Plane, VoxelsRef, planes::NONE},
};

/// Writes to `voxels` of the octant at `corner` the block that two of three of their children share, or
/// else that of the third. A lone block is thus outvoted. There must be such voxels.
#[inline(always)]
pub(super) fn write(
    child: VoxelsRef<'_>,
    voxels: &OctantBits,
    corner: USizeVec3,
    parent: &mut Canvas,
) {
    if let Some(block) = child.uniform() {
        let rows = |x: usize| {
            let mut row = [0; HALF];
            for z in 0..HALF {
                row[z] = even_bits(voxels[x][z]) << corner.y;
            }
            row
        };
        return parent.paint_square([corner.x, corner.z], rows, block);
    }
    let mut planes = vec![NONE; child.planes.len()];
    let [xs, _] = Rect::around(voxels).ranges();
    for x in xs.clone() {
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
    parent.copy(body, &to_plane(voxels, corner), corner.x + xs.start..corner.x + xs.end);
}

#[inline(always)]
fn to_plane(bits: &OctantBits, corner: USizeVec3) -> Plane {
    let mut plane = NONE;
    for (row, bits) in plane[corner.x..].iter_mut().zip(bits) {
        one_turn_at_a_time();
        let row = &mut row[corner.z..][..HALF];
        for z in 0..HALF {
            row[z] = even_bits(bits[z]) << corner.y;
        }
    }
    plane
}
