//! Corner occlusion, and where it forbids merging.
//!
//! A face's occlusion comes from the 3×3 voxels in front of it. Two faces merge only if those nine
//! are the same for both, so the corners of a quad have the occlusion of any one of its faces.

use super::field::{Column, Field, Set, X, Z, level};
use crate::Face;

#[derive(Default)]
pub(super) struct Shade {
    /// The voxels that occlude, all 34 heights in one word.
    columns: Field<u64>,
    /// Where the occluders are not all alike from one voxel back to two ahead, along each axis.
    pub varies_x: Set,
    pub varies_y: Field,
    pub varies_z: Set,
}

impl Shade {
    #[inline(always)]
    pub fn read(&mut self, occluders: &Set) {
        let (below, above) = (occluders.below.whole(0), occluders.above.whole(0));
        self.columns.set_whole(|i| u64::from(below[i]) | u64::from(above[i]) << 2);
        self.varies_y.set_whole(|i| {
            let here = level(below[i], above[i]);
            (below[i] ^ here) | (here ^ above[i]) | (here ^ above[i]) >> 1
        });
        varies(&mut self.varies_x.below, &occluders.below, X);
        varies(&mut self.varies_x.above, &occluders.above, X);
        varies(&mut self.varies_z.below, &occluders.below, Z);
        varies(&mut self.varies_z.above, &occluders.above, Z);
    }

    /// The occlusion of one face, as a [`Quad`](crate::Quad) stores it.
    #[inline(always)]
    pub fn corners(&self, face: Face, column: Column, y: u32) -> u8 {
        let sign = if face.is_positive() { 1 } else { -1 };
        let upright = |front: isize, step: isize| {
            let three = |offset| (self.columns.near(column, offset) >> y & 7) as usize;
            three(front - step) | three(front) << 3 | three(front + step) << 6
        };
        match face.axis() {
            0 => U_FIRST[upright(sign * X, Z)],
            2 => V_FIRST[upright(sign * Z, X)],
            _ => {
                let shift = y + 2 * u32::from(face.is_positive());
                let one = |offset| (self.columns.near(column, offset) >> shift & 1) as usize;
                let three = |x| one(x - Z) | one(x) << 1 | one(x + Z) << 2;
                U_FIRST[three(-X) | one(-Z) << 3 | one(Z) << 5 | three(X) << 6]
            }
        }
    }
}

#[inline(always)]
fn varies(out: &mut Field, field: &Field, step: isize) {
    let (back, here) = (field.whole(-step), field.whole(0));
    let (next, after) = (field.whole(step), field.whole(2 * step));
    out.set_whole(|i| (back[i] ^ here[i]) | (next[i] ^ here[i]) | (after[i] ^ here[i]));
}

/// The four corners for each 3×3 pattern of occluders in which `u` runs fastest.
const U_FIRST: [u8; 512] = corner_table(1, 3);
/// The same for patterns in which `v` runs fastest.
const V_FIRST: [u8; 512] = corner_table(3, 1);

const fn corner_table(u_step: usize, v_step: usize) -> [u8; 512] {
    let mut table = [0; 512];
    let mut entry = 0;
    while entry < 512 * 4 {
        let (pattern, corner) = (entry / 4, entry % 4);
        let (u, v) = (corner % 2 * 2 * u_step, corner / 2 * 2 * v_step);
        let sides = (pattern >> (u + v_step) & 1) + (pattern >> (u_step + v) & 1);
        let shut = if sides == 2 { 3 } else { sides + (pattern >> (u + v) & 1) };
        table[pattern] |= (shut << (2 * corner)) as u8;
        entry += 1;
    }
    table
}
