//! The faces between two voxels of one class whose [materials](super::classes) differ.

use super::{
    field::{IN_NODE, INNER, VoxelSet, middle},
    merge::front,
};
use crate::model::Face;

/// Writes to `out` those of `voxels` that have one of another material in front of `face`, and says
/// whether there are any. `materials` has a set for each bit of a voxel's material.
#[inline(always)]
pub(super) fn find(
    face: Face,
    voxels: &VoxelSet,
    materials: &[VoxelSet],
    out: &mut VoxelSet,
) -> bool {
    let (below, above) = (out.below.inner_mut(), out.above.inner_mut());
    let differs = &mut *below;
    differs.fill(0);
    for bit in materials {
        for_each_pair(face, bit, |i, own, ahead| differs[i] |= own ^ ahead);
    }
    let mut any = 0;
    for_each_pair(face, voxels, |i, own, ahead| {
        let found = below[i] & own & ahead & IN_NODE[i];
        (below[i], above[i]) = (found << 1, found >> 1);
        any |= found;
    });
    any != 0
}

/// Visits each inner column with its index, its voxels, and the voxels in front of their `face`.
#[inline(always)]
fn for_each_pair(face: Face, set: &VoxelSet, mut visit: impl FnMut(usize, u32, u32)) {
    let (below, above) = (set.below.inner(0), set.above.inner(0));
    if face.axis() == 1 {
        let ahead = if face.is_positive() { above } else { below };
        for i in 0..INNER {
            visit(i, middle(below[i], above[i]), ahead[i]);
        }
    } else {
        let (ahead_below, ahead_above) =
            (set.below.inner(front(face)), set.above.inner(front(face)));
        for i in 0..INNER {
            visit(i, middle(below[i], above[i]), middle(ahead_below[i], ahead_above[i]));
        }
    }
}
