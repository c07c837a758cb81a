//! The most commands that each pass can write, from a loose cull on the CPU.
//!
//! MoltenVK encodes every command up to a draw's maximum count on the CPU, whether or not the device
//! has filled it in. The tests here repeat those of `cull.comp` on larger boxes and without depth, so
//! they pass every node that it does.

use farvox_shaders::constants::*;
use glam::{BVec3, IVec3, Mat4, Vec3, Vec4};

use super::layout::{Camera, Node, Uniforms};

/// For each pass, the most commands in each list.
pub(super) type DrawLimits = [[u32; LISTS as usize]; PASSES as usize];

/// Twice the padding of `cull.comp`: in voxels, and as a multiple of the camera's growth.
const PAD_VOXELS: f32 = 2.0 / 16.0;
const PAD_GROWTH: f32 = 16.0;
/// Covers the rounding of floats, as a share of the distance.
const PAD_ROUNDING: f32 = 1e-4;
/// No more than `CASCADE_CORE` in `frame.glsl`.
const CASCADE_CORE: f32 = 0.84;

/// A box relative to the eye.
#[derive(Clone, Copy)]
struct Aabb {
    centre: Vec3,
    reach: Vec3,
}

impl Aabb {
    fn of(node: &Node, camera: &Camera) -> Self {
        let [low, high] = [node.low, node.high].map(|[x, y, z, _]| {
            let voxel = IVec3::new(x.into(), y.into(), z.into());
            let block = node.origin.wrapping_sub(camera.block).wrapping_add(voxel << node.level);
            block.as_vec3() - camera.fraction
        });
        Self { centre: (low + high) / 2.0, reach: (high - low).abs() / 2.0 }
    }

    fn padded(self, by: f32) -> Self {
        Self { reach: self.reach + by, ..self }
    }

    fn farthest(self) -> f32 {
        (self.centre.abs() + self.reach).length()
    }
}

/// The four sides of a camera's view, a plane to a row, facing inward.
struct Sides {
    planes: Mat4,
    absolute: Mat4,
}

impl Sides {
    fn new(camera: &Camera) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| camera.clip.row(row));
        let planes = Mat4::from_cols(w - x, w + x, w - y, w + y).transpose();
        Self { planes, absolute: planes.abs() }
    }

    /// How far inside each side the box's middle is, and how much more or less its corners are.
    fn depths(&self, aabb: Aabb) -> [Vec4; 2] {
        [self.planes * aabb.centre.extend(1.0), self.absolute * aabb.reach.extend(0.0)]
    }

    /// The sides, as bits, that the box is wholly outside.
    fn outside(&self, aabb: Aabb) -> u32 {
        let [middle, spread] = self.depths(aabb);
        (middle + spread).cmplt(Vec4::ZERO).bitmask()
    }

    /// Whether the box is wholly within the core of this cascade, where no coarser one is read.
    fn has_in_core(&self, aabb: Aabb) -> bool {
        let [middle, spread] = self.depths(aabb);
        (middle - spread).cmpgt(Vec4::splat(1.0 - CASCADE_CORE)).all()
    }
}

/// The faces, as bits, from whether those of each axis that look down it and up it are wanted.
fn faces(negative: BVec3, positive: BVec3) -> u8 {
    (0..3).fold(0, |bits, axis| {
        bits | (u8::from(negative.test(axis)) | u8::from(positive.test(axis)) << 1) << (2 * axis)
    })
}

fn add(limits: &mut [u32; LISTS as usize], commands: [u32; LISTS as usize]) {
    limits.iter_mut().zip(commands).for_each(|(limit, more)| *limit += more);
}

/// The limits of a frame that culls to the frustum. Without `shadows`, those of the cascades are 0.
pub(super) fn cull<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    uniforms: &Uniforms,
    shadows: bool,
) -> DrawLimits {
    let (cameras, to_light) = (&uniforms.cameras, uniforms.to_light);
    let sides = cameras.each_ref().map(Sides::new);
    let (view, culling) = (CAMERA_VIEW as usize, CAMERA_CULLING as usize);
    let lit = faces(to_light.cmple(Vec3::ZERO), to_light.cmpge(Vec3::ZERO));
    // The shadow of a box beyond one of these sides falls away from the view.
    let sheltered = (sides[view].planes * to_light.extend(0.0)).cmpgt(Vec4::splat(1e-4)).bitmask();
    let cascades = if shadows { PASS_SHADOW as usize..PASSES as usize } else { 0..0 };

    let mut limits = DrawLimits::default();
    for node in nodes.filter(|node| node.shown != 0) {
        let boxed = |camera: &Camera| {
            let aabb = Aabb::of(node, camera);
            let far = aabb.farthest();
            (aabb.padded(PAD_VOXELS * (1 << node.level) as f32 + PAD_ROUNDING * far), far)
        };
        let (aabb, far) = boxed(&cameras[culling]);
        let aabb = aabb.padded(PAD_GROWTH * cameras[culling].growth * far);
        if sides[culling].outside(aabb) == 0 {
            let facing = faces(aabb.centre.cmpge(-aabb.reach), aabb.centre.cmple(aabb.reach));
            add(&mut limits[PASS_LATE as usize], node.commands_facing(facing));
        }
        if cascades.is_empty() {
            continue;
        }
        let (aabb, far) = boxed(&cameras[view]);
        for pass in cascades.clone() {
            let Camera { growth, pixel, .. } = cameras[pass];
            let aabb = aabb.padded(PAD_GROWTH * growth + 4.0 * pixel);
            if sides[pass].outside(aabb) == 0
                && sides[view].outside(aabb.padded(0.02 * far)) & sheltered == 0
                && (pass == cascades.start || !sides[pass - 1].has_in_core(aabb))
            {
                add(&mut limits[pass], node.commands_facing(lit));
            }
        }
    }
    limits[PASS_EARLY as usize] = limits[PASS_LATE as usize];
    limits
}
