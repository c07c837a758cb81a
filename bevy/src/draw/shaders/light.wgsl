// Reads the world's light. The formats are those of `farvox::NodeLight` and `farvox::SkyHeights`.
// A light is the sky, red, green and blue, each from 0 to 15.
#define_import_path farvox::light

#import farvox::constants::{KEY_NODE, KEY_SKY}
#import farvox::io::{CAP, Fragment, SHAPED, has_light}

// As in `farvox_draw::LightTable`, which has the same hash. A key's w is 0 if the slot is empty.
struct Slot {
    key: vec4<i32>,
    address: vec2<u32>,
    base: i32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(3) var<storage> slots: array<Slot>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var<storage> words: array<u32>;

const OPEN = vec4(15.0, 0.0, 0.0, 0.0);

fn find(kind: u32, coords: vec3<i32>) -> Slot {
    let parts = vec3<u32>(coords) * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let hash = (parts.x + parts.y + parts.z + kind) * 0x2c1b3c6du;
    let last = arrayLength(&slots) - 1u;
    var index = (hash ^ (hash >> 16u)) & last;
    while slots[index].key.w != 0 && any(slots[index].key != vec4(coords, i32(kind))) {
        index = (index + 1u) & last;
    }
    return slots[index];
}

fn find_column(level: u32, voxel: vec3<i32>) -> Slot {
    return find(KEY_SKY + level, vec3(voxel.x >> 5u, 0, voxel.z >> 5u));
}

// One channel at two heights of a column. Coordinates count from the voxel before the node.
fn read_column(node: u32, channel: u32, column: vec2<u32>, heights: vec2<u32>) -> vec2<f32> {
    let row = node + channel + 3u * column.x;
    let shift = 31u - (column.y & 31u);
    let low = words[row + 1u];
    let changes = select(countOneBits(low) + countOneBits(words[row + 2u] << shift), countOneBits(low << shift), column.y < 32u);
    let at = node + words[row] + 5u * changes;
    var inside = vec2(0u);
    for (var n = 0u; n < 4u; n++) {
        inside |= ((vec2(words[at + n]) >> ((heights - 1u) & vec2(31u))) & vec2(1u)) << vec2(n);
    }
    let ends = words[at + 4u];
    return vec2<f32>(select(select(inside, vec2(ends & 15u), heights == vec2(0u)), vec2(ends >> 4u), heights == vec2(33u)));
}

// Blends the voxel `own` with the seven toward `other`. One that differs by more than the steps to it can `cost` is
// behind a wall, and is left out.
fn blend(node: u32, own: vec3<u32>, other: vec3<u32>, shares: vec3<f32>, cost: f32) -> vec4<f32> {
    var light = vec4(0.0);
    for (var n = 0u; n < 4u; n++) {
        let channel = words[node + n] & 0xffffffu;
        var first = 0.0;
        var sums = vec2(0.0, 1e-9);
        for (var i = 0u; i < 4u && channel != 0u; i++) {
            let is_other = (vec2(i) & vec2(1u, 2u)) != vec2(0u);
            let across = select(1.0 - shares.xz, shares.xz, is_other);
            let values = read_column(node, channel, select(own.xz, other.xz, is_other), vec2(own.y, other.y));
            first = select(first, values.x, i == 0u);
            let is_near = step(abs(values - first), (f32(countOneBits(i)) + vec2(0.0, 1.0)) * cost);
            let weight = across.x * across.y * vec2(1.0 - shares.y, shares.y) * is_near;
            sums += vec2(dot(weight, values), weight.x + weight.y);
        }
        light[n] = max(sums.x / sums.y - f32(words[node + n] >> 24u), 0.0);
    }
    return light;
}

// 1 if a voxel is above the highest run of opaque ones in its column, 0 if it is in that run, and -1 if it is below.
fn place_under_sky(column: Slot, voxel: vec3<i32>) -> i32 {
    let word = words[column.address.x + u32((voxel.x & 31) * 32 + (voxel.z & 31))];
    let y = voxel.y - column.base;
    let place = select(select(-1, 0, (word >> 16u) == 0u || y >= i32(word >> 16u)), 1, word == 0u || y >= i32(word & 0xffffu));
    return select(place, 0, column.key.w == 0);
}

// The sky's light in a coarse voxel. Under cover it falls with the distance to an open column, along eight ways that end at walls.
fn coarse_sky(level: u32, voxel: vec3<i32>) -> f32 {
    let own = find_column(level, voxel);
    var sky = select(0.0, 15.0, own.key.w == 0 || place_under_sky(own, voxel) > 0);
    let reach = max(14 >> level, 4);
    var walled = 0u;
    for (var far = 1; far <= reach && sky == 0.0 && walled != 255u; far++) {
        for (var i = 0u; i < 8u; i++) {
            var way = select(vec2(far + 1, far) / 2, vec2(far, 0), i < 4u);
            way = select(vec2(-way.y, way.x), way, (i & 1u) == 0u) * select(-1, 1, (i & 2u) == 0u);
            let beside = voxel + vec3(way.x, 0, way.y);
            let place = place_under_sky(find_column(level, beside), beside);
            walled |= u32(place == 0) << i;
            if place > 0 && ((walled >> i) & 1u) == 0u {
                sky = 15.0 - 15.0 * pow((f32(far) - 0.25) / f32(reach + 1), 1.35);
            }
        }
    }
    return sky;
}

// The light in front of a fragment. `front` is its normal on the eye's side, or zero for a plant.
fn light_of(in: Fragment, front: vec3<f32>) -> vec4<f32> {
    if !has_light() {
        return OPEN;
    }
    let own_level = u32(in.node.w) & 255u;
    let offset = in.voxel * f32(1u << own_level);
    let is_cap = (in.facts.x & CAP) != 0u;
    var level = own_level;
    if is_cap {
        // A cap faces the ground of its own level, so it is lit as the level beside it is: the finer, if that is loaded.
        let block = in.node.xyz + vec3<i32>(floor(offset + front));
        let finer = max(level, 1u) - 1u;
        let has_finer = select(find_column(finer, block >> vec3(finer)).key.w, find(KEY_NODE, block >> vec3(5u)).key.w, finer == 0u) != 0;
        level = select(level + 1u, finer, has_finer && level > 0u);
    }
    let size = f32(1u << level);
    let depth = select(0.5, 0.02, (in.facts.x & SHAPED) != 0u);
    let at = (vec3<f32>(in.node.xyz & vec3(i32(size) - 1)) + offset) / size + front * depth;
    let voxel = (in.node.xyz >> vec3(level)) + vec3<i32>(floor(at));
    let holder = select(in.node.xyz >> vec3(level + 5u), voxel >> vec3(5u), is_cap);
    let slot = find(KEY_NODE + level, holder);
    var light = OPEN;
    if slot.key.w != 0 {
        let own = clamp(voxel - holder * 32 + 1, vec3(0), vec3(33));
        let other = clamp(own + select(vec3(-1), vec3(1), fract(at) >= vec3(0.5)), vec3(0), vec3(33));
        let flat_axis = select(abs(front), vec3(0.0, 1.0, 0.0), all(front == vec3(0.0)));
        light = blend(slot.address.x, vec3<u32>(own), vec3<u32>(other), abs(fract(at) - 0.5) * (1.0 - flat_axis), min(size, 4.0));
    }
    if level > 0u {
        light.x = coarse_sky(level, voxel);
    }
    return light;
}

// The share of full brightness that light of this many steps has.
fn brightness_of(steps: vec4<f32>) -> vec4<f32> {
    return max(pow(vec4(0.78), 15.0 - steps) - 0.0241, vec4(0.0)) / 0.9759;
}
