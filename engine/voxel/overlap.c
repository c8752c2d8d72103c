// The `overlap` method, our reference: the separating-axis test of a triangle and a box
// (Akenine-Möller, "Fast 3D triangle-box overlap testing", 2001), in double precision. Boxes that
// pass are halved until they are voxels. It shares no arithmetic with `columns`.
#include "voxel/overlap.h"
#include "voxel/surface.h"

static void draw_block(const mmk_overlap_tests *tests, mmk_voxel_block voxels, mmk_canvas *canvas) {
    while (mmk_touches_block(tests, &voxels)) {
        int longest = 0;
        for (int axis = 1; axis < 3; axis++)
            if (voxels.last[axis] - voxels.first[axis] >
                voxels.last[longest] - voxels.first[longest])
                longest = axis;
        if (voxels.first[longest] == voxels.last[longest]) {
            mmk_canvas_set(canvas, voxels.first);
            return;
        }
        mmk_voxel_block lower = voxels;
        lower.last[longest] = (voxels.first[longest] + voxels.last[longest]) / 2;
        voxels.first[longest] = lower.last[longest] + 1;
        draw_block(tests, lower, canvas);
    }
}

void mmk_draw_overlap_within(const mmk_drawing *drawing, double margin, mmk_canvas *canvas) {
    for (size_t i = 0; i < drawing->count && mmk_ok(drawing->task); i++) {
        mmk_vec3 p[3];
        mmk_drawing_corners(drawing, i, p);
        mmk_overlap_tests tests;
        mmk_voxel_block voxels;
        if (mmk_start_overlap(p, drawing->size, margin, &tests, &voxels))
            draw_block(&tests, voxels, canvas);
    }
}

void mmk_draw_overlap(const mmk_drawing *drawing, mmk_canvas *canvas) {
    mmk_draw_overlap_within(drawing, MMK_OVERLAP_MARGIN, canvas);
}
