#include "image/relief.h"

typedef struct offset {
    int x, y;
} offset;

// Each is sampled on both sides of the pixel.
static const offset slope_taps[] = {{1, 0}, {0, 1}, {2, 1},  {1, -2}, {2, -1}, {1, 2},
                                    {3, 0}, {0, 3}, {2, -2}, {2, 2},  {4, 1},  {1, -4}};
static const offset hollow_taps[] = {{4, 2},   {2, -4},  {3, 6},  {7, -3},  {10, 1}, {1, -11},
                                     {10, 10}, {12, -9}, {7, 17}, {20, -5}, {22, 9}, {12, -24}};

// How far behind the pixels those at `tap` lie.
MMK_INLINE f32x8 behind(const mmk_relief *relief, const float *depth, offset tap, int side) {
    return f32x8_load(depth + side * (tap.y * relief->stride + tap.x)) - f32x8_load(depth);
}

// Fits a plane to the neighbours. One across a cliff gives way to its opposite.
MMK_INLINE f32x8 light_on_slope(const mmk_relief *relief, const float *depth) {
    f32x8 right = {0}, down = {0};
    float weight = 0;
    for (size_t i = 0; i < MMK_COUNT(slope_taps); i++) {
        offset tap = slope_taps[i];
        float square = (float)(tap.x * tap.x + tap.y * tap.y), cliff = 4 + 3 * sqrtf(square);
        f32x8 ahead = behind(relief, depth, tap, 1), back = -behind(relief, depth, tap, -1);
        f32x8 near_ahead =
            f32x8_select(f32x8_at_most(f32x8_abs(ahead), f32x8_splat(cliff)), ahead, back);
        f32x8 near_back =
            f32x8_select(f32x8_at_most(f32x8_abs(back), f32x8_splat(cliff)), back, ahead);
        f32x8 rise = f32x8_clamp(near_ahead + near_back, -2 * cliff, 2 * cliff);
        right += rise * (float)tap.x;
        down += rise * (float)tap.y;
        weight += square;
    }
    f32x8 scale = 1 / f32x8_sqrt(right * right + down * down + weight * weight);
    return mmk_relief_light(right * scale, -down * scale, weight * scale);
}

// The share of the light that reaches a pixel whose neighbours stand in front of it.
MMK_INLINE f32x8 openness(const mmk_relief *relief, const float *depth) {
    f32x8 shade = {0};
    for (size_t i = 0; i < MMK_COUNT(hollow_taps); i++) {
        offset tap = hollow_taps[i];
        float reach = sqrtf((float)(tap.x * tap.x + tap.y * tap.y));
        f32x8 one = f32x8_clamp(behind(relief, depth, tap, 1), -4 * reach, 2 * reach);
        f32x8 other = f32x8_clamp(behind(relief, depth, tap, -1), -4 * reach, 2 * reach);
        shade += f32x8_clamp((one + other) * (-0.5f / reach) - 0.06f, 0, 0.8f);
    }
    return 1 - shade * 0.07f;
}

// From a cool shadow, through the material's colour, to a warm highlight.
MMK_INLINE i32x8 channel(f32x8 light, int index) {
    static const float shadow[3] = {14, 30, 58}, body[3] = {58, 146, 186}, lit[3] = {216, 242, 240};
    f32x8 lower = f32x8_clamp(light * (1 / 0.58f), 0, 1);
    f32x8 upper = f32x8_clamp((light - 0.58f) * (1 / 0.55f), 0, 1);
    return f32x8_truncate(shadow[index] + lower * (body[index] - shadow[index]) +
                          upper * (lit[index] - body[index]));
}

void MMK_KERNEL(mmk_shade_relief_row)(const mmk_relief *relief, int y, mmk_image *image) {
    int fade = 14 * y / relief->size;
    i32x8 backdrop = i32x8_splat((247 - fade) | (249 - fade) << 8 | (251 - fade * 3 / 4) << 16);
    for (int x = 0; x < relief->size; x += 8) {
        size_t at = mmk_relief_index(relief, x, y);
        const float *depth = relief->depth + at;
        i32x8 empty = f32x8_at_most(f32x8_splat(MMK_RELIEF_FAR), f32x8_load(depth));
        i32x8 colour = backdrop;
        if (i32x8_bits(empty) != 0xff) {
            f32x8 light = f32x8_load(relief->facet + at) * (1 - relief->smoothness);
            if (relief->smoothness > 0)
                light += light_on_slope(relief, depth) * relief->smoothness;
            light *= openness(relief, depth);
            colour = channel(light, 0) | channel(light, 1) << 8 | channel(light, 2) << 16;
            colour = (backdrop & empty) | (colour & ~empty);
        }
        for (int lane = 0; lane < MMK_MIN(8, relief->size - x); lane++)
            memcpy(image->pixels[(size_t)y * relief->size + x + lane], &(int32_t){colour[lane]}, 3);
    }
}
