// A cube from -1 to 1, as one strip. Compile with `glslc -O cube.vert -o cube.vert.spv`.
#version 460

layout(push_constant) uniform Object {
    mat4 to_clip;
};
layout(location = 0) out vec3 position;

void main() {
    position = vec3(ivec3(0x287A, 0x02AF, 0x31E3) >> gl_VertexIndex & 1) * 2.0 - 1.0;
    gl_Position = to_clip * vec4(position, 1);
}
