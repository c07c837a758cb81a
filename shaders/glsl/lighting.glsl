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
    bool is_model;
    bool is_cap;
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
    // The sky's light there, from 0 to 15, and the light of lamps in linear colour.
    float sky;
    vec3 lamps;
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
    s.is_coloured = level >= LEVEL_COLOURED;
    s.is_model = level == LEVEL_MODEL;
    s.level = s.is_shaped ? 0u : level;
    s.texture = s.is_shaped ? level - LEVEL_SHAPED : s.face;
    uint occlusion = word >> 24 & 127u;
    s.is_cap = has(FLAG_LIGHT) && occlusion == OCCLUSION_CAP && !s.is_model;
    s.occlusion = s.is_cap || s.is_model ? 0.0 : float(occlusion) / 127.0;
    s.sky = 15.0;
    s.lamps = vec3(0);
    s.edge = word >> 31 != 0u;
    s.is_old = shows_old_cut(pixel);
    s.position = ray * (frame.near / depth);
    s.range = length(s.position);
    s.normal = normal_of(s.face);
    if (s.is_model) {
        s.normal = unpack_normal(s.face | occlusion << 3);
        s.face = 3u;
    }
    float slant = dot(s.normal, s.position) / s.range;
    s.from_behind = slant > 0.0 && !s.is_model;
    if (s.from_behind) s.normal = -s.normal;
    s.footprint = frame.cameras[CAMERA_VIEW].pixel * frame.near / depth * pow(max(abs(slant), 0.01), -0.65);
    return s;
}

// Gives `s` the world's light.
Surface in_light(Surface s) {
    if (!VOXEL_LIGHT) return s;
    // Rounding must not put the point into a wall, and the way to the eye is always open.
    vec3 position = s.position * (1.0 - 1e-5 - 0.004 / s.range);
    bool is_flat = !s.is_model && !is_sheet(s.face), is_found = false;
    vec3 front = is_flat ? s.normal : vec3(0), within;
    vec4 light = OPEN;
    // A cap faces the ground of its own level, so it is lit as the level beside it is: the finer, if that is loaded.
    if (s.level == uint(s.is_cap)) {
        vec3 depth = front * (s.is_shaped ? 0.02 : 0.5), ignored;
        ivec3 voxel = voxel_at(position + depth, 0u, within);
        ivec3 holder = s.is_cap ? voxel : voxel_at(position - depth, 0u, ignored);
        light = node_light(0u, voxel, holder, within, is_sheet(s.face) ? vec3(0, 1, 0) : abs(front), is_found);
    }
    // A model may be beyond full detail, and a little way into the coarse ground.
    bool is_far_model = s.is_model && !is_found && s.range > 64.0;
    if (s.level != uint(s.is_cap) || is_far_model) {
        uint level = s.level;
        if (s.is_cap || is_far_model) level = loaded_level(position + front, max(s.level, 2u) - 1u, s.level);
        float voxel = float(1u << level);
        vec3 at = position + 0.5 * front * voxel;
        bool may_be_buried = false;
        if (is_far_model) {
            ivec3 own = voxel_at(at, level, within);
            may_be_buried = place_under_sky(find_light(KEY_SKY + level, (own >> 5) * ivec3(1, 0, 1)), own) >= 0;
        }
        light = coarse_light(level, at + vec3(0, may_be_buried ? 1.5 * voxel : 0.0, 0), -ivec3(front), may_be_buried);
    }
    s.sky = light.x;
    s.lamps = brightness_of(light).yzw;
    return s;
}

// The share of the open sky's ambient light that a place with this much of its light gets.
float openness(float sky) {
    return VOXEL_LIGHT ? brightness_of(vec4(sky)).x : 1.0;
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
    // With no shadow to go by, the sun shines only where the sky is all but open.
    float clouds = VOXEL_LIGHT ? cloud_light(s.position) : 1.0, unshadowed = VOXEL_LIGHT ? smoothstep(11.5, 14.8, s.sky) : 1.0;
    if (LOOK != LOOK_FULL) return clouds * unshadowed;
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
    return clouds * (light * (VOXEL_LIGHT ? smoothstep(0.0, 5.0, s.sky) : 1.0) + left * unshadowed);
}

// How far `s` is lit as part of a slope, and not as the face of a cube.
float slope_share(Surface s) {
    return s.is_model ? 0.0 : smoothstep(60.0, 900.0, s.range);
}

Material material_of(Surface s) {
    if (!s.is_coloured) return material(s.block, s.texture);
    vec3 encoded = vec3(uvec3(s.block) >> uvec3(0, 5, 11) & uvec3(31, 63, 31)) / vec3(31, 63, 31);
    // This style shows only the mean colour on a face.
    return Material(vec3(1), 0u, pow((encoded + 0.055) / 1.055, vec3(2.4)), STYLE_SPRITE);
}

vec4 albedo(Surface s) {
    Material m = material_of(s);
    if (s.is_model) return vec4(m.mean, 1);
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

// How much a surface of this colour shines by itself, from 0 to 1. Only the bright parts of a lamp do.
float shine_of(Surface s, vec3 colour) {
    if (!VOXEL_LIGHT || s.is_coloured) return 0.0;
    return brightness_of(vec4(emission_of(s.block))).x * smoothstep(0.15, 0.55, max(colour.r, max(colour.g, colour.b)));
}

// The light of lamps at `s`. Beside daylight it is hardly seen.
vec3 lamplight(Surface s) {
    float day = openness(s.sky) * min(2.0 * frame.ambient.g, 1.0);
    return s.lamps * 2.3 * (1.0 - 0.92 * day) / pow(frame.exposure, 0.8);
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
    vec3 reflected = colour * (around * openness(s.sky) * open + frame.light * turned * mix(open, 1.0, 0.5));
    if (!VOXEL_LIGHT) return reflected;
    // Lamps have no direction, so sides differ by rule. They show colours paler, or lit grass would look ill.
    open *= dot(s.normal * s.normal, vec3(0.72, s.normal.y > 0.0 ? 1.0 : 0.6, 0.86));
    reflected += mix(colour, vec3(dot(colour, vec3(0.3, 0.59, 0.11))), 0.35) * lamplight(s) * open;
    // A little is always left, so that a player can find the way out.
    reflected += colour * vec3(0.0044, 0.0049, 0.0058) * open / frame.exposure;
    return mix(reflected, colour * 2.4 / frame.exposure, shine_of(s, colour));
}
