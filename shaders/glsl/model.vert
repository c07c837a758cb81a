// Places a corner of a model's triangle for the camera `now.pass`.

#include "frame.glsl"
#include "instances.glsl"
#include "normals.glsl"

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Listed {
    uint listed[];
};

#ifndef SHADOW
// The pixel's word.
layout(location = 0) flat out uint word;
#endif

void main() {
    Instance it = Instances(frame.instances).instances[Listed(frame.listed).listed[gl_InstanceIndex]];
    Triangle triangle = Triangles(Models(frame.models).models[it.model].address).triangles[gl_VertexIndex / 3];
    mat3 transform = transform_of(it);
    vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = transform * vec3(triangle.corners[3 * i], triangle.corners[3 * i + 1], triangle.corners[3 * i + 2]);
    }
    vec3 position = origin_of(it, now.pass) + corners[gl_VertexIndex % 3];
    gl_Position = frame.cameras[now.pass].clip * vec4(position, 1);
#ifndef SHADOW
    // Either side can be seen, so the order of the corners does not matter.
    vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    uint packed = pack_normal(dot(normal, position) > 0.0 ? -normal : normal);
    uvec3 colour = uvec3(unpackUnorm4x8(triangle.colour).rgb * unpackUnorm4x8(it.tint).rgb * vec3(31, 63, 31) + 0.5);
    word = colour.r | colour.g << 5 | colour.b << 11 | (packed & 7u) << 16 | LEVEL_MODEL << 19 | packed >> 3 << 24;
#endif
}
