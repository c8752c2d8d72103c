#include "voxel/grid.h"

#include <xxhash.h>

mmk_tiling mmk_tiling_of(const mmk_lattice *lattice) {
    mmk_tiling tiling = {.lattice = *lattice, .count = 1};
    for (int axis = 0; axis < 3; axis++) {
        tiling.tiles[axis] = (int)mmk_ceil_div((size_t)lattice->dims[axis], MMK_TILE);
        tiling.count *= (size_t)tiling.tiles[axis];
    }
    return tiling;
}

mmk_grid *mmk_grid_create(mmk_task *task, const mmk_lattice *lattice) {
    int workers = task->options.threads;
    mmk_grid *grid = mmk_alloc_zeroed(task, 1, sizeof *grid + workers * sizeof *grid->workers);
    if (!grid)
        return NULL;
    grid->tiling = mmk_tiling_of(lattice);
    grid->worker_count = workers;
    grid->tiles = mmk_alloc_zeroed(task, grid->tiling.count, sizeof *grid->tiles);
    return grid->tiles ? grid : NULL;
}

void mmk_grid_free(mmk_grid *grid) {
    if (!grid)
        return;
    for (int i = 0; i < grid->worker_count; i++)
        mmk_arena_free(&grid->workers[i].arena);
    mmk_free(grid->tiles);
    mmk_free(grid);
}

bool mmk_grid_store(mmk_task *task, mmk_grid *grid, size_t tile, mmk_canvas *canvas, int worker) {
    mmk_grid_worker *own = &grid->workers[worker];
    grid->tiles[tile] = MMK_DISPATCH(task, mmk_pack_tile)(task, &own->arena, canvas);
    if (grid->tiles[tile])
        own->voxel_count += grid->tiles[tile]->voxel_count;
    return mmk_ok(task);
}

const mmk_lattice *mmk_grid_lattice(const mmk_grid *grid) {
    return &grid->tiling.lattice;
}

uint64_t mmk_grid_count(const mmk_grid *grid) {
    uint64_t count = 0;
    for (int i = 0; i < grid->worker_count; i++)
        count += grid->workers[i].voxel_count;
    return count;
}

bool mmk_grid_get(const mmk_grid *grid, int x, int y, int z) {
    const int *dims = grid->tiling.lattice.dims;
    if (x < 0 || y < 0 || z < 0 || x >= dims[0] || y >= dims[1] || z >= dims[2])
        return false;
    const mmk_tile *tile = mmk_tile_at(grid, x, y, z);
    return tile && mmk_voxel_at(tile, x, y, z);
}

typedef struct hashing {
    const mmk_grid *grid;
    _Atomic uint64_t sum; // of the tiles' hashes, each seeded with its place: any order will do
} hashing;

// Packing is canonical, so equal voxels give equal bytes.
static void hash_tiles(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    hashing *job = context;
    uint64_t sum = 0;
    for (size_t i = begin; i < end; i++) {
        const mmk_tile *tile = job->grid->tiles[i];
        if (tile)
            sum += XXH3_64bits_withSeed(tile->bricks, tile->brick_count * sizeof *tile->bricks,
                                        XXH3_64bits_withSeed(tile->slots, sizeof tile->slots, i));
    }
    job->sum += sum;
}

bool mmk_grid_digest(mmk_task *task, const mmk_grid *grid, uint64_t *digest) {
    hashing job = {.grid = grid};
    const mmk_lattice *lattice = &grid->tiling.lattice;
    mmk_progress_span(task, 0, 0);
    if (!mmk_parallel_for(task, grid->tiling.count, 512, hash_tiles, &job))
        return false;
    *digest = XXH3_64bits_withSeed(lattice->dims, sizeof lattice->dims, job.sum);
    return true;
}
