// What each face of each block looks like.

struct Material {
    // The texture times `tint` is the colour, whose mean is `mean`.
    vec3 tint;
    float layer;
    vec3 mean;
    // How much of the top face's look hangs over this one's upper edge, in blocks.
    float fringe;
};

layout(binding = BINDING_MATERIALS, std430) readonly buffer Materials {
    Material materials[];
};
layout(binding = BINDING_TEXTURES) uniform sampler2DArray textures;

Material material(uint block, uint face) {
    return materials[min(block * 6u + face, uint(materials.length()) - 1u)];
}

// `footprint` is a pixel's width in blocks.
vec4 paint(Material m, vec2 uv, float footprint) {
    float lod = log2(footprint * float(textureSize(textures, 0).x));
    return textureLod(textures, vec3(uv.x, -uv.y, m.layer), lod) * vec4(m.tint, 1);
}
