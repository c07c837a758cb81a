// Turns a pixel of a surface layer into a lit colour.

layout(binding = BINDING_SHADOW) uniform sampler2DShadow shadow_atlas;
layout(binding = BINDING_OLD_SHADOW) uniform sampler2DShadow old_shadow_atlas;

struct Surface {
    uint block;
    uint face;
    uint level;
    bool is_shaped;
    // The face of the block whose material it has. If it is coloured, `block` is the colour.
    uint texture;
    bool is_coloured;
    float occlusion;
    bool edge;
    // It is part of the cut that fades out, and takes that cut's shadows.
    bool is_old;
    // From the eye.
    vec3 position;
    float range;
    // On the eye's side.
    vec3 normal;
    bool from_behind;
    // A pixel's width there, in blocks.
    float footprint;
};

// The ray through a pixel, one block long along the camera's axis.
vec3 ray_through(vec2 pixel) {
    vec2 p = pixel / frame.size * 2.0 - 1.0;
    return frame.forward + p.x * frame.right + p.y * frame.down;
}

Surface unpack_surface(uint word, float depth, ivec2 pixel, vec3 ray) {
    Surface s;
    s.block = word & 0xFFFFu;
    s.face = word >> 16 & 7u;
    uint level = word >> 19 & 31u;
    s.is_shaped = level >= LEVEL_SHAPED;
    s.is_coloured = level == LEVEL_COLOURED;
    s.level = s.is_shaped ? 0u : level;
    s.texture = s.is_shaped ? level - LEVEL_SHAPED : s.face;
    s.occlusion = float(word >> 24 & 127u) / 127.0;
    s.edge = word >> 31 != 0u;
    s.is_old = shows_old_cut(pixel);
    s.position = ray * (frame.near / depth);
    s.range = length(s.position);
    s.normal = normal_of(s.face);
    float slant = dot(s.normal, s.position) / s.range;
    s.from_behind = slant > 0.0;
    if (s.from_behind) s.normal = -s.normal;
    s.footprint = frame.cameras[CAMERA_VIEW].pixel * frame.near / depth * pow(max(abs(slant), 0.01), -0.65);
    return s;
}

float cascade_light(uint cascade, vec3 p, bool is_old) {
    vec2 uv = (p.xy * 0.5 + 0.5 + vec2(cascade & 1u, cascade >> 1)) * 0.5;
    float light = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 nudge = (vec2(i & 1, i >> 1) - 0.5) / float(2u * SHADOW_SIZE);
        vec3 at = vec3(uv + nudge, p.z);
        light += is_old ? textureLod(old_shadow_atlas, at, 0.0) : textureLod(shadow_atlas, at, 0.0);
    }
    return light * 0.25;
}

// The share of the sun that reaches `s`. Each cascade fades into the next at its edge.
float sunlit(Surface s) {
    if (LOOK != LOOK_FULL) return 1.0;
    float light = 0.0, left = 1.0;
    for (uint i = 0u; i < CASCADES && left > 0.0; i++) {
        float texel = frame.cameras[PASS_SHADOW + i].pixel;
        vec3 lifted = s.position + (s.normal * 1.6 + frame.to_light * 0.6) * texel;
        vec3 p = (frame.cameras[PASS_SHADOW + i].clip * vec4(lifted, 1)).xyz;
        float share = (1.0 - smoothstep(CASCADE_CORE, 0.99, max(abs(p.x), abs(p.y))))
            * smoothstep(0.0, 0.1, min(p.z, 1.0 - p.z));
        if (share > 0.0) light += left * share * cascade_light(i, p, s.is_old);
        left *= 1.0 - share;
    }
    return light + left;
}

// How far `s` is lit as part of a slope, and not as the face of a cube.
float slope_share(Surface s) {
    return smoothstep(60.0, 900.0, s.range);
}

Material material_of(Surface s) {
    if (!s.is_coloured) return material(s.block, s.texture);
    vec3 encoded = vec3(uvec3(s.block) >> uvec3(0, 5, 11) & uvec3(31, 63, 31)) / vec3(31, 63, 31);
    // This style shows only the mean colour on a face.
    return Material(vec3(1), 0u, pow((encoded + 0.055) / 1.055, vec3(2.4)), STYLE_SPRITE);
}

vec4 albedo(Surface s) {
    Material m = material_of(s);
    vec3 p = s.position + frame.cameras[CAMERA_VIEW].fraction;
    ivec3 block = frame.cameras[CAMERA_VIEW].block + ivec3(floor(p - s.normal * (s.is_shaped ? 0.03 : 0.5)));
    vec4 colour = vec4(m.mean, 1);
    vec2 uv = texture_coords(s.face, p);
    if (is_sheet(s.face)) {
        block = frame.cameras[CAMERA_VIEW].block + ivec3(floor(p));
        colour = paint_sheet(m, uv, s.footprint);
    } else if (m.style == STYLE_SPRITE || m.style == STYLE_STEM) {
        // Coarse ground that a plant covers has the plant's mean colour.
    } else if (m.style == STYLE_OVERGROWN) {
        Material top = material(s.block, 3u);
        // From afar a slope shows what grows on it, and a coarse voxel's side stands for a slope.
        float far = s.level > 0u ? 1.0 : smoothstep(20.0, 160.0, s.range);
        float ragged = hash(ivec3(block.x + block.z, int(fract(uv.x) * 16.0), 0)) * 0.16;
        float hangs = smoothstep(-0.5, 0.5, (0.19 + ragged - fract(uv.y)) / s.footprint);
        colour = mix(paint(m, uv, s.footprint), paint(top, uv, s.footprint), mix(hangs, 0.85, far));
    } else if (s.footprint < 1.0) {
        colour = paint(m, uv, s.footprint);
    }
    float grain = (hash(block >> s.level) - 0.5) * clamp(1.5 - s.footprint / float(1u << s.level), 0.0, 1.0);
    grain *= 1.0 - slope_share(s);
    float patches = noise(s.position.xz, 5).x * clamp(2.0 - s.footprint / 8.0, 0.0, 1.0);
    float tracts = noise(s.position.xz, 9).x;
    colour.rgb *= 1.0 + 0.09 * grain + 0.14 * patches + tracts * vec3(0.2, 0.1, 0.02);
    return colour;
}

vec3 lit(Surface s, vec3 colour) {
    // Light passes through a plant, so both sides are lit, and much as the ground is.
    if (is_sheet(s.face)) {
        s.normal = normalize(vec3(0, 1, 0) + 0.35 * faceforward(s.normal, -frame.to_light, s.normal));
        s.from_behind = false;
    }
    // A face seen from behind is the inside of a tree's crown.
    float open = (1.0 - 0.62 * s.occlusion) * (1.0 - 0.5 * s.occlusion) * (s.from_behind ? 0.45 : 1.0);
    float turned = max(dot(s.normal, frame.to_light), 0.0);
    if (turned > 0.0) turned *= sunlit(s);
    // The sky lights from above, and the sunlit ground from below and from the side.
    vec3 bounce = frame.light * max(frame.to_light.y, 0.0) * vec3(0.1, 0.1, 0.065) + 0.35 * frame.ambient;
    vec3 around = mix(bounce, frame.ambient, 0.55 + 0.45 * s.normal.y) * (1.1 + 0.3 * dot(s.normal, frame.to_light));
    return colour * (around * open + frame.light * turned * mix(open, 1.0, 0.5));
}
