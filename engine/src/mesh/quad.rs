//! A rectangle of voxel faces, in eight bytes.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec2, Vec3};

use crate::model::{BlockId, Face};

/// A rectangle of faces of one block, or a plant's sheet, ready for a vertex shader to read as two 32-bit words.
///
/// | Word | Bits | Field |
/// |---|---|---|
/// | 0 | 0–4, 5–9, 10–14 | x, y and z of its lowest [voxel](Self::voxel) |
/// | 0 | 15–19, 20–24 | its [size](Self::size) along `u` and `v`, less one |
/// | 0 | 25–27 | [`Face::index`] |
/// | 0 | 28–30 | its form |
/// | 1 | 0–15 | [`BlockId::index`] |
/// | 1 | 16–23 | [occlusion](Self::occlusion), two bits for each corner; in forms 3 and 4, a shift |
///
/// The other bits are reserved: mask them off. `u` and `v` are the face's [`Face::plane_axes`].
///
/// | Form | The quad |
/// |---|---|
/// | 0 | lies on the faces of its voxels |
/// | 1 | is a sheet on a diagonal of its voxel: through x = z for `PosX`, through x + z = 1 for `PosZ` |
/// | 2 | is as 0, and [is a divider](Self::is_divider) |
/// | 3, 4 | is as 0, but its top is lowered (3) or raised (4) by the shift, in 256ths of a voxel, to the [sea level](crate::Block::with_sea_level) |
///
/// A renderer that builds vertices on the CPU needs none of that: [`corners`](Self::corners),
/// [`triangles`](Self::triangles), [`normal`](Self::normal) and
/// [`texture_coords`](Self::texture_coords) hold for every form.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Quad([u32; 2]);

const SHEET: u32 = 1;
const DIVIDER: u32 = 2;
const LOWERED: u32 = 3;
const RAISED: u32 = 4;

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

    /// The two sheets of a plant.
    pub(super) fn sheets(voxel: [u32; 3], block: BlockId) -> [Self; 2] {
        [Face::PosX, Face::PosZ].map(|face| Self::new(voxel, [1, 1], face, block, 0).in_form(SHEET))
    }

    /// Sets the block of a quad that was made with air.
    #[inline(always)]
    pub(super) fn with_block(self, block: BlockId) -> Self {
        Self([self.0[0], self.0[1] | u32::from(block.index())])
    }

    pub(super) fn with_other_block(self, block: BlockId) -> Self {
        Self([self.0[0], self.0[1] & !0xFFFF]).with_block(block)
    }

    pub(super) fn into_divider(self) -> Self {
        self.in_form(DIVIDER)
    }

    /// Moves the top of an unshaded quad up by `shift` 256ths of a voxel, less than a whole one.
    pub(super) fn shifted(self, shift: i32) -> Self {
        Self([self.0[0], self.0[1] | shift.unsigned_abs().min(255) << 16]).in_form(if shift < 0 {
            LOWERED
        } else {
            RAISED
        })
    }

    fn in_form(self, form: u32) -> Self {
        Self([self.0[0] | form << 28, self.0[1]])
    }

    fn form(self) -> u32 {
        self.0[0] >> 28 & 7
    }

    /// How far the top is moved up, in voxels, if the form moves it.
    fn shift(self) -> Option<f32> {
        let length = f32::from((self.0[1] >> 16) as u8) / 256.0;
        match self.form() {
            LOWERED => Some(-length),
            RAISED => Some(length),
            _ => None,
        }
    }

    /// The lowest of the voxels whose faces the quad covers, within its node.
    #[inline]
    pub fn voxel(self) -> UVec3 {
        (UVec3::splat(self.0[0]) >> UVec3::new(0, 5, 10)) & 31
    }

    /// Its extent in voxels along `u` and `v`.
    pub fn size(self) -> [u32; 2] {
        [15, 20].map(|shift| (self.0[0] >> shift & 31) + 1)
    }

    /// The face of its block that it shows. Unless it is a sheet, that is also the way it points.
    pub fn face(self) -> Face {
        Face::ALL[(self.0[0] >> 25 & 7) as usize]
    }

    /// The block that it shows.
    pub fn block(self) -> BlockId {
        BlockId::new(self.0[1] as u16)
    }

    /// How occluded each of the [`corners`](Self::corners) is, from 0 (open) to 3.
    pub fn occlusion(self) -> [u8; 4] {
        let word = if self.shift().is_some() { 0 } else { self.0[1] };
        [16, 18, 20, 22].map(|shift| (word >> shift & 3) as u8)
    }

    /// The corners in voxels within the node: the lowest, then along `u`, along `v`, and along both.
    pub fn corners(self) -> [Vec3; 4] {
        let (face, voxel) = (self.face(), self.voxel().as_vec3());
        let (first, [u, v]) = match (self.form(), face) {
            (SHEET, Face::PosX) => (voxel, [Vec3::Y, Vec3::X + Vec3::Z]),
            (SHEET, _) => (voxel + Vec3::Z, [Vec3::X - Vec3::Z, Vec3::Y]),
            _ => (
                voxel + face.normal().as_vec3().max(Vec3::ZERO),
                [0, 1].map(|i| Vec3::AXES[face.plane_axes()[i]] * self.size()[i] as f32),
            ),
        };
        let (last, shift) = (first + u + v, Vec3::Y * self.shift().unwrap_or(0.0));
        [first, first + u, first + v, last].map(|at| if at.y == last.y { at + shift } else { at })
    }

    /// Its two triangles, as places in [`corners`](Self::corners), anticlockwise from the front.
    pub fn triangles(self) -> [[usize; 3]; 2] {
        triangles(self.face())
    }

    /// The unit vector out of its front.
    pub fn normal(self) -> Vec3 {
        match (self.form(), self.face()) {
            (SHEET, Face::PosX) => (Vec3::X - Vec3::Z).normalize(),
            (SHEET, _) => (Vec3::X + Vec3::Z).normalize(),
            (_, face) => face.normal().as_vec3(),
        }
    }

    /// Where the [`corners`](Self::corners) lie in a texture that repeats with every voxel: x to
    /// the right and y down, as seen from the front. A top face has −Z at its top.
    pub fn texture_coords(self) -> [Vec2; 4] {
        self.corners().map(|corner| texture_coords(self.face(), corner))
    }

    /// Whether it lies between liquids of different colours, or two different translucent blocks. The other
    /// block has a quad in the same place, so draw each from its front only.
    pub fn is_divider(self) -> bool {
        self.form() == DIVIDER
    }
}

pub(super) fn triangles(face: Face) -> [[usize; 3]; 2] {
    if face.is_positive() { [[0, 1, 2], [2, 1, 3]] } else { [[0, 2, 1], [1, 2, 3]] }
}

pub(super) fn texture_coords(face: Face, Vec3 { x, y, z }: Vec3) -> Vec2 {
    match face {
        Face::NegX => Vec2::new(z, -y),
        Face::PosX => Vec2::new(-z, -y),
        Face::NegY => Vec2::new(x, -z),
        Face::PosY => Vec2::new(x, z),
        Face::NegZ => Vec2::new(-x, -y),
        Face::PosZ => Vec2::new(x, -y),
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
            .field("form", &self.form())
            .field("shift", &self.shift())
            .finish()
    }
}
