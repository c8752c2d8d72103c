// A ray in floats, and its test against a leaf of the wide tree, with bounds on the errors.
#pragma once

#include "core/lanes.h"

// A ray from where it enters the scene. Its t counts scene radii along the dominant axis.
typedef struct walker {
    f32x4 near_origin, far_origin, inverse; // the origins are apart by the error
    uint32_t near_rows[3];                  // in a node, as offsets in bytes
    float limit;
    f32x4 origin, shear; // in scene radii; and the direction, at 1 along the dominant axis
    float error;
    float pending_from; // the least t of
    uint32_t pending;   // the nearest sure hit
    uint32_t top;
    double start, pace; // the search's own t at 0, and ours for each of its
} walker;

// What floats can tell of a leaf's triangles.
typedef struct verdicts {
    unsigned possible, sure; // a bit a lane
    f32x8 from, to;          // the range of t, for those that are sure
} verdicts;

// The test of primitives.h. Every comparison with NaN fails, which leaves shapes possible.
MMK_INLINE verdicts filter_leaf(const walker *walk, int z, const float *rows, size_t count) {
    int x = z == 2 ? 0 : z + 1, y = 3 - x - z;
    f32x8 xs[3], ys[3], zs[3], size = {0};
    for (int k = 0; k < 3; k++, rows += 3 * count) {
        zs[k] = (f32x8_load(rows + z * count) - walk->origin[z]) * walk->shear[z];
        xs[k] = f32x8_load(rows + x * count) - walk->origin[x] - zs[k] * walk->shear[x];
        ys[k] = f32x8_load(rows + y * count) - walk->origin[y] - zs[k] * walk->shear[y];
        size = f32x8_max3(size, f32x8_abs(xs[k]), f32x8_abs(ys[k]));
    }
    f32x8 u = xs[2] * ys[1] - ys[2] * xs[1], v = xs[0] * ys[2] - ys[0] * xs[2];
    f32x8 w = xs[1] * ys[0] - ys[1] * xs[0];
    f32x8 doubt = (size + walk->error) * (5 * walk->error);
    f32x8 least = f32x8_min3(u, v, w), most = f32x8_max3(u, v, w);
    verdicts found;
    found.possible =
        ~i32x8_bits(f32x8_at_most(doubt, f32x8_min(-least, most))) & ((1u << count) - 1);
    if (!found.possible)
        return found;

    f32x8 nearest = f32x8_min3(zs[0], zs[1], zs[2]);
    f32x8 farthest = f32x8_max3(zs[0], zs[1], zs[2]), sum = u + v + w;
    f32x8 share = 1 / (f32x8_abs(sum) - 3 * doubt);
    f32x8 t = (u * zs[0] + v * zs[1] + w * zs[2]) / sum;
    f32x8 spread = 3 * doubt * share * (farthest - nearest);
    i32x8 sure = f32x8_at_most(1.01f * doubt, f32x8_max(least, -most));
    found.from = f32x8_select(sure, f32x8_max(t - spread, nearest), nearest) - 2 * walk->error;
    found.to = f32x8_select(sure, f32x8_min(t + spread, farthest), farthest) + 2 * walk->error;
    found.possible &= ~i32x8_bits(f32x8_at_most(f32x8_splat(walk->limit), found.from) |
                                  f32x8_at_most(found.to, (f32x8){0}));
    found.sure = i32x8_bits(sure & f32x8_at_most(f32x8_splat(walk->error), found.from));
    return found;
}
