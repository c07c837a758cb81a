// The sky, and the air between the eye and what it sees.

float altitude() {
    return float(frame.cameras[CAMERA_VIEW].block.y) + frame.cameras[CAMERA_VIEW].fraction.y;
}

// The light that a great depth of air sends back along `ray`.
vec3 air(vec3 ray) {
    float up = max(ray.y, 0.0), to_sun = dot(ray, frame.to_sun) * 0.5 + 0.5;
    float low = exp(-up * 7.0);
    vec3 colour = mix(frame.zenith, frame.horizon, 0.72 * low + 0.28 * (1.0 - up) * (1.0 - up));
    float glow = to_sun * to_sun * to_sun * (0.05 + 0.7 * low) + 0.5 * pow(max(to_sun, 0.0), 40.0);
    // The glow takes the place of the blue, which would turn it pink.
    return colour * exp(-glow * (frame.glow.r - frame.glow.b) * vec3(0.3, 0.3, 1.1)) + frame.glow * glow;
}

const float CLOUD_HEIGHT = 3600.0;

// The clouds where `ray` meets them, from a point that is `from` the eye: their place, and the broad part of their density.
float clouds_along(vec2 from, vec3 ray, out vec2 at, out vec3 middle, out vec3 fine) {
    at = from + ray.xz * (CLOUD_HEIGHT / (ray.y + 0.1)) + frame.seconds * vec2(14, 5);
    vec3 wide = noise(at, 13);
    middle = noise(at + 500.0 * wide.yz, 11);
    fine = noise(at + 130.0 * middle.yz, 10);
    return 0.3 * wide.x + 0.6 * middle.x + 0.36 * fine.x;
}

// The share of the sun that the clouds let through to `position`.
float cloud_light(vec3 position) {
    vec2 at;
    vec3 middle, fine;
    float density = clouds_along(position.xz - frame.to_light.xz * ((altitude() + position.y) / (frame.to_light.y + 0.1)),
        frame.to_light, at, middle, fine) + 0.22 * noise(at + 50.0 * fine.yz, 9).x;
    return 1.0 - 0.6 * smoothstep(0.17, 0.3, density) * (1.0 - smoothstep(0.8, 1.0, (altitude() + position.y) / CLOUD_HEIGHT));
}

vec3 under_clouds(vec3 behind, vec3 ray) {
    float fade = smoothstep(0.015, 0.16, ray.y);
    if (fade == 0.0) return behind;
    vec2 at;
    vec3 middle, fine;
    float broad = clouds_along(vec2(0), ray, at, middle, fine);
    float detail = 0.22 * noise(at + 50.0 * fine.yz, 9).x
        + (0.13 * noise(at, 8).x + 0.08 * noise(at, 7).x + 0.05 * noise(at, 6).x) * smoothstep(0.05, 0.3, ray.y);
    float density = broad + detail;
    float cover = smoothstep(0.07, 0.26, density);
    // The side of a cloud that thins out toward the light is the bright one.
    float rim = -dot(middle.yz + 0.5 * fine.yz, frame.to_light.xz);
    float lit = clamp(0.85 + 0.25 * rim + detail - 1.6 * max(density - 0.2, 0.0), 0.15, 1.0);
    vec3 cloud = 0.75 * frame.ambient + 0.1 * frame.horizon + (0.75 * frame.light + 0.3 * frame.glow) * lit;
    return mix(behind, cloud, cover * fade * 0.94);
}

float disc(vec3 ray, vec3 centre, float radius) {
    return 1.0 - smoothstep(0.85 * radius, radius, distance(ray, centre));
}

vec3 sky(vec3 ray) {
    vec3 lights = disc(ray, frame.to_sun, 0.02) * (8.0 * frame.glow + 6.0 * frame.light)
        + disc(ray, -frame.to_sun, 0.022) * frame.night * vec3(1.5, 1.6, 1.8);
    float from_sun = distance(ray, frame.to_sun);
    lights += (frame.glow + frame.light) * (1.0 - frame.night) * 0.8 * exp(-from_sun * 22.0);
    if (frame.night > 0.0) {
        vec3 at = ray * 160.0;
        float star = max(hash(ivec3(floor(at))) - 0.985, 0.0) * 90.0;
        lights += frame.night * star * star * max(1.0 - 2.2 * length(fract(at) - 0.5), 0.0);
    }
    return under_clouds(air(ray) + lights * smoothstep(0.0, 0.03, ray.y), ray);
}

// The mean density along a rise of `rise` blocks, of a gas that thins by e every `height` blocks.
float mean_density(float rise, float height) {
    float from = clamp(altitude() / height, 0.0, 40.0);
    float to = clamp((altitude() + rise) / height, 0.0, 40.0);
    return abs(to - from) < 0.01 ? exp(-from) : (exp(-from) - exp(-to)) / (to - from);
}

// `colour` as it looks from `range` blocks away. At the end of the view range it has become the sky.
// `open` is the share of daylight that the air has. `View::haze` does the same.
vec3 through_air(vec3 colour, vec3 ray, float range, float open) {
    float rise = ray.y * range;
    vec3 depth = range * (vec3(0.75e-5, 1.15e-5, 2.1e-5) * mean_density(rise, 5000.0)
        + 3.2e-5 * mean_density(rise, 450.0));
    // A haze that soon reaches its limit sets near ridges apart without drowning far ones.
    depth += vec3(0.045, 0.065, 0.11) * (1.0 - exp(-range / 2500.0));
    colour = mix(air(vec3(ray.x, min(ray.y, 0.1), ray.z)) * 0.9 * open, colour, exp(-depth));
    float edge = smoothstep(mix(0.55, 0.78, min(frame.range / 20000.0, 1.0)), 0.98, range / frame.range);
    return edge > 0.0 ? mix(colour, sky(ray) * open, edge) : colour;
}
