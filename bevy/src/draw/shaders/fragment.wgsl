// The terrain as it looks with no extension.

#import farvox::io::Fragment
#import farvox::surface::{pbr_input_of, shade, surface_of}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    return shade(pbr_input_of(in, surface_of(in)));
}
