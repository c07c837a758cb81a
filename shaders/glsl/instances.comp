// Lists each instance for the passes that can see it: the camera's, and then each cascade's.

#include "frame.glsl"
#include "instances.glsl"
#include "visible.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

// The instances that the camera sees, and then for each pass a command for each model.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Draws {
    uint seen;
    uvec4 commands[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) writeonly buffer Listed {
    uint listed[];
};

void main() {
    if (gl_GlobalInvocationID.x >= frame.instance_count) return;
    Instance it = Instances(frame.instances).instances[gl_GlobalInvocationID.x];
    if (it.model >= frame.model_count) return;
    Model model = Models(frame.models).models[it.model];
    mat3 transform = transform_of(it);
    vec3 reach = mat3(abs(transform[0]), abs(transform[1]), abs(transform[2])) * model.half_size;
    // `now.pass` is the number of passes.
    for (uint pass = 0u; pass < now.pass; pass++) {
        uint camera = pass == 0u ? CAMERA_CULLING : PASS_SHADOW + pass - 1u;
        vec3 centre = origin_of(it, camera) + transform * model.centre;
        vec3 margin = reach + 2e-5 * length(centre);
        if (pass > 0u && length(reach) < 0.5 * frame.cameras[camera].pixel) continue;
        bool by_depth = pass == 0u && has(FLAG_OCCLUSION);
        if (has(FLAG_FRUSTUM) && !visible(camera, centre - margin, centre + margin, by_depth)) continue;
        uint place = atomicAdd(Draws(frame.model_draws).commands[pass * frame.model_count + it.model].y, 1u);
        Listed(frame.listed).listed[pass * frame.instance_count + model.first + place] = gl_GlobalInvocationID.x;
        if (pass == 0u) atomicAdd(Draws(frame.model_draws).seen, 1u);
    }
}
