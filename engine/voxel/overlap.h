// Whether a triangle touches a block of voxels; see overlap.c. Shared with OpenCL.
#pragma once

#include <meshmark/vec.h>

#include <stdbool.h>

// Where the triangle only grazes a voxel, rounding must not decide against it.
#define MMK_OVERLAP_MARGIN 1e-9

enum { MMK_OVERLAP_AXES = 10 };

typedef struct mmk_axis_test {
    mmk_vec3 direction, magnitude;
    double low, high; // the triangle's shadow
} mmk_axis_test;

typedef struct mmk_overlap_tests {
    mmk_axis_test axes[MMK_OVERLAP_AXES];
    double margin;
} mmk_overlap_tests;

typedef struct mmk_voxel_block {
    int first[3], last[3];
} mmk_voxel_block;

static inline mmk_axis_test mmk_shadow_of(const mmk_vec3 p[3], mmk_vec3 direction) {
    double a = mmk_dot(direction, p[0]), b = mmk_dot(direction, p[1]), c = mmk_dot(direction, p[2]);
    return (mmk_axis_test){direction, mmk_abs(direction), mmk_min(a, mmk_min(b, c)),
                           mmk_max(a, mmk_max(b, c))};
}

static inline bool mmk_touches_block(const mmk_overlap_tests *tests,
                                     const mmk_voxel_block *voxels) {
    mmk_vec3 centre, reach;
    for (int axis = 0; axis < 3; axis++) {
        centre.at[axis] = (voxels->first[axis] + voxels->last[axis] + 1) / 2.0;
        reach.at[axis] = centre.at[axis] - voxels->first[axis] + tests->margin;
    }
    for (int i = 0; i < MMK_OVERLAP_AXES; i++) {
        const mmk_axis_test *test = &tests->axes[i];
        double middle = mmk_dot(test->direction, centre), radius = mmk_dot(test->magnitude, reach);
        if (middle + radius < test->low || middle - radius > test->high)
            return false;
    }
    return true;
}

// Readies the tests, and the voxels within `size` that are worth trying. False if there are none.
static inline bool mmk_start_overlap(const mmk_vec3 p[3], const int size[3], double margin,
                                     mmk_overlap_tests *tests, mmk_voxel_block *voxels) {
    tests->axes[0] = mmk_shadow_of(p, mmk_normal(p[0], p[1], p[2]));
    tests->margin = margin;
    for (int axis = 0; axis < 3; axis++) {
        mmk_vec3 unit = mmk_vec(0, 0, 0);
        unit.at[axis] = 1;
        for (int i = 0; i < 3; i++)
            tests->axes[1 + 3 * axis + i] =
                mmk_shadow_of(p, mmk_cross(unit, mmk_sub(p[(i + 1) % 3], p[i])));

        // The box's own axes decide which voxels are tried at all.
        mmk_axis_test extent = mmk_shadow_of(p, unit);
        voxels->first[axis] = (int)mmk_clamp(ceil(extent.low - margin) - 1, 0, size[axis]);
        voxels->last[axis] = (int)mmk_clamp(floor(extent.high + margin), -1, size[axis] - 1);
        if (voxels->first[axis] > voxels->last[axis])
            return false;
    }
    return true;
}
