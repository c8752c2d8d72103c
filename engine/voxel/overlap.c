// The `overlap` method, our reference: the separating-axis test of a triangle and a box
// (Akenine-Möller, "Fast 3D triangle-box overlap testing", 2001), in double precision. Boxes that
// pass are halved until they are voxels. It shares no arithmetic with `columns`.
#include "voxel/surface.h"

// Where the triangle only grazes a voxel, rounding must not decide against it.
static const double rounding_margin = 1e-9;

typedef struct axis_test {
    mmk_vec3 direction, magnitude;
    double low, high; // the triangle's shadow
} axis_test;

typedef struct triangle_tests {
    axis_test axes[10];
    double margin;
} triangle_tests;

typedef struct block {
    int first[3], last[3];
} block;

static axis_test project(const mmk_vec3 p[3], mmk_vec3 direction) {
    double a = mmk_dot(direction, p[0]), b = mmk_dot(direction, p[1]), c = mmk_dot(direction, p[2]);
    return (axis_test){direction, mmk_abs(direction), mmk_min(a, mmk_min(b, c)),
                       mmk_max(a, mmk_max(b, c))};
}

static bool touches(const triangle_tests *tests, const block *voxels) {
    mmk_vec3 centre, half;
    for (int axis = 0; axis < 3; axis++) {
        centre.at[axis] = (voxels->first[axis] + voxels->last[axis] + 1) / 2.0;
        half.at[axis] = centre.at[axis] - voxels->first[axis] + tests->margin;
    }
    for (size_t i = 0; i < MMK_COUNT(tests->axes); i++) {
        const axis_test *test = &tests->axes[i];
        double middle = mmk_dot(test->direction, centre), radius = mmk_dot(test->magnitude, half);
        if (middle + radius < test->low || middle - radius > test->high)
            return false;
    }
    return true;
}

static void draw_block(const triangle_tests *tests, block voxels, mmk_canvas *canvas) {
    while (touches(tests, &voxels)) {
        int longest = 0;
        for (int axis = 1; axis < 3; axis++)
            if (voxels.last[axis] - voxels.first[axis] >
                voxels.last[longest] - voxels.first[longest])
                longest = axis;
        if (voxels.first[longest] == voxels.last[longest]) {
            mmk_canvas_set(canvas, voxels.first);
            return;
        }
        block lower = voxels;
        lower.last[longest] = (voxels.first[longest] + voxels.last[longest]) / 2;
        voxels.first[longest] = lower.last[longest] + 1;
        draw_block(tests, lower, canvas);
    }
}

static void draw_triangle(const mmk_vec3 p[3], const int size[3], double margin,
                          mmk_canvas *canvas) {
    triangle_tests tests = {.axes = {project(p, mmk_normal(p[0], p[1], p[2]))}, .margin = margin};
    block voxels;
    for (int axis = 0; axis < 3; axis++) {
        mmk_vec3 unit = {0};
        unit.at[axis] = 1;
        for (int i = 0; i < 3; i++)
            tests.axes[1 + 3 * axis + i] =
                project(p, mmk_cross(unit, mmk_sub(p[(i + 1) % 3], p[i])));

        // The box's own axes decide which voxels are tried at all.
        axis_test extent = project(p, unit);
        voxels.first[axis] = (int)mmk_clamp(ceil(extent.low - margin) - 1, 0, size[axis]);
        voxels.last[axis] = (int)mmk_clamp(floor(extent.high + margin), -1, size[axis] - 1);
        if (voxels.first[axis] > voxels.last[axis])
            return;
    }
    draw_block(&tests, voxels, canvas);
}

void mmk_draw_overlap_within(const mmk_drawing *drawing, double margin, mmk_canvas *canvas) {
    for (size_t i = 0; i < drawing->count && mmk_ok(drawing->task); i++) {
        mmk_vec3 p[3];
        mmk_drawing_corners(drawing, i, p);
        draw_triangle(p, drawing->size, margin, canvas);
    }
}

void mmk_draw_overlap(const mmk_drawing *drawing, mmk_canvas *canvas) {
    mmk_draw_overlap_within(drawing, rounding_margin, canvas);
}
