//! A rectangle of voxel faces, in eight bytes.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;

use crate::{BlockId, Face};

/// A rectangle of faces of one block, ready for a vertex shader to read as two 32-bit words.
///
/// | Word | Bits | Field |
/// |---|---|---|
/// | 0 | 0–4, 5–9, 10–14 | x, y and z of its lowest [voxel](Self::voxel) |
/// | 0 | 15–19, 20–24 | its [size](Self::size) along `u` and `v`, less one |
/// | 0 | 25–27 | [`Face::index`] |
/// | 1 | 0–15 | [`BlockId::index`] |
/// | 1 | 16–23 | [occlusion](Self::occlusion), two bits for each corner |
///
/// The other bits are reserved: mask them off. `u` and `v` are the face's [`Face::plane_axes`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Quad([u32; 2]);

impl Quad {
    /// `occlusion` holds the four corners as in the table above.
    #[inline(always)]
    pub(crate) fn new(
        [x, y, z]: [u32; 3],
        [u, v]: [u32; 2],
        face: Face,
        block: BlockId,
        occlusion: u8,
    ) -> Self {
        Self([
            x | y << 5 | z << 10 | (u - 1) << 15 | (v - 1) << 20 | (face as u32) << 25,
            u32::from(block.index()) | u32::from(occlusion) << 16,
        ])
    }

    /// The lowest of the voxels whose faces the quad covers, within its node.
    pub fn voxel(self) -> UVec3 {
        (UVec3::splat(self.0[0]) >> UVec3::new(0, 5, 10)) & 31
    }

    /// Its extent in voxels along `u` and `v`.
    pub fn size(self) -> [u32; 2] {
        [15, 20].map(|shift| (self.0[0] >> shift & 31) + 1)
    }

    /// The way that it faces.
    pub fn face(self) -> Face {
        Face::ALL[(self.0[0] >> 25 & 7) as usize]
    }

    /// The block that it shows.
    pub fn block(self) -> BlockId {
        BlockId::new(self.0[1] as u16)
    }

    /// How shut in each of the [`corners`](Self::corners) is, from 0 (open) to 3.
    pub fn occlusion(self) -> [u8; 4] {
        [16, 18, 20, 22].map(|shift| (self.0[1] >> shift & 3) as u8)
    }

    /// The corners in voxels within the node: the lowest, then along `u`, along `v`, and along both.
    pub fn corners(self) -> [UVec3; 4] {
        let face = self.face();
        let first = self.voxel() + UVec3::AXES[face.axis()] * u32::from(face.is_positive());
        let [u, v] = [0, 1].map(|i| UVec3::AXES[face.plane_axes()[i]] * self.size()[i]);
        [first, first + u, first + v, first + u + v]
    }
}

impl fmt::Debug for Quad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Quad")
            .field("voxel", &self.voxel())
            .field("size", &self.size())
            .field("face", &self.face())
            .field("block", &self.block())
            .field("occlusion", &self.occlusion())
            .finish()
    }
}
