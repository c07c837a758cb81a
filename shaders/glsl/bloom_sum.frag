// Adds the narrow and the wide part of the bloom.

#include "bloom.glsl"

layout(binding = BINDING_BLOOM) uniform sampler2D gathered;
layout(binding = BINDING_BLOOM + 1u) uniform sampler2D wide;

void main() {
    bloom = vec4(0.3 * blurred(gathered, 1.2) + 0.4 * blurred(wide, 1.3), 1);
}
