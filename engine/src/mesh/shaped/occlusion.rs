//! The occlusion of a shaped voxel's faces.
//!
//! A face on the voxel's side, or just within it, is shaded as a cube's is, by the eight voxels around the one
//! in front. A face deeper inside is shaded by the eight around the voxel itself.

use crate::{mesh::field::VoxelSet, model::Face};

/// The occluders in the 3×3 columns around one, with bit 0 in the padding.
#[derive(Clone, Copy)]
pub(super) struct Columns([u64; 9]);

impl Columns {
    #[inline(always)]
    pub fn around(occluders: &VoxelSet, x: isize, z: isize) -> Self {
        let mut columns = [0; 9];
        for n in 0..9 {
            columns[n] = occluders.column(x + n as isize / 3 - 1, z + n as isize % 3 - 1);
        }
        Self(columns)
    }

    #[inline(always)]
    pub fn at(&self, y: u32) -> Occluders {
        Occluders((0..9).fold(0, |bits, n| bits | ((self.0[n] >> y) as u32 & 7) << (3 * n)))
    }
}

/// The occluders among the 27 voxels around one: bit 9x + 3z + y, each from 0 to 2.
#[derive(Clone, Copy)]
pub(super) struct Occluders(u32);

const STRIDES: [usize; 3] = [9, 1, 3];

/// From the 3×3 voxels of a layer, as bit 3v + u, to the corners as a quad stores them.
static CORNERS: [u8; 512] = {
    let (mut table, mut index) = ([0; 512], 0);
    while index < 4 * 512 {
        let (layer, corner) = (index / 4, index % 4);
        let (u, v) = (corner % 2 * 2, corner / 2 * 2);
        let (one, other) = (layer >> (3 + u) & 1, layer >> (3 * v + 1) & 1);
        // With both sides occluded the corner is fully dark, whatever is on the diagonal.
        let between = (layer >> (3 * v + u) & 1) | (one & other);
        table[layer] |= ((one + other + between) << (2 * corner)) as u8;
        index += 1;
    }
    table
};

impl Occluders {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn outer(self, face: Face) -> u8 {
        self.corners(face, 2 * usize::from(face.is_positive()))
    }

    #[inline(always)]
    pub fn inner(self, face: Face) -> u8 {
        self.corners(face, 1)
    }

    #[inline(always)]
    fn corners(self, face: Face, layer: usize) -> u8 {
        let (u, v) = (STRIDES[face.plane_axes()[0]], STRIDES[face.plane_axes()[1]]);
        let bits = (self.0 >> (layer * STRIDES[face.axis()])) as usize;
        CORNERS[(0..9).fold(0, |layer, n| layer | (bits >> (n % 3 * u + n / 3 * v) & 1) << n)]
    }
}
