// Triangles sorted by tile, so that one thread can draw each tile alone.
#pragma once

#include "voxel/grid.h"

typedef struct mmk_bin {
    size_t tile;
    const uint32_t *triangles; // in rising order
    size_t count;
} mmk_bin;

// A box of voxels: the first x, y and z, and from lane 4 on the last, complemented, so that a
// minimum joins two boxes. Beyond the lattice, coordinates stop at -1 and at its size.
typedef i16x8 mmk_voxel_box;
#define MMK_LAST_LANES ((i16x8){0, 0, 0, 0, -1, -1, -1, 0})

struct mmk_bins {
    const mmk_mesh *mesh;
    mmk_tiling tiling;
    mmk_voxel_box *vertex_boxes; // the voxel that each vertex is in, and any that it nearly is
    mmk_bin *occupied;           // by rising tile
    size_t occupied_count;
    uint32_t *triangles;
    size_t triangle_count; // one in several tiles counts in each
};

MMK_INLINE mmk_voxel_box mmk_triangle_box(const mmk_voxel_box *vertex_boxes,
                                          mmk_triangle triangle) {
    return i16x8_min(i16x8_min(vertex_boxes[triangle.corner[0]], vertex_boxes[triangle.corner[1]]),
                     vertex_boxes[triangle.corner[2]]);
}

// Binning goes over the triangles twice: to count each tile's, and then to file them.
typedef struct mmk_bin_pass {
    const mmk_bins *bins; // `triangles` is NULL while counting
    uint32_t *places;     // for each triangle, what the first pass found out
    uint32_t *cursors;    // for each tile
} mmk_bin_pass;

typedef void mmk_bin_fn(const mmk_bin_pass *pass, size_t begin, size_t end);
MMK_DECLARE_KERNEL(mmk_bin_fn, mmk_box_vertices);
MMK_DECLARE_KERNEL(mmk_bin_fn, mmk_bin_range);
