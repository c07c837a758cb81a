// Builds one level of the depth pyramid, in which a cell holds the farthest depth under it.

#include "frame.glsl"

layout(local_size_x = PYRAMID_GROUP_SIZE, local_size_y = PYRAMID_GROUP_SIZE) in;

layout(binding = BINDING_DEPTHS) uniform sampler2D solid_depth;
layout(binding = BINDING_PYRAMID, std430) buffer Pyramid {
    float farthest[];
};

void main() {
    uvec2 cell = gl_GlobalInvocationID.xy;
    uvec4 grid = frame.pyramid[now.pass];
    if (any(greaterThanEqual(cell, grid.yz))) return;
    float depth = 1.0;
    if (now.pass == 0u) {
        for (uint i = 0u; i < PYRAMID_TILE * PYRAMID_TILE; i++) {
            uvec2 pixel = cell * PYRAMID_TILE + uvec2(i % PYRAMID_TILE, i / PYRAMID_TILE);
            depth = min(depth, texelFetch(solid_depth, min(ivec2(pixel), ivec2(frame.size) - 1), 0).r);
        }
    } else {
        uvec4 finer = frame.pyramid[now.pass - 1u];
        for (uint i = 0u; i < 4u; i++) {
            uvec2 at = min(cell * 2u + uvec2(i & 1u, i >> 1), finer.yz - 1u);
            depth = min(depth, farthest[finer.x + at.y * finer.y + at.x]);
        }
    }
    farthest[grid.x + cell.y * grid.y + cell.x] = depth;
}
