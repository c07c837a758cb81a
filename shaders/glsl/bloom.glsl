// The three steps of the bloom each draw one image from those before. `now.pass` and `now.list` are its size.

#include "frame.glsl"

layout(location = 0) out vec4 bloom;

// The mean of `image` around this pixel, with a bell's weights on five by five points that are `apart` texels apart.
vec3 blurred(sampler2D image, float apart) {
    vec2 at = gl_FragCoord.xy / vec2(now.pass, now.list), texel = apart / vec2(textureSize(image, 0));
    const float WEIGHTS[5] = float[](1, 4, 6, 4, 1);
    vec3 sum = vec3(0);
    for (int i = 0; i < 25; i++) {
        sum += WEIGHTS[i % 5] * WEIGHTS[i / 5] * textureLod(image, at + vec2(i % 5 - 2, i / 5 - 2) * texel, 0.0).rgb;
    }
    return sum / 256.0;
}
