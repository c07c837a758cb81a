// Smooths the shaded picture's edges and writes it, with its depth, to the application's target.

#include "frame.glsl"
#include "layers.glsl"

layout(binding = BINDING_PICTURE) uniform sampler2D picture;
layout(binding = BINDING_BLOOM + 2u) uniform sampler2D bloom;
layout(location = 0) out vec4 target;

vec3 sample_at(vec2 pixel) {
    return textureLod(picture, pixel / frame.size, 0.0).rgb;
}

float brightness(vec3 colour) {
    return sqrt(dot(colour, vec3(0.3, 0.59, 0.11)));
}

// Where there is an edge, blurs along it and not across it.
vec3 smoothed(vec2 pixel) {
    vec3 centre = texelFetch(picture, ivec2(pixel), 0).rgb;
    vec4 around = vec4(brightness(sample_at(pixel + vec2(-0.5, -0.5))), brightness(sample_at(pixel + vec2(0.5, -0.5))),
        brightness(sample_at(pixel + vec2(-0.5, 0.5))), brightness(sample_at(pixel + vec2(0.5, 0.5))));
    float least = min(brightness(centre), min(min(around.x, around.y), min(around.z, around.w)));
    float most = max(brightness(centre), max(max(around.x, around.y), max(around.z, around.w)));
    vec2 along = vec2(dot(around, vec4(-1, -1, 1, 1)), dot(around, vec4(1, -1, 1, -1)));
    if (most - least < 0.02 + 0.06 * most) return centre;
    along /= length(along) + 1e-4;
    vec3 close = 0.5 * (sample_at(pixel + 0.5 * along) + sample_at(pixel - 0.5 * along));
    // An edge that is nearly level or upright has long steps, and needs a longer blur.
    along = clamp(along / (8.0 * min(abs(along.x), abs(along.y)) + 1e-3), -2.0, 2.0);
    vec3 wide = 0.5 * close + 0.25 * (sample_at(pixel + 1.5 * along) + sample_at(pixel - 1.5 * along));
    return brightness(wide) < least || brightness(wide) > most ? close : wide;
}

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * int(frame.scale);
    vec3 colour = vec3(0);
    for (uint i = 0u; i < frame.scale * frame.scale; i++) {
        ivec2 pixel = first + ivec2(i % frame.scale, i / frame.scale);
        colour += has(FLAG_SMOOTH) ? smoothed(vec2(pixel) + 0.5) : texelFetch(picture, pixel, 0).rgb;
    }
    colour /= float(frame.scale * frame.scale);
    if (has(FLAG_LIGHT)) {
        colour += (1.0 - colour) * textureLod(bloom, gl_FragCoord.xy * float(frame.scale) / frame.size, 0.0).rgb;
    }
    if (has(FLAG_ENCODE_SRGB)) {
        colour = mix(1.055 * pow(max(colour, 1e-6), vec3(1.0 / 2.4)) - 0.055, 12.92 * colour, lessThan(colour, vec3(0.0031308)));
    }
    target = vec4(colour, 1);
    vec3 depths = depths_at(first);
    gl_FragDepth = has(FLAG_SOLID_DEPTH) ? depths.x : max(depths.x, max(depths.y, depths.z));
}
