// Shows the upper three bytes of the prepass's depth as a colour.

#import bevy_pbr::prepass_utils::prepass_depth
#import farvox::io::Fragment
#import farvox::surface::surface_of

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    let surface = surface_of(in);
    return vec4(unpack4x8unorm(bitcast<u32>(prepass_depth(in.position, 0u))).yzw, 1.0);
}
