// Liquids: their surface, and what they do to the light that crosses them.

// `colour` as it looks through `range` blocks of a liquid, which gets `light`.
vec3 through_liquid(vec3 colour, uint block, float range, vec3 light) {
    vec3 tint = max(material(block, 3u).mean, 1e-3);
    vec3 absorbed = 0.07 - 0.075 * log(tint / max(tint.r, max(tint.g, tint.b))) * vec3(1, 0.3, 1);
    return mix(tint * 0.3 * light, colour, exp(-absorbed * range));
}

// The daylight in a liquid that has this much of the sky's light, and this share of the sun.
vec3 daylight_in(float sky, float sun) {
    return (frame.ambient + frame.light * frame.to_light.y * sun) * openness(sky);
}

vec3 rippled(Surface s) {
    vec2 slope = vec2(0);
    for (int scale = 0; scale <= 6; scale += 2) {
        float clear = clamp(1.0 - 2.0 * s.footprint / float(1 << scale), 0.0, 1.0);
        vec2 drift = frame.seconds * float(scale + 1) * ((scale & 2) == 0 ? vec2(0.5, 0.2) : vec2(-0.2, 0.3));
        if (clear > 0.0) slope += noise(s.position.xz + drift, scale).yz * clear / float(scale + 2);
    }
    return normalize(s.normal + 0.075 * abs(s.normal.y) * vec3(slope.x, 0, slope.y));
}

// Whether `point` is behind a solid surface that is further away than `from`, and at which pixel.
bool behind_land(vec3 point, float from, out vec2 pixel) {
    vec4 p = frame.cameras[CAMERA_VIEW].clip * vec4(point, 1);
    pixel = (p.xy / p.w * 0.5 + 0.5) * frame.size;
    if (abs(p.y) >= p.w) return false;
    // Just past the side of the picture, the land is much as it is at the side.
    pixel.x = clamp(pixel.x, 0.5, frame.size.x - 0.5);
    float depth = texelFetch(solid_depth, min(ivec2(pixel), ivec2(frame.size) - 1), 0).r;
    return depth * p.w > frame.near && depth * from < frame.near;
}

// What is seen from `s` along `ray`: land, where the picture has it, or else the sky.
vec3 mirrored(Surface s, vec3 ray) {
    vec3 colour = under_clouds(air(ray), ray) * openness(s.sky);
    if (LOOK != LOOK_FULL) return colour;
    float from = dot(s.position, frame.forward), near = 0.0, far = 0.01 * s.range + 0.2;
    vec2 pixel;
    bool hit = false;
    for (int i = 0; i < 26 && !hit; i++) {
        near = i == 0 ? 0.0 : far;
        far *= 1.4;
        hit = behind_land(s.position + ray * far, from, pixel);
    }
    if (!hit) return colour;
    for (int i = 0; i < 5; i++) {
        float middle = 0.5 * (near + far);
        vec2 there;
        if (behind_land(s.position + ray * middle, from, there)) {
            far = middle;
            pixel = there;
        } else {
            near = middle;
        }
    }
    ivec2 at = min(ivec2(pixel), ivec2(frame.size) - 1);
    Surface land = unpack_surface(texelFetch(solid_words, at, 0).r, texelFetch(solid_depth, at, 0).r, at, ray_through(pixel));
    land = in_light(land);
    vec3 seen = through_air(lit(on_slope(land, at), albedo(land).rgb), land.position / land.range, land.range, openness(s.sky));
    float below_top = clamp(pixel.y / frame.size.y * 20.0, 0.0, 1.0);
    float passed_behind = smoothstep(0.3, 0.8, distance(land.position, s.position + ray * far) / far);
    return mix(colour, seen, below_top * (1.0 - passed_behind));
}

float fresnel(float facing) {
    return 0.02 + 0.98 * pow(1.0 - clamp(facing, 0.0, 0.999), 5.0);
}

// The surface `s` from the air, with `behind` lying `range` blocks further along `ray`.
vec3 liquid_from_above(Surface s, vec3 ray, vec3 behind, float range) {
    vec3 normal = rippled(s), bounced = reflect(ray, normal);
    if (s.normal.y > 0.0) bounced.y = abs(bounced.y);
    float sun = sunlit(s);
    // The light went down to the bed, and comes back bent toward the vertical.
    float depth = range * abs(ray.y);
    vec3 below = through_liquid(behind, s.block, min(range, 1.5 * depth + 0.1 * range) + depth + 2.0,
        daylight_in(s.sky, 0.4 + 0.6 * sun) + lamplight(s));
    // Waves too small to see still spread the sun's glint, and turn their faces to a low eye.
    float rough = clamp(s.footprint / 3.0, 0.0, 1.0), sharpness = mix(900.0, 90.0, rough);
    float glint = pow(max(dot(bounced, frame.to_light), 1e-4), sharpness) * sharpness * 0.03;
    return mix(below, mirrored(s, bounced) + frame.light * glint * sun,
        0.03 + 0.9 * fresnel(0.8 * dot(-ray, normal) + 0.03 + 0.04 * rough));
}

// `clear` is how the surface `s` would look if it were water.
vec3 thickened(Surface s, vec3 clear) {
    Material m = material(s.block, s.face);
    if (m.style < STYLE_MURKY) return clear;
    vec4 film = paint(m, texture_coords(s.face, s.position + frame.cameras[CAMERA_VIEW].fraction), s.footprint);
    if (m.style == STYLE_MURKY) return mix(clear, lit(s, film.rgb), film.a);
    float heat = noise(s.position.xz + 0.2 * frame.seconds, 1).x + noise(s.position.xz - 0.1 * frame.seconds, 0).x;
    return film.rgb * (1.3 + heat * vec3(1.0, 1.5, 1.0) * clamp(1.0 - s.footprint, 0.0, 1.0)) / frame.exposure;
}

// The surface `s` from within: a window on `behind` overhead, and a mirror further out.
vec3 liquid_from_below(Surface s, vec3 ray, vec3 behind) {
    vec3 normal = normalize(s.normal + 4.0 * (rippled(s) - s.normal));
    float window = smoothstep(0.3, 0.75, dot(-ray, normal));
    vec3 mirror = through_liquid(vec3(0), s.block, 1e3, daylight_in(s.sky, 1.6 + 9.0 * dot(-ray, normal)));
    return mix(mirror, behind, window);
}
