// The colour of a fragment, and whether it is left out.
#define_import_path farvox::paint

#import farvox::constants::{SHOWN_FADING_IN, SHOWN_FADING_OUT, STYLE_BITS, STYLE_OVERGROWN, STYLE_SPRITE, STYLE_STEM}
#import farvox::io::{COLOURED, CUTOUT, Fragment, fade_progress, last_mipmap}

// As `farvox_draw::Material`.
struct Material {
    tint: vec3<f32>,
    tile: u32,
    mean: vec3<f32>,
    style: u32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(2) var<storage> materials: array<Material>;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var textures: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var textures_sampler: sampler;

struct Paint {
    colour: vec4<f32>,
    mean: vec3<f32>,
    // One of STYLE_*, and the highest channel of the block's emission.
    style: u32,
    emission: f32,
    // A pixel's width, in blocks.
    footprint: f32,
}

// From 0 to 1.
fn hash(cell: vec3<i32>) -> f32 {
    let parts = vec3<u32>(cell) * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let sum = parts.x ^ parts.y ^ parts.z;
    return f32(((sum ^ (sum >> 15u)) * 0x2c1b3c6du) >> 8u) / 16777216.0;
}

// As `farvox::Quad::texture_coords`.
fn texture_coords(face: u32, p: vec3<f32>) -> vec2<f32> {
    let side = select(face, face * 4u - 23u, face >= 6u);
    let turn = f32(side & 1u) * 2.0 - 1.0;
    return select(select(vec2(turn * p.x, -p.y), vec2(p.x, turn * p.z), side < 4u), vec2(-turn * p.z, -p.y), side < 2u);
}

// Unless it `repeats`, the opposite edge does not bleed in.
fn sample(material: Material, at: vec2<f32>, footprint: f32, repeats: bool) -> vec4<f32> {
    let across = textureDimensions(textures).x >> last_mipmap();
    let side = f32(1u << last_mipmap());
    let lod = log2(footprint * side);
    var uv = at;
    if across > 1u || !repeats {
        let margin = min(exp2(max(ceil(lod), 0.0)) / side, 1.0) * 0.5;
        let tile = vec2(material.tile, material.tile / across) % across;
        uv = clamp(fract(uv), vec2(margin), vec2(1.0 - margin)) + vec2<f32>(tile);
    }
    let texel = textureSampleLevel(textures, textures_sampler, uv / f32(across), material.tile / (across * across), lod);
    if (material.style & ((1u << STYLE_BITS) - 1u)) == STYLE_STEM {
        return vec4(texel.r * material.tint + (texel.g - texel.r) * vec3(0.17, 0.42, 0.06), texel.a);
    }
    return texel * vec4(material.tint, 1.0);
}

// Call it before anything is discarded.
fn paint_of(in: Fragment) -> Paint {
    let level = u32(in.node.w) & 255u;
    let block = in.facts.x & 0xffffu;
    let face = (in.facts.x >> 16u) & 7u;
    let look = (in.facts.x >> 19u) & 15u;
    let uv = texture_coords(face, in.voxel * f32(1u << level));
    let spread = vec2(length(dpdx(uv)), length(dpdy(uv)));
    let footprint = max(pow(max(spread.x, spread.y), 0.65) * pow(min(spread.x, spread.y), 0.35), 1e-6);
    let material = materials[block * 8u + (look & 7u)];
    let style = material.style & ((1u << STYLE_BITS) - 1u);
    var paint = Paint(vec4(material.mean, 1.0), material.mean, style, f32(material.style >> STYLE_BITS), footprint);
    if look == COLOURED {
        paint.colour = vec4(pow((unpack4x8unorm(in.facts.z).rgb + 0.055) / 1.055, vec3(2.4)), 1.0);
        paint.mean = paint.colour.rgb;
        paint.emission = 0.0;
    } else if face >= 6u {
        // A pixel on a sheet's very edge must not wrap to the other one, and coarse mipmaps would lose its thin parts.
        let inward = clamp(in.across, vec2(1e-3), vec2(0.999)) - in.across;
        paint.colour = sample(material, uv + select(vec2(inward.x, -inward.y), -inward.yx, face == 6u), min(footprint, 0.1), false);
    } else if style == STYLE_OVERGROWN {
        // From afar a slope shows what grows on it, and a coarse voxel's side stands for a slope.
        let far = select(smoothstep(0.03, 0.25, footprint), 1.0, level > 0u);
        let ragged = hash(vec3(i32(floor(uv.x * 16.0)), 0, 0)) * 0.16;
        let hangs = mix(smoothstep(-0.5, 0.5, (0.19 + ragged - fract(uv.y)) / footprint), 0.85, far);
        paint.colour = mix(sample(material, uv, footprint, true), sample(materials[block * 8u + 3u], uv, footprint, true), hangs);
    } else if style != STYLE_SPRITE && style != STYLE_STEM {
        paint.colour = sample(material, uv, footprint, true);
    }
    return paint;
}

// Leaves out the holes of leaves and plants, and the pixels that a fade gives to the other cut.
fn discard_unseen(in: Fragment, paint: Paint) {
#ifdef TERRAIN_DISCARDS
    // An ordered dither of 64 steps.
    let y = u32(in.position.y);
    let x = u32(in.position.x) ^ y;
    let order = ((x & 1u) << 5u) | ((y & 1u) << 4u) | ((x & 2u) << 2u) | ((y & 2u) << 1u) | ((x & 4u) >> 1u) | ((y & 4u) >> 2u);
    let hidden = select(SHOWN_FADING_OUT, SHOWN_FADING_IN, (f32(order) + 0.5) / 64.0 >= fade_progress());
    let least = select(0.5, 0.4, ((in.facts.x >> 16u) & 7u) >= 6u);
    if (u32(in.node.w) >> 8u) == hidden || ((in.facts.x & CUTOUT) != 0u && paint.colour.a < least) {
        discard;
    }
#endif
}
