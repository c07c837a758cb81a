// Reduces what glows to a quarter of the size again, for the wide part of the bloom.

#include "bloom.glsl"

layout(binding = BINDING_BLOOM) uniform sampler2D gathered;

void main() {
    bloom = vec4(blurred(gathered, 2.0), 1);
}
