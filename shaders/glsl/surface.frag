// Notes which surface a pixel sees: bits 0-15 the block, 16-18 the face, 19-23 the level or one of LEVEL_*,
// 24-30 the occlusion or OCCLUSION_CAP, 31 whether it is on its quad's edge.

#include "frame.glsl"
#include "fade.glsl"
#include "materials.glsl"

// A shader that may discard is slower, so there is a pipeline without that for frames with no fade.
layout(constant_id = 0) const uint FADES = 1u;

layout(location = 0) flat in uvec2 facts;
layout(location = 1) in vec4 place;
layout(location = 0) out uint surface;
layout(depth_less) out float gl_FragDepth;

void main() {
    vec2 at = clamp(place.xy, 0.0, 1.0);
    bool edge = any(lessThan(min(at, 1.0 - at), 0.6 * fwidth(place.xy)));
#ifdef CUTOUT
    float footprint = max(length(dFdx(place.zw)), length(dFdy(place.zw)));
    uint face = facts.x >> 16 & 7u, level = facts.x >> 19;
    if (frame.mode == MODE_SHADED && (level == 0u || level >= LEVEL_SHAPED && level != LEVEL_COLOURED)) {
        Material m = material(facts.x & 0xFFFFu, level == 0u ? face : level - LEVEL_SHAPED);
        // A pixel on a sheet's very edge must not wrap to the other one.
        vec2 inward = (0.5 - at) * 1e-3, uv = place.zw + (face == 6u ? -inward.yx : vec2(inward.x, -inward.y));
        if (is_sheet(face) ? paint_sheet(m, uv, footprint).a < 0.4 : paint(m, place.zw, footprint).a < 0.5) discard;
    }
#endif
    uint shown = facts.y >> 16 & 3u;
    if (FADES != 0u && shown == (shows_old_cut(ivec2(gl_FragCoord.xy)) ? SHOWN_FADING_IN : SHOWN_FADING_OUT)) discard;
    // Bilinear, so that it does not matter along which diagonal the quad is split.
    vec4 corners = vec4(uvec4(facts.y) >> uvec4(0, 4, 8, 12) & 15u);
    vec2 sides = mix(corners.xz, corners.yw, at.x);
    uint occlusion = uint(mix(sides.x, sides.y, at.y) * (127.0 / 15.0) + 0.5);
    if (has(FLAG_LIGHT)) occlusion = (facts.y >> 18 & 1u) == 1u ? OCCLUSION_CAP : min(occlusion, OCCLUSION_CAP - 1u);
    surface = facts.x | occlusion << 24 | uint(edge) << 31;

    // Nodes are drawn in any order, and their grown quads overlap. Neighbours put different tags in
    // the last bits of the depth, so they never tie.
    uint bits = max(floatBitsToUint(gl_FragCoord.z), 1u << 24);
    gl_FragDepth = uintBitsToFloat((bits - 32u & ~31u) | facts.y >> 24);
}
