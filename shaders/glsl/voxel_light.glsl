// Reads the world's light. The formats are those of `farvox::NodeLight` and `farvox::SkyHeights`.
// A light is the sky, red, green and blue, each from 0 to 15.

struct LightSlot {
    ivec3 coords;
    // KEY_NODE or KEY_SKY, plus the level.
    uint key;
    uvec2 address;
    // Of sky heights.
    int base;
};

// Open addressing, never more than half full. `draw/src/light_table.rs` has the same hash.
layout(binding = BINDING_LIGHTS, std430) readonly buffer Lights {
    LightSlot light_slots[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Words {
    uint words[];
};

const vec4 OPEN = vec4(15, 0, 0, 0);

// Its key is 0 if there is none.
LightSlot find_light(uint key, ivec3 coords) {
    uvec3 parts = uvec3(coords) * uvec3(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du);
    uint hash = (parts.x + parts.y + parts.z + key) * 0x2C1B3C6Du, last = uint(light_slots.length()) - 1u;
    // Returning from inside the loop gives some pixels their neighbour's slot on Mesa 22's lavapipe.
    uint index = (hash ^ hash >> 16) & last;
    while (light_slots[index].key != 0u && ivec4(light_slots[index].coords, light_slots[index].key) != ivec4(coords, key)) {
        index = index + 1u & last;
    }
    return light_slots[index];
}

// One channel at two heights of a column. Coordinates count from the voxel before the node.
vec2 read_column(Words node, uint channel, uvec2 column, uvec2 heights) {
    uint row = channel + 3u * column.x, low = node.words[row + 1u];
    int changes = column.y < 32u ? bitCount(low << 31u - column.y) : bitCount(low) + bitCount(node.words[row + 2u] << 63u - column.y);
    uint at = node.words[row] + 5u * uint(changes), ends = node.words[at + 4u];
    uvec2 y = heights - 1u & 31u, inside = uvec2(0);
    for (uint n = 0u; n < 4u; n++) inside |= (uvec2(node.words[at + n]) >> y & 1u) << n;
    return vec2(mix(mix(inside, uvec2(ends & 15u), equal(heights, uvec2(0))), uvec2(ends >> 4), equal(heights, uvec2(33))));
}

// Blends the voxel `own` with the seven toward `other`. A step changes light by `cost` at most, so a voxel that
// differs by more is behind a wall, or is one, and is left out. That keeps light from leaking.
vec4 blend_light(Words node, uvec3 own, uvec3 other, vec3 shares, float cost) {
    vec4 light = vec4(0);
    uint last = 0u;
    float blended;
    for (int n = 0; n < 4; n++) {
        uint channel = node.words[n] & 0xFFFFFFu;
        if (channel == 0u) continue;
        // Colours that share a channel share the work.
        float first, sum = 0.0, weights = 0.0;
        for (int i = 0; i < 4 && channel != last; i++) {
            bvec2 is_other = bvec2(i & 1, i & 2);
            vec2 across = mix(1.0 - shares.xz, shares.xz, is_other);
            vec2 values = read_column(node, channel, mix(own.xz, other.xz, is_other), uvec2(own.y, other.y));
            if (i == 0) first = values.x;
            vec2 steps = float(bitCount(i)) + vec2(0, 1);
            vec2 weight = across.x * across.y * vec2(1.0 - shares.y, shares.y) * step(abs(values - first), steps * cost);
            sum += dot(weight, values);
            weights += weight.x + weight.y;
        }
        if (channel != last) blended = sum / weights;
        last = channel;
        light[n] = max(blended - float(node.words[n] >> 24), 0.0);
    }
    return light;
}

// A point as a voxel of `level`, and its place within that.
ivec3 voxel_at(vec3 position, uint level, out vec3 within) {
    ivec3 eye = frame.cameras[CAMERA_VIEW].block;
    vec3 p = (vec3(eye & (1 << level) - 1) + frame.cameras[CAMERA_VIEW].fraction + position) / float(1 << level);
    within = fract(p);
    return (eye >> level) + ivec3(floor(p));
}

// The light in `voxel`, as the node that holds the voxel `holder` beside it has it. It is not blended along `flat_axis`.
vec4 node_light(uint level, ivec3 voxel, ivec3 holder, vec3 within, vec3 flat_axis, out bool is_found) {
    LightSlot slot = find_light(KEY_NODE + level, holder >> 5);
    is_found = slot.key != 0u;
    if (!is_found) return OPEN;
    ivec3 own = clamp(voxel - (holder & ~31) + 1, 0, 33);
    ivec3 other = clamp(own + ivec3(step(0.5, within)) * 2 - 1, 0, 33);
    vec3 shares = abs(within - 0.5) * (1.0 - flat_axis);
    return blend_light(Words(slot.address), uvec3(own), uvec3(other), shares, min(float(1 << level), 4.0));
}

// 1 if a voxel is above the highest run of opaque ones in its column, 0 if it is in that run, and -1 if it is below.
int place_under_sky(LightSlot column, ivec3 voxel) {
    if (column.key == 0u) return 0;
    uint word = Words(column.address).words[(voxel.x & 31) * 32 + (voxel.z & 31)];
    int y = voxel.y - column.base;
    return word == 0u || y >= int(word & 0xFFFFu) ? 1 : word >> 16 == 0u || y >= int(word >> 16) ? 0 : -1;
}

// The sky's light in a coarse voxel. Under cover it falls with the distance to a column that is open, along eight
// ways that each end at a wall. A voxel that `may_be_buried` is let out of the ground.
float coarse_sky(uint level, ivec3 voxel, bool may_be_buried) {
    ivec3 coords = ivec3(voxel.x >> 5, 0, voxel.z >> 5);
    LightSlot own = find_light(KEY_SKY + level, coords);
    if (own.key == 0u || place_under_sky(own, voxel) > 0) return 15.0;
    // Light goes 14 blocks. On the coarsest levels it goes further, and at first it falls
    // more slowly, because most cover is leaves, which let some through.
    int reach = max(14 >> level, 4), walled = 0;
    float sky = 0.0;
    for (int far = 1; far <= reach && sky == 0.0 && walled != 255; far++) {
        for (int i = 0; i < 8; i++) {
            ivec2 way = i < 4 ? ivec2(far, 0) : ivec2(far + 1, far) >> 1;
            way = (i & 1) == 0 ? way : ivec2(-way.y, way.x);
            ivec3 beside = voxel + ivec3((i & 2) == 0 ? way : -way, 0).xzy;
            ivec3 there = ivec3(beside.x >> 5, 0, beside.z >> 5);
            LightSlot column = own;
            if (there != coords) column = find_light(KEY_SKY + level, there);
            int place = place_under_sky(column, beside);
            if (place == 0 && !may_be_buried) walled |= 1 << i;
            if (place > 0 && (walled >> i & 1) == 0) sky = 15.0 - 15.0 * pow((float(far) - 0.25) / float(reach + 1), 1.35);
        }
    }
    return sky;
}

// The light in the voxel of a coarse level that is at `position`, beside the voxel that is `back` from it.
vec4 coarse_light(uint level, vec3 position, ivec3 back, bool may_be_buried) {
    vec3 within;
    bool is_found;
    ivec3 voxel = voxel_at(position, level, within);
    vec4 glow = node_light(level, voxel, voxel + back, within, vec3(abs(back)), is_found);
    return vec4(coarse_sky(level, voxel, may_be_buried), glow.yzw);
}

// The finest level from `level` on that is loaded at `position`, leaving out `skipped`.
uint loaded_level(vec3 position, uint level, uint skipped) {
    vec3 within;
    ivec3 block = voxel_at(position, 0u, within) * ivec3(1, 0, 1);
    while (level < 16u && (level == skipped || find_light(KEY_SKY + level, block >> 5u + level).key == 0u)) level++;
    return level;
}

// The share of full brightness that light of this many steps has. `farvox`'s glows go by the same ratio.
vec4 brightness_of(vec4 steps) {
    return max(pow(vec4(0.78), 15.0 - steps) - 0.0241, 0.0) / 0.9759;
}
