// Notes that a pixel sees a model.

layout(location = 0) flat in uint word;
layout(location = 0) out uint surface;

void main() {
    surface = word;
}
