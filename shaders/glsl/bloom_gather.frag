// Reduces the picture, with each pixel weighted by its alpha, which says how much it glows.

#include "bloom.glsl"

layout(binding = BINDING_PICTURE) uniform sampler2D picture;

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy), size = uvec2(now.pass, now.list);
    uvec2 from = pixel * uvec2(frame.size) / size, to = (pixel + 1u) * uvec2(frame.size) / size;
    vec3 sum = vec3(0);
    for (uint y = from.y; y < to.y; y++) {
        for (uint x = from.x; x < to.x; x++) {
            vec4 texel = texelFetch(picture, ivec2(x, y), 0);
            sum += texel.rgb * texel.a;
        }
    }
    bloom = vec4(sum / float((to.x - from.x) * (to.y - from.y)), 1);
}
