// Tests a box against a camera's frustum and the depth pyramid.

layout(binding = BINDING_PYRAMID, std430) readonly buffer Pyramid {
    float farthest[];
};

// Whether everything drawn so far within the rectangle is nearer than `depth`.
bool hidden(vec2 low, vec2 high, float depth) {
    vec2 last = frame.size - 1.0;
    uvec2 from = uvec2(clamp((low * 0.5 + 0.5) * frame.size - 0.5, vec2(0), last)) / PYRAMID_TILE;
    uvec2 to = uvec2(clamp((high * 0.5 + 0.5) * frame.size + 0.5, vec2(0), last)) / PYRAMID_TILE;
    uint level = 0u;
    for (; any(greaterThan(to - from, uvec2(11))) && level + 1u < frame.pyramid_levels; level++) {
        from >>= 1;
        to >>= 1;
    }
    uvec4 grid = frame.pyramid[level];
    for (uint y = from.y; y <= to.y; y++) {
        for (uint x = from.x; x <= to.x; x++) {
            if (farthest[grid.x + y * grid.y + x] <= depth) return false;
        }
    }
    return true;
}

bool visible(uint camera, vec3 low, vec3 high, bool test_depth) {
    uint outside_all = 31u;
    bool holds_eye = false;
    vec3 least = vec3(1e30), most = vec3(-1e30);
    for (int i = 0; i < 8; i++) {
        vec3 corner = mix(low, high, bvec3(i & 1, i & 2, i & 4));
        vec4 p = frame.cameras[camera].clip * vec4(corner, 1);
        outside_all &= uint(p.x < -p.w) | uint(p.x > p.w) << 1 | uint(p.y < -p.w) << 2
            | uint(p.y > p.w) << 3 | uint(p.z > p.w || p.z < 0.0) << 4;
        if (p.z >= p.w) {
            holds_eye = true;
        } else {
            least = min(least, p.xyz / p.w);
            most = max(most, p.xyz / p.w);
        }
    }
    return outside_all == 0u && (!test_depth || holds_eye || !hidden(least.xy, most.xy, most.z));
}
