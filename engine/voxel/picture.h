// What framing a grid's picture and tracing it share.
#pragma once

#include "image/relief.h"
#include "voxel/grid.h"

// The view looks down every axis, so a ray always leaves a box through a lower face.
typedef struct mmk_grid_view {
    mmk_vec3 right, down, forward;
    double pixels_a_voxel, left, top; // where the picture's corner lies along `right` and `down`
    float face_light[3];
} mmk_grid_view;

// Eight pixels that are traced together. All that they could hit lies between these depths.
enum { MMK_PATCH_WIDTH = 4, MMK_PATCH_HEIGHT = 2 };
typedef struct mmk_patch {
    float near, far;
} mmk_patch;

// Fills in the relief for the row of patches that starts at pixel row `y`.
typedef void mmk_trace_fn(const mmk_grid *grid, const mmk_grid_view *camera,
                          const mmk_patch *patches, int y, const mmk_relief *relief);
MMK_DECLARE_KERNEL(mmk_trace_fn, mmk_trace_patches);
