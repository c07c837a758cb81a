//! Where corner occlusion forbids merging.
//!
//! A face's occlusion comes from the 3×3 voxels in front of it. Two faces merge only if those nine
//! are the same for both, so the corners of a quad have the occlusion of any one of its faces.

use super::field::{Field, VoxelSet, WHOLE, X, Z, middle};

/// The voxels that occlude, and the fields that are derived from them.
#[derive(Clone, Copy)]
pub(super) struct Shade<'a> {
    pub set: &'a VoxelSet,
    pub fields: &'a ShadeFields,
}

impl<'a> Shade<'a> {
    /// The field whose bit `y` is the occluder at `y + rise`; `rise` is −1, 0 or 1.
    #[inline(always)]
    pub fn occluders(self, rise: i32) -> &'a Field {
        [&self.set.below, &self.fields.middle, &self.set.above][(rise + 1) as usize]
    }
}

#[derive(Default)]
pub(super) struct ShadeFields {
    /// Bit `y` is the occluder at `y`.
    middle: Field,
    /// Where the occluders are not all alike from one voxel back to two ahead, along each axis.
    pub varies_x: VoxelSet,
    pub varies_y: Field,
    pub varies_z: VoxelSet,
}

impl ShadeFields {
    #[inline(always)]
    pub fn read(&mut self, occluders: &VoxelSet) {
        let (below, above) = (occluders.below.whole(0), occluders.above.whole(0));
        let (here, varies_y) = (self.middle.whole_mut(), self.varies_y.whole_mut());
        for i in 0..WHOLE {
            here[i] = middle(below[i], above[i]);
            varies_y[i] = (below[i] ^ here[i]) | (here[i] ^ above[i]) | (here[i] ^ above[i]) >> 1;
        }
        varies(&mut self.varies_x.below, &occluders.below, X);
        varies(&mut self.varies_z.below, &occluders.below, Z);
        varies(&mut self.varies_x.above, &occluders.above, X);
        varies(&mut self.varies_z.above, &occluders.above, Z);
    }
}

#[inline(always)]
fn varies(out: &mut Field, field: &Field, step: isize) {
    let (out, back, here) = (out.whole_mut(), field.whole(-step), field.whole(0));
    let (next, after) = (field.whole(step), field.whole(2 * step));
    for i in 0..WHOLE {
        out[i] = (back[i] ^ here[i]) | (next[i] ^ here[i]) | (after[i] ^ here[i]);
    }
}
