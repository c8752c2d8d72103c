// The grid of the broad phase: square cells, wrapped round a table of buckets. Shared with OpenCL.
#pragma once

#include "rigid2d/body.h"

// A box that spans more cells a side is kept in a list, and tried against all others.
enum { MMK_MOST_CELLS = 4 };

// No two cells of one box share a bucket, since MMK_MOST_CELLS rows fit in the table.
typedef struct mmk_cells {
    float per_unit;
    uint32_t row, mask;
} mmk_cells;

typedef struct mmk_cell_range {
    int left, bottom, right, top;
} mmk_cell_range;

static inline mmk_cells mmk_cells_for(double side, uint32_t boxes) {
    uint32_t row = 16;
    while (row * row < 2 * boxes)
        row *= 2;
    return (mmk_cells){(float)(1 / side), row + 1, row * row - 1};
}

static inline int mmk_cell_at(mmk_cells cells, float coordinate) {
    return (int)(mmk_clamp((double)coordinate * cells.per_unit, -5e8, 5e8) + 5e8);
}

static inline mmk_cell_range mmk_cells_under(mmk_cells cells, mmk_rectangle box) {
    return (mmk_cell_range){mmk_cell_at(cells, box.left), mmk_cell_at(cells, box.bottom),
                            mmk_cell_at(cells, box.right), mmk_cell_at(cells, box.top)};
}

static inline bool mmk_is_large(mmk_cell_range range) {
    return range.right - range.left >= MMK_MOST_CELLS || range.top - range.bottom >= MMK_MOST_CELLS;
}

static inline uint32_t mmk_bucket(mmk_cells cells, int x, int y) {
    return ((uint32_t)x + (uint32_t)y * cells.row) & cells.mask;
}

// Boxes that meet may share several cells. They count in the lowest and leftmost.
static inline bool mmk_is_first_shared(mmk_cell_range a, mmk_cell_range b, int x, int y) {
    return (x == (a.left > b.left ? a.left : b.left)) &
           (y == (a.bottom > b.bottom ? a.bottom : b.bottom));
}
