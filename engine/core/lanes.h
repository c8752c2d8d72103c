// Moving values between lanes: picking, sorting, and turning rows in memory into columns.
#pragma once

#include "core/simd.h"

// Lane i is values[lanes[i] % 8].
MMK_INLINE i32x8 i32x8_pick(i32x8 values, i32x8 lanes) {
#ifdef __AVX2__
    return (i32x8)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)lanes);
#else
    i32x8 picked;
    for (int lane = 0; lane < 8; lane++)
        picked[lane] = values[lanes[lane] & 7];
    return picked;
#endif
}

MMK_INLINE i32x8 i32x8_of_bytes(const uint8_t bytes[8]) {
#ifdef __AVX2__
    return (i32x8)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
#else
    return (i32x8){bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5], bytes[6], bytes[7]};
#endif
}

// The greatest first, by a bitonic network. No lane may be NaN.
MMK_INLINE f32x8 f32x8_sort(f32x8 a) {
#define MMK_EXCHANGE(partners, ...)                                                                \
    other = __builtin_shufflevector(a, a, MMK_LIST partners);                                      \
    a = __builtin_shufflevector(f32x8_max(a, other), f32x8_min(a, other), __VA_ARGS__)
#define MMK_LIST(...) __VA_ARGS__
    f32x8 other;
    // The halves are sorted in opposite ways, so that only one step crosses between them.
    MMK_EXCHANGE((1, 0, 3, 2, 5, 4, 7, 6), 0, 9, 2, 11, 12, 5, 14, 7);
    MMK_EXCHANGE((3, 2, 1, 0, 7, 6, 5, 4), 0, 1, 10, 11, 12, 13, 6, 7);
    MMK_EXCHANGE((1, 0, 3, 2, 5, 4, 7, 6), 0, 9, 2, 11, 12, 5, 14, 7);
    MMK_EXCHANGE((4, 5, 6, 7, 0, 1, 2, 3), 0, 1, 2, 3, 12, 13, 14, 15);
    MMK_EXCHANGE((2, 3, 0, 1, 6, 7, 4, 5), 0, 1, 10, 11, 4, 5, 14, 15);
    MMK_EXCHANGE((1, 0, 3, 2, 5, 4, 7, 6), 0, 9, 2, 11, 4, 13, 6, 15);
#undef MMK_LIST
#undef MMK_EXCHANGE
    return a;
}

// Transposes each half of four vectors.
MMK_INLINE void f32x8_transpose_halves(const f32x8 in[4], f32x8 out[4]) {
    f32x8 low01 = __builtin_shufflevector(in[0], in[1], 0, 8, 1, 9, 4, 12, 5, 13);
    f32x8 low23 = __builtin_shufflevector(in[2], in[3], 0, 8, 1, 9, 4, 12, 5, 13);
    f32x8 high01 = __builtin_shufflevector(in[0], in[1], 2, 10, 3, 11, 6, 14, 7, 15);
    f32x8 high23 = __builtin_shufflevector(in[2], in[3], 2, 10, 3, 11, 6, 14, 7, 15);
    out[0] = __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
    out[1] = __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
    out[2] = __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
    out[3] = __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}

// Four floats of each row, from `first` on.
MMK_INLINE void f32x8_gather_four(const float *const rows[8], int first, f32x8 columns[4]) {
#ifdef __AVX2__
    f32x8 pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = _mm256_loadu2_m128(rows[i + 4] + first, rows[i] + first);
    f32x8_transpose_halves(pairs, columns);
#else
    for (int i = 0; i < 4; i++)
        for (int lane = 0; lane < 8; lane++)
            columns[i][lane] = rows[lane][first + i];
#endif
}

MMK_INLINE void f32x8_scatter_four(float *const rows[8], int first, const f32x8 columns[4]) {
#ifdef __AVX2__
    f32x8 pairs[4];
    f32x8_transpose_halves(columns, pairs);
    for (int i = 0; i < 4; i++)
        _mm256_storeu2_m128(rows[i + 4] + first, rows[i] + first, pairs[i]);
#else
    for (int i = 0; i < 4; i++)
        for (int lane = 0; lane < 8; lane++)
            rows[lane][first + i] = columns[i][lane];
#endif
}

// `table` has rows of eight floats, and `columns` is a struct of eight vectors.
MMK_INLINE void f32x8_gather_rows(const void *table, const uint32_t indices[8], void *columns) {
    const float *rows[8];
    for (int lane = 0; lane < 8; lane++)
        rows[lane] = (const float *)table + 8 * (size_t)indices[lane];
    f32x8_gather_four(rows, 0, columns);
    f32x8_gather_four(rows, 4, (f32x8 *)columns + 4);
}

// Leaves row `blank` alone, so that threads may share it.
MMK_INLINE void f32x8_scatter_rows(void *table, const uint32_t indices[8], uint32_t blank,
                                   const void *columns) {
    float *rows[8], nowhere[8];
    for (int lane = 0; lane < 8; lane++) {
        float *row = (float *)table + 8 * (size_t)indices[lane];
        __asm__("" : "+r"(row)); // or the choice becomes a branch, which is hard to predict
        rows[lane] = indices[lane] == blank ? nowhere : row;
    }
    f32x8_scatter_four(rows, 0, columns);
    f32x8_scatter_four(rows, 4, (const f32x8 *)columns + 4);
}
