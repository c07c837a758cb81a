// Shaders number a voxel's faces 0 to 5, as `farvox::Face` does, and a plant's two sheets 6 and 7.

bool is_sheet(uint face) {
    return face >= 6u;
}

// The face whose texture coordinates a sheet takes.
uint side_of(uint face) {
    return is_sheet(face) ? face * 4u - 23u : face;
}

vec3 normal_of(uint face) {
    if (is_sheet(face)) return vec3(1, 0, face == 6u ? -1 : 1) * sqrt(0.5);
    return vec3(equal(uvec3(face >> 1), uvec3(0, 1, 2))) * (float(face & 1u) * 2.0 - 1.0);
}

// As `farvox::Quad::texture_coords`.
vec2 texture_coords(uint face, vec3 p) {
    uint side = side_of(face);
    float turn = float(side & 1u) * 2.0 - 1.0;
    return side < 2u ? vec2(-turn * p.z, -p.y) : side < 4u ? vec2(p.x, turn * p.z) : vec2(turn * p.x, -p.y);
}
