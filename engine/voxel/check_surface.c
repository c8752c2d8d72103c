// Holds a surface grid against the `overlap` method, tile by tile.
#include "voxel/surface.h"

// About five seconds of the reference on one core; beyond it, evenly spaced tiles are checked.
enum { MOST_TILES = 16384 };

typedef struct checking {
    const mmk_task *task;
    const mmk_bins *bins;
    const mmk_grid *grid;
    size_t stride;
    _Atomic uint64_t expected, missed, surplus, wrong;
} checking;

// Counts the voxels that only the tile has, and those that only the canvas has.
static void compare(const mmk_tile *tile, const mmk_canvas *canvas, uint64_t *only_tile,
                    uint64_t *only_canvas) {
    *only_tile = *only_canvas = 0;
    for (int i = 0; i < MMK_TILE * MMK_TILE; i++) {
        uint64_t column = tile ? mmk_column_at(tile, i % MMK_TILE, i / MMK_TILE) : 0;
        *only_tile += (uint64_t)__builtin_popcountll(column & ~canvas->columns[i]);
        *only_canvas += (uint64_t)__builtin_popcountll(canvas->columns[i] & ~column);
    }
}

static void check_tile(void *context, size_t index, size_t end, int worker) {
    (void)end, (void)worker;
    checking *job = context;
    const mmk_bin *bin = &job->bins->occupied[index * job->stride];
    const mmk_tile *tile = job->grid->tiles[bin->tile];
    mmk_drawing drawing = mmk_drawing_of(job->task, job->bins, bin);
    mmk_canvas canvas = {0};
    uint64_t surplus, missed, wrong, unused;

    mmk_draw_overlap(&drawing, &canvas);
    compare(tile, &canvas, &surplus, &missed);
    job->expected += (tile ? tile->voxel_count : 0) - surplus + missed;
    job->missed += missed;
    job->surplus += surplus;
    if (surplus == 0)
        return;
    // The corners of a voxel grown by this margin are just within the tolerance.
    mmk_draw_overlap_within(&drawing, MMK_SURFACE_TOLERANCE / sqrt(3), &canvas);
    compare(tile, &canvas, &wrong, &unused);
    job->wrong += wrong;
}

bool mmk_check_surface(mmk_task *task, const mmk_bins *bins, const mmk_grid *grid,
                       mmk_voxel_check *check) {
    checking job = {.task = task, .bins = bins, .grid = grid};
    job.stride = MMK_MAX(mmk_ceil_div(bins->occupied_count, MOST_TILES), 1);
    size_t count = mmk_ceil_div(bins->occupied_count, job.stride);
    mmk_progress_span(task, 0, 1);
    if (!mmk_parallel_for(task, count, 1, check_tile, &job))
        return false;
    *check = (mmk_voxel_check){.expected = job.expected,
                               .missed = job.missed,
                               .extra = job.surplus - job.wrong,
                               .wrong = job.wrong,
                               .share = count ? (double)count / (double)bins->occupied_count : 1};
    return true;
}
