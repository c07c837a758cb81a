// Places a corner of a quad for one cascade of the sun's shadow.

#include "quad.glsl"

void main() {
    Corner c = read_corner(now.pass);
    vec3 position = c.position + (c.out_u + c.out_v) * frame.cameras[now.pass].growth;
    bool lit = c.form != FORM_SHEET && dot(c.normal, frame.to_light) > 0.0;
    gl_Position = lit ? frame.cameras[now.pass].clip * vec4(position, 1) : NOWHERE;
}
