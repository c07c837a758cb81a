// Places a corner of a quad for one cascade of the sun's shadow.

#include "quad.glsl"

#ifdef CUTOUT
// x: the block; y: the face whose texture it has, or 6 for none.
layout(location = 0) flat out uvec2 facts;
layout(location = 1) out vec2 place;
#endif

void main() {
    Corner c = read_corner(now.pass);
    vec3 position = c.position + (c.out_u + c.out_v) * frame.cameras[now.pass].growth;
    bool lit = c.form != FORM_SHEET && dot(c.normal, frame.to_light) > 0.0;
    gl_Position = lit ? frame.cameras[now.pass].clip * vec4(position, 1) : NOWHERE;
#ifdef CUTOUT
    bool is_shaped = c.form == FORM_BOX;
    facts = uvec2(c.quad.y & 0xFFFFu, is_shaped ? c.quad.y >> 24 & 7u : c.face);
    // The holes of leaves are enlarged, as the spots of sun under a tree are.
    place = texture_coords(c.face, c.voxel) * (is_shaped ? 1.0 : 0.25);
#endif
}
