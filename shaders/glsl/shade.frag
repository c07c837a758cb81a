// Lights each pixel once, from the three layers of surfaces, and maps the result to the display.

#include "frame.glsl"
#include "fade.glsl"
#include "layers.glsl"

layout(constant_id = 0) const uint VARIANT = LOOK_FULL;
const uint LOOK = VARIANT & LOOK_VOXEL_LIGHT - 1u;
const bool VOXEL_LIGHT = VARIANT >= LOOK_VOXEL_LIGHT;

layout(binding = BINDING_WORDS) uniform usampler2D solid_words;
layout(binding = BINDING_WORDS + 1u) uniform usampler2D liquid_words;
layout(binding = BINDING_WORDS + 2u) uniform usampler2D glass_words;

#include "materials.glsl"
#include "noise.glsl"
#include "normals.glsl"
#include "sky.glsl"
#include "voxel_light.glsl"
#include "lighting.glsl"
#include "slope.glsl"
#include "water.glsl"

// Its alpha says how much the pixel blooms.
layout(location = 0) out vec4 picture;

// The views that show how the terrain is made. None of their colours is magenta.
vec3 diagram(Surface s) {
    const vec3 LEVELS[9] = vec3[](vec3(0.85, 0.85, 0.8), vec3(0.85, 0.1, 0.08), vec3(0.95, 0.4, 0.04),
        vec3(0.9, 0.8, 0.06), vec3(0.12, 0.65, 0.1), vec3(0.04, 0.65, 0.65), vec3(0.07, 0.22, 0.9),
        vec3(0.3, 0.12, 0.6), vec3(0.4, 0.22, 0.1));
    vec3 colour = frame.mode == MODE_LEVELS ? LEVELS[s.level % 9u] : material_of(s).mean;
    return (0.01 + 0.9 * colour) * dot(s.normal * s.normal, vec3(0.55, 1, 0.75)) * (1.0 - 0.5 * s.occlusion);
}

vec3 behind_glass(vec3 behind, Surface s, vec3 ray) {
    Material m = material_of(s);
    vec3 p = s.position + frame.cameras[CAMERA_VIEW].fraction;
    vec4 pane = s.is_coloured ? vec4(m.mean, 0.3) : paint(m, texture_coords(s.face, p), s.footprint);
    vec3 colour = mix(behind * mix(vec3(1), m.mean, 0.6), lit(s, pane.rgb), pane.a);
    return mix(colour, air(reflect(ray, s.normal)) * openness(s.sky), 0.7 * fresnel(dot(-ray, s.normal)));
}

// Works from the far end of the ray toward the eye.
vec3 shaded(ivec2 pixel, vec3 axis_ray, vec3 depths, out float bloom) {
    vec3 ray = normalize(axis_ray), colour;
    float range = frame.range, sky_light = 15.0;
    uint word = depths.x > 0.0 ? texelFetch(solid_words, pixel, 0).r : 0u;
    // Where a waterlogged shape touches the side of its voxel, it is in front of the liquid's face.
    bool has_liquid = depths.y > depths.x * ((word >> 19 & 31u) >= LEVEL_SHAPED ? 1.001 : 1.0), has_glass = depths.z > depths.x;
    Surface liquid, glass;
    if (has_liquid) liquid = in_light(unpack_surface(texelFetch(liquid_words, pixel, 0).r, depths.y, pixel, axis_ray));
    if (has_glass) glass = in_light(unpack_surface(texelFetch(glass_words, pixel, 0).r, depths.z, pixel, axis_ray));
    bloom = 0.0;
    if (depths.x > 0.0) {
        Surface solid = in_light(unpack_surface(word, depths.x, pixel, axis_ray));
        // A liquid takes its share of the light below, on every level alike. So its bed has the sky that it has.
        if (VOXEL_LIGHT && has_liquid && !liquid.from_behind && liquid.face == 3u) solid.sky = max(solid.sky, liquid.sky);
        if (VOXEL_LIGHT && frame.submerged != 0u) solid.sky = max(solid.sky, frame.eye_sky);
        vec3 paint = albedo(solid).rgb;
        colour = lit(on_slope(solid, pixel), paint);
        range = solid.range;
        sky_light = solid.sky;
        // From afar a lamp is too small to see, and the ground that it lights shines in its place.
        vec3 lamps = lamplight(solid) * smoothstep(60.0, 1400.0, range);
        colour += 0.3 * lamps * max(solid.lamps.r, max(solid.lamps.g, solid.lamps.b));
        bloom = shine_of(solid, paint) + max(lamps.r, max(lamps.g, lamps.b));
    } else {
        colour = sky(ray);
    }
    bool glass_first = has_glass && has_liquid && depths.z < depths.y;
    uint medium = frame.submerged;
    if (glass_first) colour = behind_glass(colour, glass, ray);
    if (has_liquid) {
        medium = liquid.from_behind ? liquid.block : frame.submerged;
        colour = liquid.from_behind ? liquid_from_below(liquid, ray, colour)
            : liquid_from_above(liquid, ray, colour, max(range - liquid.range, depths.x > 0.0 ? 0.0 : 1e5));
        colour = thickened(liquid, colour);
        bloom = max(bloom * exp(-0.1 * (range - liquid.range)), 0.5 * shine_of(liquid, vec3(1)));
        range = liquid.range;
        sky_light = liquid.sky;
    }
    if (medium != 0u) {
        colour = through_liquid(colour, medium, 0.6 * range + 3.0, daylight_in(frame.eye_sky, 1.6 + ray.y));
    } else if (depths.x > 0.0 || has_liquid) {
        colour = through_air(colour, ray, range, openness(max(sky_light, frame.eye_sky)));
    }
    if (has_glass && !glass_first) {
        colour = mix(behind_glass(colour, glass, ray), colour, smoothstep(0.5, 0.9, glass.range / frame.range));
        bloom = max(bloom, shine_of(glass, vec3(1)));
    }
    return colour * frame.exposure;
}

// A film-like curve. It is applied mostly to the brightest channel, which keeps hues.
vec3 tone_map(vec3 colour) {
    vec4 c = vec4(colour, max(max(colour.r, colour.g), max(colour.b, 1e-6)));
    vec4 curved = 1.06 * c * (c + 0.3) / (c * (c + 0.5) + 0.41);
    return mix(curved.rgb, colour * (curved.a / c.a), 0.3);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 ray = ray_through(gl_FragCoord.xy), depths = depths_at(pixel);
    float nearest = max(depths.x, max(depths.y, depths.z));
    uint word = nearest == depths.x ? texelFetch(solid_words, pixel, 0).r
        : nearest == depths.y ? texelFetch(liquid_words, pixel, 0).r : texelFetch(glass_words, pixel, 0).r;
    vec3 colour;
    float bloom = 0.0;
    if (LOOK != LOOK_DIAGRAM) {
        colour = tone_map(max(shaded(pixel, ray, depths, bloom), 0.0));
        // Half a step of noise, in the picture's own scale, hides the bands in the sky.
        colour += (float((pixel.x * 2 + pixel.y * 3) & 3) - 1.5) * sqrt(colour) / 512.0;
    } else if (nearest > 0.0) {
        colour = diagram(unpack_surface(word, nearest, pixel, ray));
    } else {
        colour = frame.mode == MODE_HOLES ? vec3(1, 0, 1) : vec3(0.02, 0.025, 0.04);
    }
    if (has(FLAG_WIREFRAME) && nearest > 0.0 && word >> 31 != 0u) colour *= 0.15;
    picture = vec4(colour, bloom);
}
