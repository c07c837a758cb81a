// The terrain in Bevy's prepasses and shadow maps.

#import bevy_pbr::{mesh_view_bindings::view, prepass_bindings::previous_view_uniforms}
#import farvox::io::{Fragment, normal_of}
#import farvox::paint::{discard_unseen, paint_of}

#ifdef PREPASS_FRAGMENT
#import bevy_pbr::prepass_io::FragmentOutput

@fragment
fn fragment(in: Fragment) -> FragmentOutput {
    discard_unseen(in, paint_of(in));
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    let normal = normal_of((in.facts.x >> 16u) & 7u);
    out.normal = vec4(faceForward(normal, in.world_position.xyz - view.world_position, normal) * 0.5 + 0.5, 1.0);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = in.unclipped_depth;
#endif
#ifdef MOTION_VECTOR_PREPASS
    let now = view.unjittered_clip_from_world * in.world_position;
    let before = previous_view_uniforms.clip_from_world * in.previous_world_position;
    out.motion_vector = (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
#endif
    return out;
}
#else
@fragment
fn fragment(in: Fragment) {
    discard_unseen(in, paint_of(in));
}
#endif
