// The table of meshes, indexed by their ids.

struct Node {
    ivec3 origin;
    // Bits 0-7 the level, 8-13 the caps that are drawn, 16-17 one of SHOWN_*, 24-28 its depth tag.
    uint state;
    uvec2 address;
    // The corners of the box to cull by, in voxels, a byte for each axis.
    uint low;
    uint high;
    // Quads are numbered through both kinds. The shaped ones come last, and take twice the room.
    uint starts[2u * GROUPS + 1u];
    // A bit for each group that has quads.
    uint groups;
};

layout(binding = BINDING_NODES, std430) readonly buffer Nodes {
    Node nodes[];
};

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Quads {
    uvec2 quads[];
};

// Integers first, so that floats only ever hold distances from the eye. `within` is added
// exactly, so that shapes that touch agree on their corners.
vec3 from_eye(uint camera, ivec3 origin, uint level, ivec3 voxel, vec3 within) {
    ivec3 block = origin - frame.cameras[camera].block + (voxel << level);
    precise vec3 corner = vec3(block) + within;
    return corner - frame.cameras[camera].fraction;
}

// A quad stays within this many voxels of its place when it grows, give or take part of a pixel.
const float MAX_GROWTH = 1.0 / 16.0;
