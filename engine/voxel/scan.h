// Where a triangle crosses the lines along z through whole-numbered x and y.
//
// Both faces of an edge work out its place in a row from the same numbers in the same way, so a
// closed surface is entered as often as it is left, on every line and whatever the rounding.
#pragma once

#include "voxel/grid.h"

// Lines are moved by this much from the voxels' centres, in no simple ratio, so that they do not
// run exactly through the corners, edges and planes of a model that was drawn on the same grid.
static const mmk_vec3 mmk_centre_nudge = {{1.2247449e-6, 1.7320508e-6, 0.7390851e-6}};

// The lines from first[i] up to end[i], on x and y. None is negative.
typedef struct mmk_window {
    double first[2], end[2];
} mmk_window;

// Part of a row. `sign` is 1 where the lines enter from the front, going up, and else -1.
typedef struct mmk_span {
    int x, end_x, y, sign;
    double z, z_per_x;
} mmk_span;

typedef void mmk_span_fn(void *context, mmk_span span);

// For values that are not negative.
MMK_INLINE i32x4 mmk_next_whole(f64x4 values) {
    return f64x4_truncate(values + 1);
}

// The first line beyond the value, within the window.
MMK_INLINE i32x4 mmk_next_line(f64x4 values, const mmk_window *window, int axis) {
    return mmk_next_whole(f64x4_clamp(values, window->first[axis] - 1, window->end[axis] - 1));
}

// Corners are (x, y, z, anything).
MMK_INLINE void mmk_scan_triangle(const f64x4 p[3], const mmk_window *window, mmk_span_fn *visit,
                                  void *context) {
    // By rising y, without branches that could not be predicted.
    int ab = p[0][1] > p[1][1], ac = p[0][1] > p[2][1], bc = p[1][1] > p[2][1];
    static const uint8_t orders[8][3] = {{0, 1, 2}, {0, 2, 1}, {0, 1, 2}, {2, 0, 1},
                                         {1, 0, 2}, {0, 1, 2}, {1, 2, 0}, {2, 1, 0}};
    const uint8_t *order = orders[4 * ab + 2 * ac + bc];
    f64x4 low = p[order[0]], middle = p[order[1]], high = p[order[2]];
    i32x4 rows = mmk_next_line((f64x4){low[1], middle[1], high[1]}, window, 1);
    f64x4 lower = middle - low, upper = high - middle, whole = high - low;
    f64x4 per_y = 1 / f64x4_max((f64x4){lower[1], upper[1], whole[1], 1}, f64x4_splat(1e-100));
    const f64x4 starts[2] = {low, middle}, slopes[2] = {lower * per_y[0], upper * per_y[1]};
    whole *= per_y[2];
    for (int y = rows[0]; y < rows[2]; y++) {
        int part = y >= rows[1];
        f64x4 on_long = low + whole * (y - low[1]);
        f64x4 on_short = starts[part] + slopes[part] * (y - starts[part][1]);
        i32x4 ends = mmk_next_line((f64x4){on_long[0], on_short[0]}, window, 0);
        if (ends[0] == ends[1])
            continue;
        f64x4 across = on_short - on_long;
        mmk_span span = {MMK_MIN(ends[0], ends[1]), MMK_MAX(ends[0], ends[1]), y,
                         2 * ((ends[0] > ends[1]) ^ ab ^ ac ^ bc) - 1,
                         .z_per_x = across[2] / across[0]};
        span.z = on_long[2] + (span.x - on_long[0]) * span.z_per_x;
        visit(context, span);
    }
}
