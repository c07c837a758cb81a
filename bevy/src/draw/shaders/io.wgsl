// The table of parts, and what the vertex shader tells a fragment.
#define_import_path farvox::io

// Eight of these make a row; `parts.rs` has its layout.
@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<storage> table: array<vec4<u32>>;

// What a quad is.
const SHAPED: u32 = 0x80000000u;
const CAP: u32 = 0x40000000u;
const CUTOUT: u32 = 0x20000000u;
const GLASS: u32 = 0x10000000u;
const LIQUID: u32 = 0x08000000u;
const COUNT: u32 = 0x00ffffffu;
// In place of the face whose texture a quad shows: it has a colour of its own.
const COLOURED: u32 = 8u;

struct Fragment {
    @builtin(position) @invariant position: vec4<f32>,
    @location(0) world_position: vec4<f32>,
    // In voxels, from the node's lowest corner.
    @location(1) voxel: vec3<f32>,
    // From 0 to 1 across the quad, or for a shape across its voxel's face.
    @location(2) across: vec2<f32>,
    // x: the block, the face from bit 16, the face of its texture from bit 19, and the flags above.
    // y: the occlusion of the four corners. z: a shape's colour. w: Bevy's instance.
    @location(3) @interpolate(flat) facts: vec4<u32>,
    // The node's lowest block; and its level, with one of SHOWN_* from bit 8.
    @location(4) @interpolate(flat) node: vec4<i32>,
#ifdef MOTION_VECTOR_PREPASS
    @location(5) previous_world_position: vec4<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(6) unclipped_depth: f32,
#endif
}

fn fade_progress() -> f32 {
    return bitcast<f32>(table[0].x);
}

fn has_light() -> bool {
    return table[0].y != 0u;
}

fn last_mipmap() -> u32 {
    return table[0].z;
}

// Faces are numbered 0 to 5, as `farvox::Face` does, and a plant's two sheets 6 and 7.
fn normal_of(face: u32) -> vec3<f32> {
    if face >= 6u {
        return vec3(1.0, 0.0, select(1.0, -1.0, face == 6u)) * sqrt(0.5);
    }
    return vec3<f32>(vec3(face >> 1u) == vec3(0u, 1u, 2u)) * (f32(face & 1u) * 2.0 - 1.0);
}
