// The depths of the nearest solid, liquid and glass surface at each pixel; 0 where there is none.

layout(binding = BINDING_DEPTHS) uniform sampler2D solid_depth;
layout(binding = BINDING_DEPTHS + 1u) uniform sampler2D liquid_depth;
layout(binding = BINDING_DEPTHS + 2u) uniform sampler2D glass_depth;

vec3 depths_at(ivec2 pixel) {
    return vec3(texelFetch(solid_depth, pixel, 0).r, texelFetch(liquid_depth, pixel, 0).r,
        texelFetch(glass_depth, pixel, 0).r);
}
