// Lets the sun through the holes of a cut-out face.

#include "frame.glsl"
#include "materials.glsl"

layout(location = 0) flat in uvec2 facts;
layout(location = 1) in vec2 place;

void main() {
    if (facts.y < 6u && paint(material(facts.x, facts.y), place, 1.0 / 11.0).a < 0.36) discard;
}
