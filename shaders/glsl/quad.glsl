// Reads the corner of a quad that this vertex is. The format is that of `farvox::Quad`.

#include "frame.glsl"
#include "nodes.glsl"

struct Corner {
    uvec2 quad;
    uint state;
    uint face;
    // 0 or 1 along u and v.
    ivec2 end;
    ivec3 voxel;
    vec3 position;
    // The face's normal, and the two directions in its plane that lead out of the quad from here.
    vec3 normal;
    vec3 out_u;
    vec3 out_v;
};

Corner read_corner(uint camera) {
    Corner c;
    c.quad = Quads(nodes[gl_InstanceIndex].address).quads[gl_VertexIndex >> 2];
    c.state = nodes[gl_InstanceIndex].state;
    c.face = c.quad.x >> 25 & 7u;
    c.end = ivec2(gl_VertexIndex, gl_VertexIndex >> 1) & 1;
    ivec3 axis = ivec3(equal(uvec3(c.face >> 1), uvec3(0, 1, 2)));
    ivec2 along = c.end * ivec2((uvec2(c.quad.x) >> uvec2(15, 20) & 31u) + 1u);
    c.voxel = ivec3(uvec3(c.quad.x) >> uvec3(0, 5, 10) & 31u)
        + axis * int(c.face & 1u) + axis.zxy * along.x + axis.yzx * along.y;
    c.position = from_eye(camera, nodes[gl_InstanceIndex].origin, c.state & 255u, c.voxel);
    c.normal = vec3(axis * (int(c.face & 1u) * 2 - 1));
    c.out_u = vec3(axis.zxy * (c.end.x * 2 - 1));
    c.out_v = vec3(axis.yzx * (c.end.y * 2 - 1));
    return c;
}

// Where the corners of a quad that is turned away all go.
const vec4 NOWHERE = vec4(0, 0, 0, 1);
