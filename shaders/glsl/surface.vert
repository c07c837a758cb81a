// Places a corner of a quad for the camera.

#include "quad.glsl"

// x: the pixel's word, but for its occlusion; y: the four corners' occlusion in 15ths, one of SHOWN_*, whether it is a cap, and the depth tag.
layout(location = 0) flat out uvec2 facts;
// xy: 0 to 1 across the quad; zw: texture coordinates, which only level 0 uses.
layout(location = 1) out vec4 place;

// Moves both edges at this corner outward by the same small angle, however steeply the quad is seen.
// That closes the gaps which rounding opens at T-junctions.
vec3 grow(Corner c, float angle) {
    vec3 p = c.position;
    float range = length(p), height = abs(dot(p, c.normal));
    vec2 in_plane = vec2(dot(p, c.out_u), dot(p, c.out_v));
    vec2 reach = range * min(angle * sqrt(in_plane * in_plane + height * height) / height, 0.25);
    vec3 move = c.out_u * reach.x + c.out_v * reach.y;
    // At a grazing angle that is a long way. Along the ray it shows nothing, and sideways it only
    // makes a spike, so both parts are cut short.
    vec3 ray = p / range, side = cross(ray, c.normal);
    side *= inversesqrt(max(dot(side, side), 1e-12));
    vec3 up = cross(side, ray);
    float depth_limit = MAX_GROWTH * float(1u << (c.state & 255u)), side_limit = 3.0 * angle * range;
    if (length(move) < min(depth_limit, side_limit)) return p + move;
    return p + ray * clamp(dot(move, ray), -depth_limit, depth_limit)
        + side * clamp(dot(move, side), -side_limit, side_limit) + up * dot(move, up);
}

// How far the wind moves a corner of a plant. It is along the axis that the sheet's texture does not follow.
vec3 sway(Corner c) {
    vec2 at = vec2((nodes[gl_InstanceIndex].origin.xz + ivec2(c.voxel.xz)) & 255) * radians(360.0 / 256.0);
    float gust = sin(frame.seconds * 1.1 - dot(at, vec2(11, 7))), flutter = sin(frame.seconds * 2.9 + dot(at, vec2(67, 97)));
    return (0.09 * gust + 0.035 * flutter) * (c.face == 6u ? vec3(c.end.x, 0, 0) : vec3(0, 0, c.end.y));
}

void main() {
    Corner c = read_corner(CAMERA_VIEW);
    float away = dot(c.position, c.normal);
    // `away` is exact, and so the same at all four corners, only for a normal along an axis.
    bool is_slanted = c.form == FORM_SHEET || c.form == FORM_SLOPE, edge_on = away == 0.0 && !is_slanted;
    bool skip = now.list == LIST_OPAQUE || c.form == FORM_DIVIDER ? away >= 0.0 : edge_on;
    vec3 position = is_slanted ? c.position : grow(c, frame.cameras[CAMERA_VIEW].growth);
    if (has(FLAG_WIND) && c.form == FORM_SHEET) position += sway(c);
    gl_Position = skip ? NOWHERE : frame.cameras[CAMERA_VIEW].clip * vec4(position, 1);

    uint block = c.quad.y & 0xFFFFu, level = c.state & 31u;
    // A plant is darker toward its foot.
    uint occlusion = c.form == FORM_SHEET ? (c.face == 6u ? 0x11u : 0x05u) : c.form == 0u || c.form == FORM_BOX ? c.quad.y >> 16 : 0u;
    uvec4 corners = (uvec4(occlusion) >> uvec4(0, 2, 4, 6) & 3u) * 5u;
    if (c.form == FORM_BOX) {
        level = LEVEL_SHAPED + (c.quad.y >> 24 & 7u);
        uvec3 colour = uvec3(c.shape.y) >> uvec3(3, 10, 19) & uvec3(31, 63, 31);
        if (level == LEVEL_COLOURED) block = colour.r | colour.g << 5 | colour.b << 11;
        vec4 extent = extent_of(c), all = vec4(corners);
        corners = uvec4(mix(mix(all.xxxx, all.yyyy, extent.xzxz), mix(all.zzzz, all.wwww, extent.xzxz), extent.yyww) + 0.5);
    }
    facts.x = block | c.face << 16 | level << 19;
    facts.y = corners.x | corners.y << 4 | corners.z << 8 | corners.w << 12 | c.state & 0xFFFF0000u | uint(c.is_cap) << 18;
    place = vec4(c.end, texture_coords(c.face, c.voxel));
}
