// The models and their instances. `render_vk/src/terrain/layout.rs` writes them.

struct Triangle {
    float corners[9];
    // sRGB, a byte for each channel.
    uint colour;
};

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Triangles {
    Triangle triangles[];
};

struct Model {
    // Of the box around it.
    vec3 centre;
    uint vertices;
    vec3 half_size;
    // Where its instances start in each pass's list.
    uint first;
    uvec2 address;
};

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Models {
    Model models[];
};

struct Instance {
    // It is at `block + fraction`.
    ivec3 block;
    uint model;
    vec3 fraction;
    uint tint;
    float transform[9];
};

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Instances {
    Instance instances[];
};

mat3 transform_of(Instance it) {
    float m[9] = it.transform;
    return mat3(m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8]);
}

vec3 origin_of(Instance it, uint camera) {
    return vec3(it.block - frame.cameras[camera].block) + (it.fraction - frame.cameras[camera].fraction);
}
