// Shades of pure red. Compile with `glslc -O cube.frag -o cube.frag.spv`.
#version 460

layout(location = 0) in vec3 position;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(0.6 + 0.3 * position.y, 0, 0, 1);
}
