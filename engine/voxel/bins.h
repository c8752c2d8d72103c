// Triangles sorted by tile, so that one thread can draw each tile alone.
#pragma once

#include "voxel/grid.h"

typedef struct mmk_bin {
    size_t tile;
    const uint32_t *triangles; // in rising order
    size_t count;
} mmk_bin;

struct mmk_bins {
    const mmk_mesh *mesh;
    mmk_tiling tiling;
    mmk_bin *occupied; // by rising tile
    size_t occupied_count;
    uint32_t *triangles;
    size_t triangle_count; // one in several tiles counts in each
};

// Binning goes over the triangles twice: to count each tile's, and then to file them.
typedef struct mmk_bin_pass {
    const mmk_bins *bins; // `triangles` is NULL while counting
    uint32_t *places;     // for each triangle, what the first pass found out
    uint32_t *cursors;    // for each tile
} mmk_bin_pass;

typedef void mmk_bin_fn(const mmk_bin_pass *pass, size_t begin, size_t end);
MMK_DECLARE_KERNEL(mmk_bin_fn, mmk_bin_range);
