// Reads the corner of a quad that this vertex is. The formats are those of `farvox::Quad` and `farvox::ShapedQuad`.

#include "faces.glsl"
#include "frame.glsl"
#include "nodes.glsl"

struct Corner {
    uvec2 quad;
    // The last two words of a shaped quad.
    uvec2 shape;
    uint state;
    uint face;
    uint form;
    bool is_cap;
    // 0 or 1 along u and v.
    ivec2 end;
    // Within the node.
    vec3 voxel;
    vec3 position;
    // The face's normal, and the two directions in its plane that lead out of the quad from here.
    vec3 normal;
    vec3 out_u;
    vec3 out_v;
};

// The lowest u and v of a shaped quad on its voxel's face, and then the highest.
vec4 extent_of(Corner c) {
    return vec4(uvec4(c.shape.x) >> uvec4(0, 5, 10, 15) & 31u) / 16.0;
}

Corner read_corner(uint camera) {
    Corner c;
    Quads quads = Quads(nodes[gl_InstanceIndex].address);
    uint index = uint(gl_VertexIndex) >> 2, cubes = nodes[gl_InstanceIndex].starts[GROUPS];
    bool is_shaped = index >= cubes;
    uint caps = GROUP_CAPS + (is_shaped ? GROUPS : 0u);
    c.is_cap = has(FLAG_LIGHT) && index >= nodes[gl_InstanceIndex].starts[caps] && index < nodes[gl_InstanceIndex].starts[caps + 6u];
    index += is_shaped ? index - cubes : 0u;
    c.quad = quads.quads[index];
    c.shape = uvec2(0);
    c.state = nodes[gl_InstanceIndex].state;
    c.face = c.quad.x >> 25 & 7u;
    c.form = is_shaped ? FORM_BOX + (c.quad.x >> 28 & 1u) : c.quad.x >> 28 & 7u;
    c.end = ivec2(gl_VertexIndex, gl_VertexIndex >> 1) & 1;
    ivec3 axis = ivec3(equal(uvec3(c.face >> 1), uvec3(0, 1, 2)));
    ivec3 first = axis * int(c.face & 1u), u = axis.zxy, v = axis.yzx;
    if (c.form == FORM_SHEET) {
        c.face = 6u + uint(axis.z);
        first = ivec3(0, 0, axis.z);
        u.z -= axis.z;
        v.x += axis.x;
    }
    ivec3 voxel = ivec3(uvec3(c.quad.x) >> uvec3(0, 5, 10) & 31u);
    vec3 within = vec3(0);
    if (is_shaped) {
        c.shape = quads.quads[index + 1u];
        vec4 extent = extent_of(c);
        vec2 at = mix(extent.xy, extent.zw, bvec2(c.end));
        within = vec3(u) * at.x + vec3(v) * at.y + vec3(axis) * float(c.shape.x >> 20 & 31u) / 16.0;
        if (c.form == FORM_SLOPE) within.y -= float(c.shape.y >> 8 * (gl_VertexIndex & 3) & 255u) / 256.0;
    } else {
        ivec2 along = c.end * ivec2((uvec2(c.quad.x) >> uvec2(15, 20) & 31u) + 1u);
        voxel += first + u * along.x + v * along.y;
    }
    c.voxel = vec3(voxel) + within;
    c.position = from_eye(camera, nodes[gl_InstanceIndex].origin, c.state & 255u, voxel, within);
    bool on_top = u.y * (1 - c.end.x) + v.y * (1 - c.end.y) == 0;
    if (c.form >= FORM_LOWERED && !is_shaped && on_top) {
        float shift = float((c.quad.y >> 16 & 255u) << (c.state & 255u)) / 256.0;
        c.position.y += c.form == FORM_RAISED ? shift : -shift;
    }
    c.normal = normal_of(c.face);
    c.out_u = vec3(u * (c.end.x * 2 - 1));
    c.out_v = vec3(v * (c.end.y * 2 - 1));
    return c;
}

// Where the corners of a quad that is turned away all go.
const vec4 NOWHERE = vec4(0, 0, 0, 1);
