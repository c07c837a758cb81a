// Hands a fragment to Bevy's lighting. An extension's shader can change what passes between the three steps.
#define_import_path farvox::surface

#import bevy_pbr::{
    mesh_bindings::mesh,
    mesh_view_bindings::{globals, lights, view},
    pbr_functions::{apply_pbr_lighting, calculate_view, main_pass_post_lighting_processing},
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
}
#ifdef DEPTH_PREPASS
#import bevy_pbr::{prepass_utils::prepass_depth, view_transformations::depth_ndc_to_view_z}
#endif
#ifdef DISTANCE_FOG
#import bevy_pbr::mesh_view_bindings::fog
#endif
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::mesh_view_bindings::screen_space_ambient_occlusion_texture
#endif
#import farvox::constants::{STYLE_MOLTEN, STYLE_MURKY}
#import farvox::io::{Fragment, GLASS, LIQUID, has_light, normal_of}
#import farvox::light::{brightness_of, light_of}
#import farvox::paint::{discard_unseen, hash, paint_of}

struct Surface {
    // The index of its `BlockId`, its level, and the block of the world that it belongs to.
    block: u32,
    level: u32,
    position: vec3<i32>,
    colour: vec4<f32>,
    // On the eye's side: the quad's own, and the one that it is lit by.
    face_normal: vec3<f32>,
    normal: vec3<f32>,
    roughness: f32,
    // From 0 to 1: how much of the ambient light its corners let in, how open it is to the sky, its lamps, and its own shine.
    open: f32,
    sky: f32,
    lamps: vec3<f32>,
    shine: f32,
    // The share of the sky that it mirrors.
    mirror: f32,
}

// How opaque clear water is at a fragment. With a depth prepass, shallows are clearer.
fn opacity_of_water(in: Fragment) -> f32 {
#ifdef DEPTH_PREPASS
    let thickness = depth_ndc_to_view_z(in.position.z) - depth_ndc_to_view_z(max(prepass_depth(in.position, 0u), 1e-12));
    return 0.97 - 0.75 * exp(-0.13 * max(thickness, 0.0));
#else
    return 0.78;
#endif
}

// It discards what a hole or a fade leaves out.
fn surface_of(in: Fragment) -> Surface {
    let paint = paint_of(in);
    discard_unseen(in, paint);
    var s: Surface;
    let face = (in.facts.x >> 16u) & 7u;
    let to_eye = calculate_view(in.world_position, view.clip_from_view[3].w == 1.0);
    let is_behind = dot(normal_of(face), to_eye) < 0.0;
    s.block = in.facts.x & 0xffffu;
    s.level = u32(in.node.w) & 255u;
    let size = f32(1u << s.level);
    s.position = in.node.xyz + vec3<i32>(floor(in.voxel * size - normal_of(face) * 0.03));
    s.face_normal = normal_of(face) * select(1.0, -1.0, is_behind);
    s.roughness = 0.95;

    // Far terraces are lit more as the slope that they stand for, or they would shimmer.
    let far = smoothstep(60.0, 900.0, distance(in.world_position.xyz, view.world_position));
    s.normal = normalize(s.face_normal + vec3(0.0, select(0.9 * far, 2.5, face >= 6u), 0.0));
    let corners = vec4<f32>((vec4(in.facts.y) >> vec4(0u, 2u, 4u, 6u)) & vec4(3u)) / 3.0;
    let sides = mix(corners.xz, corners.yw, saturate(in.across.x));
    let occlusion = mix(sides.x, sides.y, saturate(in.across.y)) * (1.0 - 0.7 * far);
    // A cube's face that is seen from behind is the inside of a tree's crown.
    s.open = (1.0 - 0.62 * occlusion) * (1.0 - 0.5 * occlusion) * select(1.0, 0.45, is_behind && face < 6u);
    let grain = (hash(s.position >> vec3(s.level)) - 0.5) * saturate(1.5 - paint.footprint / size) * (1.0 - far);
    s.colour = vec4(paint.colour.rgb * (1.0 + 0.09 * grain), 1.0);

    let light = brightness_of(light_of(in, select(s.face_normal, vec3(0.0), face >= 6u)));
    s.sky = light.x;
    s.lamps = light.yzw;
    let brightest = max(paint.colour.r, max(paint.colour.g, paint.colour.b));
    s.shine = f32(has_light()) * brightness_of(vec4(paint.emission)).x * smoothstep(0.15, 0.55, brightest);

    if (in.facts.x & LIQUID) != 0u && paint.style == STYLE_MOLTEN {
        s.shine = 0.6;
    } else if (in.facts.x & (GLASS | LIQUID)) != 0u {
        s.normal = s.face_normal;
        s.roughness = 0.12;
        s.colour.a = max(paint.colour.a, 0.15);
        if (in.facts.x & LIQUID) != 0u {
            // The waves repeat every 64 blocks, so that the origin can move.
            let at = (vec2<f32>(in.node.xz & vec2(63)) + in.voxel.xz * size) * radians(360.0 / 64.0);
            let waves = sin(vec4(dot(at, vec2(9.0, 4.0)), dot(at, vec2(-5.0, 13.0)), dot(at, vec2(23.0, -17.0)), dot(at, vec2(19.0, 29.0))) + globals.time * vec4(1.1, 0.9, 1.7, 2.1));
            let clear = saturate(1.0 - 2.0 * paint.footprint);
            s.normal = normalize(s.normal + 0.018 * clear * vec3(waves.x + waves.z, 0.0, waves.y + waves.w));
            s.roughness = mix(0.3, 0.12, clear);
            let film = select(0.0, paint.colour.a, paint.style == STYLE_MURKY);
            s.colour = mix(vec4(0.3 * paint.mean, opacity_of_water(in)), vec4(paint.colour.rgb, 1.0), film);
        }
        s.mirror = 0.02 + 0.6 * pow(1.0 - saturate(dot(to_eye, s.normal)), 5.0);
        s.colour.a = mix(s.colour.a, 1.0, s.mirror);
    }
    return s;
}

fn pbr_input_of(in: Fragment, s: Surface) -> PbrInput {
    var pbr = pbr_input_new();
    pbr.flags = mesh[in.facts.w].flags;
    pbr.is_orthographic = view.clip_from_view[3].w == 1.0;
    pbr.V = calculate_view(in.world_position, pbr.is_orthographic);
    pbr.frag_coord = in.position;
    pbr.world_position = in.world_position;
    pbr.world_normal = s.face_normal;
    pbr.N = s.normal;
    pbr.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.material.base_color = vec4(s.colour.rgb * mix(s.open, 1.0, 0.5) * (1.0 - s.shine), s.colour.a);
    pbr.material.perceptual_roughness = s.roughness;
    pbr.material.reflectance = vec3(select(0.15, 0.4, s.mirror > 0.0));

    // Ambient light has no direction in Bevy, so sides differ by rule. A little is always left, to find the way out by.
    let sided = dot(s.normal * s.normal, vec3(0.72, select(0.6, 1.0, s.normal.y > 0.0), 0.86));
    var ambient = mix(s.open, 1.0, 0.4) * sided * max(s.sky, 0.02);
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    ambient = min(ambient, textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(in.position.xy), 0).r);
#endif
    pbr.diffuse_occlusion = vec3(ambient);
    pbr.specular_occlusion = ambient;

    // Lamps are as bright at any exposure, and are hardly seen beside daylight.
    var daylight = lights.ambient_color.rgb;
    for (var n = 0u; n < lights.n_directional_lights; n++) {
        daylight += lights.directional_lights[n].color.rgb * max(lights.directional_lights[n].direction_to_light.y, 0.0) / 3.14;
    }
    let day = s.sky * saturate(2.0 * daylight.g * view.exposure);
    let pale = mix(s.colour.rgb, vec3(dot(s.colour.rgb, vec3(0.3, 0.59, 0.11))), 0.35);
    var sky = lights.ambient_color.rgb * view.exposure;
#ifdef DISTANCE_FOG
    sky = fog.base_color.rgb;
#endif
    let glow = pale * s.lamps * 2.3 * (1.0 - 0.92 * day) * s.open * sided + 3.0 * s.colour.rgb * s.shine;
    pbr.material.emissive = vec4(glow + sky * s.mirror * s.sky, 0.0);
    return pbr;
}

// Bevy's lights and shadows, and then its fog and tone mapping.
fn shade(pbr: PbrInput) -> vec4<f32> {
    return main_pass_post_lighting_processing(pbr, apply_pbr_lighting(pbr));
}
