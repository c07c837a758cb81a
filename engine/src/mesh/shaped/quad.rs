//! A face of a shape or of a sloping liquid, in sixteen bytes.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec2, Vec3};

use crate::{
    mesh::quad::{texture_coords, triangles},
    model::{BlockId, Face, Look, Rectangle},
};

/// A face of a [shape](crate::Shape), or of a liquid that does not fill its voxel. It lies within one voxel,
/// and a vertex shader can read it as four 32-bit words.
///
/// | Word | Bits | Field |
/// |---|---|---|
/// | 0 | 0–4, 5–9, 10–14 | x, y and z of its [voxel](Self::voxel) |
/// | 0 | 25–27 | [`Face::index`] |
/// | 0 | 28 | whether it is a liquid's |
/// | 1 | 0–15 | [`BlockId::index`] |
/// | 1 | 16–23 | occlusion, two bits for each corner of the *voxel's* face |
/// | 1 | 24–26 | the index of the face whose [texture](Self::texture) it shows, or 6 for a colour |
/// | 2 | 0–4, 5–9, 10–14, 15–19 | its lowest `u` and `v`, then its highest, in sixteenths |
/// | 2 | 20–24 | its place along the normal's axis, in sixteenths |
/// | 3 | 0–23 | the colour's red, green and blue |
/// | 3 | 0–31 | for a liquid: how far each corner is lowered, in 256ths of a voxel |
///
/// The other bits are reserved: mask them off. `u`, `v` and the order of the corners are as for a
/// [`Quad`](crate::Quad).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct ShapedQuad([u32; 4]);

const LIQUID: u32 = 1 << 28;
const COLOUR: u32 = 6;

#[inline(always)]
fn place([x, y, z]: [u32; 3]) -> u32 {
    x | y << 5 | z << 10
}

fn extent([u0, v0]: [u8; 2], [u1, v1]: [u8; 2], depth: u8) -> u32 {
    [depth, v1, u1, v0, u0].into_iter().fold(0, |word, part| word << 5 | u32::from(part))
}

impl ShapedQuad {
    /// The rectangle of `block` in the lowest voxel, with no occlusion.
    pub(super) fn new(block: BlockId, face: Face, rectangle: &Rectangle) -> Self {
        let (texture, colour) = match rectangle.look {
            Look::Face(face) => (face as u32, 0),
            Look::Colour([r, g, b]) => (COLOUR, u32::from_le_bytes([r, g, b, 0])),
        };
        let extent = extent(rectangle.min, rectangle.max, rectangle.depth);
        Self([(face as u32) << 25, u32::from(block.index()) | texture << 24, extent, colour])
    }

    /// Moves one that is [new](Self::new) to `voxel`, and shades it.
    #[inline(always)]
    pub(super) fn at(self, voxel: [u32; 3], occlusion: u8) -> Self {
        let [first, second, extent, colour] = self.0;
        Self([first | place(voxel), second | u32::from(occlusion) << 16, extent, colour])
    }

    pub(super) fn liquid(voxel: [u32; 3], block: BlockId, face: Face, drops: [u8; 4]) -> Self {
        Self([
            place(voxel) | (face as u32) << 25 | LIQUID,
            u32::from(block.index()) | (face as u32) << 24,
            extent([0; 2], [16; 2], 16 * u8::from(face.is_positive())),
            u32::from_le_bytes(drops),
        ])
    }

    /// Its voxel, within its chunk.
    pub fn voxel(self) -> UVec3 {
        (UVec3::splat(self.0[0]) >> UVec3::new(0, 5, 10)) & 31
    }

    /// The way that it points, or for a sloping surface, up.
    pub fn face(self) -> Face {
        Face::ALL[(self.0[0] >> 25 & 7) as usize]
    }

    /// The block that it shows.
    pub fn block(self) -> BlockId {
        BlockId::new(self.0[1] as u16)
    }

    /// The face of the block whose colour or texture it shows, unless it has a [colour](Self::colour) of its own.
    pub fn texture(self) -> Option<Face> {
        Face::ALL.get((self.0[1] >> 24 & 7) as usize).copied()
    }

    /// Its own sRGB colour, if its box [has one](crate::ShapeBox::with_colour).
    pub fn colour(self) -> Option<[u8; 3]> {
        let [r, g, b, _] = self.0[3].to_le_bytes();
        self.texture().is_none().then_some([r, g, b])
    }

    fn sixteenths(self, field: usize) -> f32 {
        (self.0[2] >> (5 * field) & 31) as f32 / 16.0
    }

    /// Where the corners are on the voxel's face.
    fn ends(self) -> [Vec2; 4] {
        [[0, 1], [2, 1], [0, 3], [2, 3]].map(|fields| fields.map(|n| self.sixteenths(n)).into())
    }

    /// How occluded each of the [`corners`](Self::corners) is, from 0 (open) to 3.
    pub fn occlusion(self) -> [f32; 4] {
        let [a, b, c, d] = [16, 18, 20, 22].map(|shift| (self.0[1] >> shift & 3) as f32);
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        self.ends().map(|at| mix(mix(a, b, at.x), mix(c, d, at.x), at.y))
    }

    /// The corners in voxels within the chunk: the lowest, then along `u`, along `v`, and along both.
    pub fn corners(self) -> [Vec3; 4] {
        let drops = if self.0[0] & LIQUID == 0 { [0; 4] } else { self.0[3].to_le_bytes() };
        let [u, v] = self.face().plane_axes().map(|axis| Vec3::AXES[axis]);
        let base = self.voxel().as_vec3() + Vec3::AXES[self.face().axis()] * self.sixteenths(4);
        let ends = self.ends();
        [0, 1, 2, 3]
            .map(|n| base + u * ends[n].x + v * ends[n].y - Vec3::Y * f32::from(drops[n]) / 256.0)
    }

    /// Its two triangles, as places in [`corners`](Self::corners), anticlockwise from the front.
    pub fn triangles(self) -> [[usize; 3]; 2] {
        triangles(self.face())
    }

    /// The unit vector out of its front; for a sloping surface, the mean one.
    pub fn normal(self) -> Vec3 {
        let [a, b, c, d] = self.corners();
        let normal = (d - a).cross(c - b).normalize();
        if self.face().is_positive() { normal } else { -normal }
    }

    /// Where the [`corners`](Self::corners) lie in the texture, as [for a cube](crate::Quad::texture_coords).
    pub fn texture_coords(self) -> [Vec2; 4] {
        self.corners().map(|corner| texture_coords(self.face(), corner))
    }
}

impl fmt::Debug for ShapedQuad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShapedQuad")
            .field("face", &self.face())
            .field("corners", &self.corners())
            .field("block", &self.block())
            .field("texture", &self.texture())
            .field("colour", &self.colour())
            .field("occlusion", &self.occlusion())
            .finish()
    }
}
