// Places a corner of a quad for the camera.

#include "quad.glsl"

// x: the pixel's word, but for its occlusion; y: the four corners' occlusion, one of SHOWN_*, and the depth tag.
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

void main() {
    Corner c = read_corner(CAMERA_VIEW);
    float away = dot(c.position, c.normal);
    // `away` is exact, and so the same at all four corners, only for a normal along an axis.
    bool edge_on = away == 0.0 && c.form != FORM_SHEET;
    bool skip = now.list == LIST_OPAQUE || c.form == FORM_DIVIDER ? away >= 0.0 : edge_on;
    vec3 position = c.form == FORM_SHEET ? c.position : grow(c, frame.cameras[CAMERA_VIEW].growth);
    gl_Position = skip ? NOWHERE : frame.cameras[CAMERA_VIEW].clip * vec4(position, 1);

    facts.x = (c.quad.y & 0xFFFFu) | c.face << 16 | (c.state & 31u) << 19;
    // A plant is darker toward its foot.
    uint occlusion = c.form == FORM_SHEET ? (c.face == 6u ? 0x11u : 0x05u) : c.form == 0u ? c.quad.y >> 16 & 255u : 0u;
    facts.y = occlusion | (c.state >> 16) << 8;
    place = vec4(c.end, texture_coords(c.face, vec3(c.voxel)));
}
