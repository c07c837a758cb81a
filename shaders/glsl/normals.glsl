// A direction in ten bits, as a point on an unfolded octahedron. The six axes are exact.

vec2 folded(vec2 p) {
    return (1.0 - abs(p.yx)) * mix(vec2(1), vec2(-1), lessThan(p, vec2(0)));
}

uint pack_normal(vec3 normal) {
    vec2 p = normal.xz / max(dot(abs(normal), vec3(1)), 1e-30);
    uvec2 steps = uvec2((normal.y < 0.0 ? folded(p) : p) * 15.0 + 15.5);
    return steps.x | steps.y << 5;
}

vec3 unpack_normal(uint bits) {
    vec2 p = vec2(bits & 31u, bits >> 5) / 15.0 - 1.0;
    float y = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(y < 0.0 ? folded(p) : p, y).xzy);
}
