// During a fade each pixel shows either the old cut or the new one.

// An ordered dither of 64 steps.
float fade_threshold(ivec2 pixel) {
    int x = pixel.x ^ pixel.y, y = pixel.y;
    int step = (x & 1) << 5 | (y & 1) << 4 | (x & 2) << 2 | (y & 2) << 1 | (x & 4) >> 1 | (y & 4) >> 2;
    return (float(step) + 0.5) / 64.0;
}

bool shows_old_cut(ivec2 pixel) {
    return has(FLAG_FADE) && fade_threshold(pixel) >= frame.fade;
}
