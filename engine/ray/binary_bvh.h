// The binary tree's nodes. Shared with OpenCL.
#pragma once

#include "opencl/common.h"
#include "ray/tracer.h"

typedef struct mmk_branch {
    float bounds[2][3]; // the minimum, then the maximum
    uint32_t first;     // a pair of branches; or a leaf's place in `order`
    uint32_t count;     // 0 unless it is a leaf
} mmk_branch;

#ifndef __OPENCL_VERSION__
typedef struct mmk_binary_tree {
    uint32_t *order;
    size_t pair_count;
    mmk_branch pairs[][2];
} mmk_binary_tree;
#endif

// The slab test of Williams and others, 2005. Returns where the ray enters, or infinity.
static inline double mmk_enter_branch(MMK_GLOBAL const mmk_branch *box, const mmk_course *course,
                                      double limit) {
    double enter = 0, leave = limit;
    for (int axis = 0; axis < 3; axis++) {
        double inverse = course->inverse[axis], slack = course->thickness * fabs(inverse);
        int back = inverse < 0;
        enter = mmk_max(enter, (box->bounds[back][axis] - course->origin[axis]) * inverse - slack);
        leave = mmk_min(leave, (box->bounds[!back][axis] - course->origin[axis]) * inverse + slack);
    }
    return enter <= leave ? enter : INFINITY;
}
