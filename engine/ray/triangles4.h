// mmk_meet_triangle() for four rays from one origin, each with a triangle that it surely hits. The
// operations are the same, and so are the bits.
#pragma once

#include "core/simd.h"
#include "ray/scene.h"

// Lanes that need the careful determinant are set in `cancelled`.
MMK_INLINE f64x4 mmk_determinants(f64x4 a, f64x4 b, f64x4 c, f64x4 d, u64x4 *cancelled) {
    f64x4 first = a * b, difference = first - c * d;
    *cancelled |= (u64x4)(f64x4_abs(difference) - 0x1p-12 * f64x4_abs(first));
    return difference;
}

// Returns a bit for each lane that is left to the plain test: those whose dominant axis is not
// plainly `z`, and those near an edge.
MMK_INLINE unsigned mmk_meet_sure_triangles(const mmk_scene *scene, const uint32_t triangles[4],
                                            f64x4 origin, const f64x4 along[3], int z, f64x4 *t) {
    int x = z == 2 ? 0 : z + 1, y = 3 - x - z;
    f64x4 xs[3], ys[3], zs[3];
    for (int k = 0; k < 3; k++) {
        f64x4 rows[4], columns[3];
        for (int lane = 0; lane < 4; lane++)
            rows[lane] = f64x4_load(mmk_scene_corner(scene, triangles[lane], k)->at) - origin;
        f64x4_transpose(rows, columns);
        zs[k] = columns[z];
        xs[k] = columns[x] * along[z] - zs[k] * along[x];
        ys[k] = columns[y] * along[z] - zs[k] * along[y];
    }
    // Sign bits stand for comparisons.
    u64x4 left =
        ~(u64x4)(f64x4_max(f64x4_abs(along[x]), f64x4_abs(along[y])) - f64x4_abs(along[z]));
    f64x4 u = mmk_determinants(xs[2], ys[1], ys[2], xs[1], &left);
    f64x4 v = mmk_determinants(xs[0], ys[2], ys[0], xs[2], &left);
    f64x4 w = mmk_determinants(xs[1], ys[0], ys[1], xs[0], &left);
    f64x4 exact = (u * zs[0] + v * zs[1] + w * zs[2]) / ((u + v + w) * along[z]);
    f64x4 spread = exact * (0x1p13 + 1);
    *t = spread - (spread - exact);
    unsigned bits = i32x8_bits((i32x8)left);
    return (bits >> 1 & 1) | (bits >> 2 & 2) | (bits >> 3 & 4) | (bits >> 4 & 8);
}
