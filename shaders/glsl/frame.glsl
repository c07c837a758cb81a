// What every shader is told about the frame. `render_vk/src/terrain/layout.rs` writes it.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

struct Camera {
    // From blocks relative to the eye.
    mat4 clip;
    // The eye is `block + fraction`.
    ivec3 block;
    // How far quads grow: radians for a perspective camera, blocks for the sun's.
    float growth;
    vec3 fraction;
    // A pixel's width, in the units of `growth`.
    float pixel;
};

layout(binding = BINDING_FRAME, std140) uniform Frame {
    Camera cameras[CAMERAS];
    // The ray through the pixel at p, from -1 to 1, is forward + p.x * right + p.y * down.
    vec3 forward;
    float near;
    vec3 right;
    float range;
    vec3 down;
    float seconds;
    // Toward the sun, or at night toward the moon.
    vec3 to_light;
    float night;
    vec3 to_sun;
    uint mode;
    vec3 light;
    uint flags;
    vec3 zenith;
    uint node_count;
    vec3 horizon;
    // The liquid that the eye is in, or 0.
    uint submerged;
    vec3 glow;
    // Samples along each side of a pixel of the target.
    uint scale;
    vec3 ambient;
    uint pyramid_levels;
    vec2 size;
    // Of the textures.
    uint last_mipmap;
    // How far the fade has got, from 0 to 1.
    float fade;
    // The addresses of the tables in `instances.glsl`.
    uvec2 models;
    uvec2 instances;
    uvec2 model_draws;
    uvec2 listed;
    uint model_count;
    uint instance_count;
    // What the picture is multiplied by, and the sky's light at the eye, from 0 to 15.
    float exposure;
    float eye_sky;
    uvec4 list_starts[2];
    // Each level's start, width and height.
    uvec4 pyramid[MAX_PYRAMID_LEVELS];
} frame;

layout(push_constant) uniform Step {
    // One of PASS_*, or the level of the pyramid that is being built.
    uint pass;
    // One of LIST_*.
    uint list;
} now;

// The share of a cascade's width within which it is used alone. Outside, it fades into the next.
const float CASCADE_CORE = 0.85;

bool has(uint flag) {
    return (frame.flags & flag) != 0u;
}
