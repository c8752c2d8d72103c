// Vector helpers that rays need beyond core/simd.h.
#pragma once

#include "core/simd.h"

// Lane i is values[lanes[i] % 8].
MMK_INLINE i32x8 ray_i32x8_pick(i32x8 values, i32x8 lanes) {
#ifdef __AVX2__
    return (i32x8)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)lanes);
#else
    i32x8 picked;
    for (int lane = 0; lane < 8; lane++)
        picked[lane] = values[lanes[lane] & 7];
    return picked;
#endif
}

MMK_INLINE i32x8 ray_i32x8_of_bytes(const uint8_t bytes[8]) {
#ifdef __AVX2__
    return (i32x8)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
#else
    return (i32x8){bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5], bytes[6], bytes[7]};
#endif
}

// The greatest first, by a bitonic network. No lane may be NaN.
MMK_INLINE f32x8 ray_f32x8_sort(f32x8 a) {
#define RAY_EXCHANGE(partners, ...)                                                                \
    other = __builtin_shufflevector(a, a, RAY_LIST partners);                                      \
    a = __builtin_shufflevector(f32x8_max(a, other), f32x8_min(a, other), __VA_ARGS__)
#define RAY_LIST(...) __VA_ARGS__
    f32x8 other;
    // The halves are sorted in opposite ways, so that only one step crosses between them.
    RAY_EXCHANGE((1, 0, 3, 2, 5, 4, 7, 6), 0, 9, 2, 11, 12, 5, 14, 7);
    RAY_EXCHANGE((3, 2, 1, 0, 7, 6, 5, 4), 0, 1, 10, 11, 12, 13, 6, 7);
    RAY_EXCHANGE((1, 0, 3, 2, 5, 4, 7, 6), 0, 9, 2, 11, 12, 5, 14, 7);
    RAY_EXCHANGE((4, 5, 6, 7, 0, 1, 2, 3), 0, 1, 2, 3, 12, 13, 14, 15);
    RAY_EXCHANGE((2, 3, 0, 1, 6, 7, 4, 5), 0, 1, 10, 11, 4, 5, 14, 15);
    RAY_EXCHANGE((1, 0, 3, 2, 5, 4, 7, 6), 0, 9, 2, 11, 4, 13, 6, 15);
#undef RAY_LIST
#undef RAY_EXCHANGE
    return a;
}

MMK_INLINE f64x4 ray_f64x4_sqrt(f64x4 a) {
#ifdef __AVX2__
    return _mm256_sqrt_pd(a);
#else
    for (int lane = 0; lane < 4; lane++)
        a[lane] = __builtin_sqrt(a[lane]);
    return a;
#endif
}

MMK_INLINE f32x8 ray_f32x8_min3(f32x8 a, f32x8 b, f32x8 c) {
    return f32x8_min(f32x8_min(a, b), c);
}

MMK_INLINE f32x8 ray_f32x8_max3(f32x8 a, f32x8 b, f32x8 c) {
    return f32x8_max(f32x8_max(a, b), c);
}
