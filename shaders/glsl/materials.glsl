// What each face of each block looks like.

#include "faces.glsl"

struct Material {
    // The texture times `tint` is the colour, whose mean is `mean`.
    vec3 tint;
    uint tile;
    vec3 mean;
    // One of STYLE_*. In the table, the emission is above it.
    uint style;
};

layout(binding = BINDING_MATERIALS, std430) readonly buffer Materials {
    Material materials[];
};
// The last mipmap has a texel for each tile. A layer is one tile, unless there are too many for that.
layout(binding = BINDING_TEXTURES) uniform sampler2DArray textures;

uint material_index(uint block, uint face) {
    return min(block * 8u + face, uint(materials.length()) - 1u);
}

Material material(uint block, uint face) {
    Material m = materials[material_index(block, face)];
    m.style &= (1u << STYLE_BITS) - 1u;
    return m;
}

// The highest channel of a block's emission, from 0 to 15.
float emission_of(uint block) {
    return float(materials[material_index(block, 0u)].style >> STYLE_BITS);
}

// `footprint` is a pixel's width in blocks. Unless `repeats`, the opposite edge does not bleed in.
vec4 paint(Material m, vec2 uv, float footprint, bool repeats) {
    uint width = uint(textureSize(textures, 0).x), across = width >> frame.last_mipmap;
    float side = float(1u << frame.last_mipmap), lod = log2(footprint * side);
    if (across > 1u || !repeats) {
        float margin = min(exp2(max(ceil(lod), 0.0)) / side, 1.0) * 0.5;
        uv = clamp(fract(uv), margin, 1.0 - margin) + vec2(m.tile % across, m.tile / across % across);
    }
    vec4 texel = textureLod(textures, vec3(uv / float(across), m.tile / (across * across)), lod);
    if (m.style != STYLE_STEM) return texel * vec4(m.tint, 1);
    return vec4(texel.r * m.tint + (texel.g - texel.r) * vec3(0.17, 0.42, 0.06), texel.a);
}

vec4 paint(Material m, vec2 uv, float footprint) {
    return paint(m, uv, footprint, true);
}

// Coarser mipmaps would lose a plant's thin parts.
vec4 paint_sheet(Material m, vec2 uv, float footprint) {
    return paint(m, uv, min(footprint, 0.1), false);
}
