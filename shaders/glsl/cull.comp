// Decides which groups of which nodes one pass draws, and writes their commands.
//
// The early pass takes the nodes that were visible in the last frame. The late pass tests every node
// against the depth that those left, and takes the rest of the visible ones.

#include "frame.glsl"
#include "nodes.glsl"
#include "visible.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

struct Command {
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
};

layout(binding = BINDING_VISIBLE, std430) buffer Visible {
    uint was_visible[];
};
layout(binding = BINDING_DRAWS, std430) buffer Draws {
    // For each pass, the length of each list and then the quads in all of them.
    uint counters[PASSES * (LISTS + 1u)];
    Command commands[];
};

// Whether the box can shade a pixel that reads this cascade. Its shadow has to reach into the
// camera's view, and somewhere that a finer cascade does not cover.
bool shades_view(vec3 low, vec3 high) {
    vec3 centre = 0.5 * (low + high), reach = 0.5 * (high - low) + 4.0 * frame.cameras[now.pass].pixel;
    mat4 rows = transpose(frame.cameras[CAMERA_VIEW].clip);
    for (int i = 0; i < 4; i++) {
        vec3 inward = rows[3].xyz + rows[i >> 1].xyz * float((i & 1) * 2 - 1);
        // Far surfaces look up their shadow from a little way off.
        float inside = dot(inward, centre) + dot(abs(inward), reach + 0.02 * length(centre));
        if (inside < 0.0 && dot(inward, frame.to_light) >= 0.0) return false;
    }
    if (now.pass == PASS_SHADOW) return true;
    rows = transpose(frame.cameras[now.pass - 1u].clip);
    vec2 furthest = abs(vec4(centre, 1) * mat2x4(rows)) + vec2(dot(abs(rows[0].xyz), reach), dot(abs(rows[1].xyz), reach));
    return max(furthest.x, furthest.y) > CASCADE_CORE;
}

// The directions, as bits, in which a face somewhere in the box can be turned to the camera.
uint facing(vec3 low, vec3 high) {
    bool sun = now.pass >= PASS_SHADOW;
    uvec3 negative = uvec3(greaterThan(sun ? -frame.to_light : high, vec3(0)));
    uvec3 positive = uvec3(lessThan(sun ? -frame.to_light : low, vec3(0)));
    uvec3 bits = (negative | positive << 1) << uvec3(0, 2, 4);
    return bits.x | bits.y | bits.z;
}

// How many of a group's quads to draw. Seen from the ground, most nodes reach both above and below
// the eye, and only their lower top faces can be seen.
uint quads_of(uint node, uint group) {
    uint start = nodes[node].starts[group], end = nodes[node].starts[group + 1u];
    if (group != GROUP_TOPS || now.pass >= PASS_SHADOW || !has(FLAG_FRUSTUM)) return end - start;
    int eye = frame.cameras[CAMERA_CULLING].block.y - nodes[node].origin.y >> (nodes[node].state & 255u);
    for (uint below = start; below < end && eye < 32;) {
        uint middle = (below + end) / 2u;
        if (int(Quads(nodes[node].address).quads[middle].x >> 5 & 31u) < eye) {
            below = middle + 1u;
        } else {
            end = middle;
        }
    }
    return end - start;
}

// One node's commands are consecutive, so the order within a node never changes.
void emit(uint node, uint list, uint groups) {
    uint quads = 0u;
    groups = (groups | groups << GROUPS) & nodes[node].groups;
    for (uint rest = groups; rest != 0u; rest &= rest - 1u) {
        uint group = findLSB(rest);
        uint count = quads_of(node, group);
        quads += count;
        if (count == 0u) groups ^= 1u << group;
    }
    if (groups == 0u) return;
    uint first = now.pass * (LISTS + 1u);
    atomicAdd(counters[first + LISTS], quads);
    uint at = frame.list_starts[list >> 2][list & 3u] + atomicAdd(counters[first + list], bitCount(groups));
    for (; groups != 0u; groups &= groups - 1u) {
        uint group = findLSB(groups);
        commands[at++] = Command(quads_of(node, group) * 6u, 1u, 0u, nodes[node].starts[group] * 4u, node);
    }
}

ivec3 unpack_corner(uint bytes) {
    return ivec3(uvec3(bytes) >> uvec3(0, 8, 16) & 255u);
}

void main() {
    uint node = gl_GlobalInvocationID.x;
    if (node >= frame.node_count) return;
    uint state = nodes[node].state, shown = state >> 16 & 3u;
    bool drawn_early = has(FLAG_OCCLUSION) && was_visible[node] != 0u;
    if (shown == 0u || (now.pass == PASS_EARLY && !drawn_early)) return;

    uint camera = max(now.pass, CAMERA_CULLING), level = state & 255u;
    vec3 low = from_eye(camera, nodes[node].origin, level, unpack_corner(nodes[node].low), vec3(0));
    vec3 high = from_eye(camera, nodes[node].origin, level, unpack_corner(nodes[node].high), vec3(0));
    bool sun = now.pass >= PASS_SHADOW;
    uint faces = 63u;
    if (sun || has(FLAG_FRUSTUM)) {
        faces = facing(low, high);
        float pad = MAX_GROWTH * float(1u << level)
            + 8.0 * frame.cameras[camera].growth * (sun ? 1.0 : length(max(-low, high)));
        bool test_depth = now.pass == PASS_LATE && has(FLAG_OCCLUSION);
        bool seen = visible(camera, low - pad, high + pad, test_depth);
        if (test_depth) was_visible[node] = uint(seen);
        if (!seen || (sun && has(FLAG_FRUSTUM) && !shades_view(low, high))) return;
    }

    uint opaque = faces | (faces & state >> 8) << GROUP_CAPS;
    if (sun && shown != SHOWN_WHOLE) {
        emit(node, shown == SHOWN_FADING_IN ? LIST_FADING_IN : LIST_FADING_OUT, opaque | 1u << GROUP_CUTOUT);
    } else if (now.pass != PASS_LATE || !drawn_early) {
        emit(node, LIST_OPAQUE, opaque);
        emit(node, LIST_CUTOUT, 1u << GROUP_CUTOUT);
    }
    if (now.pass == PASS_LATE) {
        emit(node, LIST_GLASS, 1u << GROUP_TRANSLUCENT);
        emit(node, LIST_LIQUID, 1u << GROUP_LIQUID);
    }
}
