// Far steps are too small to be seen as steps. Lit as such they make a grid, which shimmers.

const int SLOPE_PAIRS = 8;

// The normal of the plane that best fits the depths around `s`, out to a few voxels. The points lie on
// a spiral: in rows, they would cross the edges of steps together, and each edge would be drawn again
// some way off.
vec3 fitted_normal(Surface s, ivec2 pixel, float voxel_pixels) {
    float ahead = dot(s.position, frame.forward), angle = frame.cameras[CAMERA_VIEW].pixel;
    float reach = clamp(3.3 * voxel_pixels, 4.0, 4.0 + 0.2 * frame.size.y);
    float steep = 1.0 / (12.0 * reach * angle);
    // Depth is linear across the picture on a plane. These are the sums of a least-squares fit.
    vec3 first = vec3(0), second = vec3(0), with_depth = vec3(0);
    for (int i = 0; i < 2 * SLOPE_PAIRS; i++) {
        float n = float(i >> 1), turn = (fract(0.191 * n + 0.5 * float(i & 1) + 0.05) - 0.5) * 6.283;
        vec2 way = vec2(cos(turn), sin(turn)) * sqrt((n + 1.0 + 0.5 * float(i & 1)) / float(SLOPE_PAIRS));
        ivec2 other = clamp(pixel + ivec2(round(way * reach)), ivec2(0), ivec2(frame.size) - 1);
        float nearer = texelFetch(solid_depth, other, 0).r * ahead / frame.near - 1.0;
        // A point on another hill hardly counts.
        float apart = nearer * nearer * steep * steep, weight = 1.0 / (1.0 + apart * apart);
        vec3 p = vec3(vec2(other - pixel) / reach, 1);
        first += weight * p;
        second += weight * p.xxy * p.xyy;
        with_depth += weight * nearer * p;
    }
    first.z += 1.0;
    vec3 spread = second - first.xxy * first.xyy / first.z + vec3(0.02, 0, 0.02);
    vec2 along = with_depth.xy - first.xy * with_depth.z / first.z;
    vec2 gradient = (spread.zx * along - spread.y * along.yx) / (spread.x * spread.z - spread.y * spread.y);
    vec3 tilt = (gradient.x * normalize(frame.right) + gradient.y * normalize(frame.down)) / (reach * angle);
    return -normalize(tilt + frame.forward * (1.0 - dot(tilt, s.position) / ahead));
}

// Turns `s` toward the slope that its step stands for.
Surface on_slope(Surface s, ivec2 pixel) {
    float share = slope_share(s);
    if (share == 0.0) return s;
    float voxel = float(1u << s.level);
    float voxel_pixels = voxel / (frame.cameras[CAMERA_VIEW].pixel * dot(s.position, frame.forward));
    vec3 slope = fitted_normal(s, pixel, voxel_pixels);
    // A cube that is magnified keeps some of its shape.
    float turn = mix(0.96, 0.72, smoothstep(5.0, 14.0, voxel_pixels / float(frame.scale)));
    s.normal = normalize(mix(s.normal, slope, turn * share));
    s.position += s.normal * voxel * share * 0.9;
    // The foot of every step is dark. Their mean is left, which grows with the slope.
    s.occlusion = mix(s.occlusion, 0.2 * length(slope.xz), 0.92 * share);
    return s;
}
