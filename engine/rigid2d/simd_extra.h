// Moves between eight rows of floats, anywhere in memory, and vectors that hold a column each.
#pragma once

#include "core/simd.h"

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
