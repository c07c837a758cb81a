// Noise from integer hashes, which are the same on every device and at every distance from the origin.

float hash(ivec3 cell) {
    uvec3 p = uvec3(cell) * uvec3(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du);
    uint h = p.x ^ p.y ^ p.z;
    h = (h ^ h >> 15) * 0x2C1B3C6Du;
    h = (h ^ h >> 13) * 0x297A2D39u;
    return float(h >> 8) / 16777216.0;
}

// Smooth noise from -0.5 to 0.5 with cells of 2^scale blocks, and its slope along x and z.
// `offset` is from the eye.
vec3 noise(vec2 offset, int scale) {
    ivec2 block = frame.cameras[CAMERA_VIEW].block.xz;
    vec2 p = (vec2(block & ((1 << scale) - 1)) + frame.cameras[CAMERA_VIEW].fraction.xz + offset)
        / float(1 << scale);
    ivec3 cell = ivec3((block >> scale) + ivec2(floor(p)), scale);
    vec2 f = fract(p), s = f * f * (3.0 - 2.0 * f);
    float a = hash(cell), b = hash(cell + ivec3(1, 0, 0));
    float c = hash(cell + ivec3(0, 1, 0)), d = hash(cell + ivec3(1, 1, 0));
    float twist = a - b - c + d;
    return vec3(mix(mix(a, b, s.x), mix(c, d, s.x), s.y) - 0.5,
        6.0 * f * (1.0 - f) * (vec2(b, c) - a + twist * s.yx));
}
