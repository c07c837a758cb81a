// Lists each instance for the passes that can see it: the camera's, and then each cascade's.

#include "frame.glsl"
#include "instances.glsl"
#include "visible.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

// The instances that the camera sees, the number of models, and then for each pass a command for each model.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Draws {
    uint seen;
    uint model_count;
    uvec4 commands[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) writeonly buffer Listed {
    uint listed[];
};

// Lists `it` for `pass` if `camera` may see it.
void cull(Instance it, Model model, uint pass, uint camera) {
    mat3 transform = transform_of(it);
    vec3 centre = origin_of(it, camera) + transform * model.centre;
    vec3 reach = mat3(abs(transform[0]), abs(transform[1]), abs(transform[2])) * model.half_size;
    if (pass > 0u && length(reach) < 0.5 * frame.cameras[camera].pixel) return;
    reach += 2e-5 * length(centre);
    if (has(FLAG_FRUSTUM) && !visible(camera, centre - reach, centre + reach, pass == 0u && has(FLAG_OCCLUSION))) return;
    uint place = atomicAdd(Draws(frame.model_draws).commands[pass * frame.model_count + it.model].y, 1u);
    Listed(frame.listed).listed[pass * frame.instance_count + model.first + place] = gl_GlobalInvocationID.x;
    if (pass == 0u) atomicAdd(Draws(frame.model_draws).seen, 1u);
}

// `now.pass` is the number of cascades.
void main() {
    if (gl_GlobalInvocationID.x >= frame.instance_count) return;
    Instance it = Instances(frame.instances).instances[gl_GlobalInvocationID.x];
    Model model = Models(frame.models).models[it.model];
    cull(it, model, 0u, CAMERA_CULLING);
    for (uint cascade = 0u; cascade < now.pass; cascade++) cull(it, model, 1u + cascade, PASS_SHADOW + cascade);
}
