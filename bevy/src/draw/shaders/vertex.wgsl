// Places a corner of a quad, for every pass. The formats are those of `farvox::Quad` and `farvox::ShapedQuad`.

#import bevy_pbr::{mesh_functions, mesh_view_bindings::view}
#import farvox::constants::{FORM_BOX, FORM_DIVIDER, FORM_LOWERED, FORM_RAISED, FORM_SHEET, FORM_SLOPE}
#import farvox::io::{COLOURED, COUNT, CUTOUT, Fragment, GLASS, LIQUID, SHAPED, normal_of, table}

@group(#{MATERIAL_BIND_GROUP}) @binding(1) var<storage> quads: array<vec2<u32>>;

// Quads grow by this share of a pixel, which closes the gaps that rounding opens at T-junctions.
const GROWTH: f32 = 4.0 / 256.0;

// The flags of a part's quad and its place in the arena. The flags are COUNT if the part has fewer.
fn find_quad(row: u32, number: u32) -> vec2<u32> {
    var left = number;
    var found = vec2(COUNT, 0u);
    for (var n = 0u; n < 14u && found.x == COUNT; n++) {
        let two = table[row + 1u + n / 2u];
        let span = select(two.xy, two.zw, (n & 1u) == 1u);
        if left < (span.x & COUNT) {
            found = vec2(span.x & ~COUNT, span.y + (left << (span.x >> 31u)));
        }
        left -= span.x & COUNT;
    }
    return found;
}

// How to move a corner at `p` from the eye so that both its edges go outward by the same small angle.
fn growth(p: vec3<f32>, normal: vec3<f32>, out_u: vec3<f32>, out_v: vec3<f32>, voxel_size: f32) -> vec3<f32> {
    let angle = GROWTH * 2.0 / (view.clip_from_view[1][1] * view.viewport.w);
    if view.clip_from_view[3].w == 1.0 {
        return (out_u + out_v) * 4.0 * angle;
    }
    let range = length(p);
    let height = abs(dot(p, normal));
    let in_plane = vec2(dot(p, out_u), dot(p, out_v));
    let reach = range * min(angle * sqrt(in_plane * in_plane + height * height) / height, vec2(0.25));
    let shift = out_u * reach.x + out_v * reach.y;
    // At a grazing angle that is a long way, of which only the part across the edge shows.
    let ray = p / range;
    var side = cross(ray, normal);
    side *= inverseSqrt(max(dot(side, side), 1e-12));
    let up = cross(side, ray);
    let limits = vec2(voxel_size / 16.0, 3.0 * angle * range);
    let parts = clamp(vec2(dot(shift, ray), dot(shift, side)), -limits, limits);
    return ray * parts.x + side * parts.y + up * dot(shift, up);
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) counter: vec3<f32>) -> Fragment {
    var out: Fragment;
    out.position = vec4(0.0, 0.0, 0.0, 1.0);
    let number = u32(counter.x);
    let row = 8u * mesh_functions::get_tag(instance);
    let found = find_quad(row, number >> 2u);
    if found.x == COUNT {
        return out;
    }
    let quad = quads[found.y];
    let is_shaped = (found.x & SHAPED) != 0u;
    let form = select((quad.x >> 28u) & 7u, FORM_BOX + ((quad.x >> 28u) & 1u), is_shaped);
    let end = vec2<f32>(vec2(number, number >> 1u) & vec2(1u));
    var face = (quad.x >> 25u) & 7u;
    let axis = abs(normal_of(face));
    var first = axis * f32(face & 1u);
    var u = axis.zxy;
    var v = axis.yzx;
    if form == FORM_SHEET {
        face = 6u + u32(axis.z);
        first = vec3(0.0, 0.0, axis.z);
        u.z -= axis.z;
        v.x += axis.x;
    }
    var voxel = vec3<f32>((vec3(quad.x) >> vec3(0u, 5u, 10u)) & vec3(31u));
    var look = face;
    var occlusion = select(0u, (quad.y >> 16u) & 255u, form == 0u || form == FORM_BOX);
    out.across = end;
    if is_shaped {
        let shape = quads[found.y + 1u];
        let extent = vec4<f32>((vec4(shape.x) >> vec4(0u, 5u, 10u, 15u)) & vec4(31u)) / 16.0;
        out.across = mix(extent.xy, extent.zw, end);
        voxel += u * out.across.x + v * out.across.y + axis * f32((shape.x >> 20u) & 31u) / 16.0;
        if form == FORM_SLOPE {
            voxel.y -= f32((shape.y >> (8u * (number & 3u))) & 255u) / 256.0;
        } else {
            look = select((quad.y >> 24u) & 7u, COLOURED, ((quad.y >> 24u) & 7u) == 6u);
            out.facts.z = shape.y;
        }
    } else {
        let along = end * vec2<f32>(((vec2(quad.x) >> vec2(15u, 20u)) & vec2(31u)) + 1u);
        voxel += first + u * along.x + v * along.y;
        if form >= FORM_LOWERED && u.y * (1.0 - end.x) + v.y * (1.0 - end.y) == 0.0 {
            voxel.y += f32((quad.y >> 16u) & 255u) / select(-256.0, 256.0, form == FORM_RAISED);
        }
    }
    if form == FORM_SHEET {
        // A plant is darker toward its foot.
        occlusion = select(0x05u, 0x11u, face == 6u);
    }

    // A node's corner and its voxels' are whole numbers, so neighbours agree on them to the bit.
    let world_from_local = mesh_functions::get_world_from_local(instance);
    let voxel_size = world_from_local[0].x;
    let position = world_from_local[3].xyz + voxel * voxel_size;
    var p = position - view.world_position;
    let normal = normal_of(face);
    let away = select(dot(p, normal), -dot(view.world_from_view[2].xyz, normal), view.clip_from_view[3].w == 1.0);
    if form != FORM_SHEET && form != FORM_SLOPE {
        let is_one_sided = (found.x & (CUTOUT | GLASS | LIQUID)) == 0u || form == FORM_DIVIDER;
        if away == 0.0 || (is_one_sided && away > 0.0) {
            return out;
        }
        // Where blended quads overlapped, a seam would show.
        if (found.x & (GLASS | LIQUID)) == 0u {
            p += growth(p, normal, u * (end.x * 2.0 - 1.0), v * (end.y * 2.0 - 1.0), voxel_size);
        }
    }
    out.position = view.clip_from_view * vec4((view.view_from_world * vec4(p, 0.0)).xyz, 1.0);
    out.world_position = vec4(position, 1.0);
    out.voxel = voxel;
    out.facts = vec4((quad.y & 0xffffu) | (face << 16u) | (look << 19u) | found.x, occlusion, out.facts.z, instance);
    out.node = bitcast<vec4<i32>>(table[row]);
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = mesh_functions::get_previous_world_from_local(instance) * vec4(voxel, 1.0);
#endif
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
    return out;
}
