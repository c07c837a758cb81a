//! The structures that shaders read, field for field as in `frame.glsl`, `nodes.glsl` and `instances.glsl`.

use bytemuck::{Pod, Zeroable};
use farvox_shaders::constants::{CAMERAS, GROUPS, LISTS, MAX_PYRAMID_LEVELS, PASSES};
use glam::{IVec3, Mat3, Mat4, Vec2, Vec3};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Camera {
    pub(super) clip: Mat4,
    pub(super) block: IVec3,
    pub(super) growth: f32,
    pub(super) fraction: Vec3,
    pub(super) pixel: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    pub(super) cameras: [Camera; CAMERAS as usize],
    pub(super) forward: Vec3,
    pub(super) near: f32,
    pub(super) right: Vec3,
    pub(super) range: f32,
    pub(super) down: Vec3,
    pub(super) seconds: f32,
    pub(super) to_light: Vec3,
    pub(super) night: f32,
    pub(super) to_sun: Vec3,
    pub(super) mode: u32,
    pub(super) light: Vec3,
    pub(super) flags: u32,
    pub(super) zenith: Vec3,
    pub(super) node_count: u32,
    pub(super) horizon: Vec3,
    pub(super) submerged: u32,
    pub(super) glow: Vec3,
    pub(super) scale: u32,
    pub(super) ambient: Vec3,
    pub(super) pyramid_levels: u32,
    pub(super) size: Vec2,
    pub(super) last_mipmap: u32,
    pub(super) fade: f32,
    pub(super) models: u64,
    pub(super) instances: u64,
    pub(super) model_draws: u64,
    pub(super) listed: u64,
    pub(super) model_count: u32,
    pub(super) instance_count: u32,
    pub(super) exposure: f32,
    pub(super) eye_sky: f32,
    pub(super) list_starts: [u32; LISTS.next_multiple_of(4) as usize],
    pub(super) pyramid: [[u32; 4]; MAX_PYRAMID_LEVELS as usize],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) origin: IVec3,
    pub(super) level: u8,
    pub(super) caps: u8,
    pub(super) shown: u8,
    pub(super) depth_tag: u8,
    pub(super) address: u64,
    pub(super) low: [u8; 4],
    pub(super) high: [u8; 4],
    pub(super) starts: [u32; 2 * GROUPS as usize + 1],
    pub(super) groups: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ModelRow {
    pub(super) centre: Vec3,
    pub(super) vertices: u32,
    pub(super) half_size: Vec3,
    pub(super) first: u32,
    pub(super) address: u64,
    pub(super) padding: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InstanceRow {
    pub(super) block: IVec3,
    pub(super) model: u32,
    pub(super) fraction: Vec3,
    pub(super) tint: [u8; 4],
    pub(super) transform: Mat3,
    pub(super) padding: [u32; 3],
}

/// For each pass, the length of each list and then the quads in all of them.
pub(super) type Counters = [[u32; LISTS as usize + 1]; PASSES as usize];

/// The counters are at the start of the buffer of draws, and the commands follow.
pub(super) const COUNTER_BYTES: u64 = size_of::<Counters>() as u64;
pub(super) const COMMAND_BYTES: u64 = size_of::<ash::vk::DrawIndexedIndirectCommand>() as u64;
