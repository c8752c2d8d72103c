// A volume at a coarser resolution, for viewers.
#include "voxel/grid.h"

#include <meshmark/voxel_files.h>

typedef struct reducing {
    const mmk_volume *volume;
    mmk_reduced *reduced;
    int shift;
} reducing;

static int8_t *cell_at(const reducing *job, int x, int y, int z) {
    const int *dims = job->reduced->lattice.dims;
    return &job->reduced
                ->cells[((size_t)(x >> job->shift) * dims[1] + (y >> job->shift)) * dims[2] +
                        (z >> job->shift)];
}

// Tests `step` voxels a side at once.
static void reduce_brick(const reducing *job, const mmk_brick *brick, int x, int y, int z) {
    int step = MMK_MIN(1 << job->shift, MMK_BRICK);
    uint64_t square = ((1u << step) - 1) * (0x0101010101010101 >> 8 * (MMK_BRICK - step));
    for (int i = 0; i < MMK_BRICK; i += step) {
        uint64_t slices = 0;
        for (int within = 0; within < step; within++)
            slices |= brick->slices[i + within];
        for (int j = 0; slices && j < MMK_BRICK; j += step)
            for (int k = 0; k < MMK_BRICK; k += step)
                if (slices >> (8 * j + k) & square)
                    *cell_at(job, x + i, y + j, z + k) = -1;
    }
}

static void reduce_tiles(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const reducing *job = context;
    const mmk_grid *grid = job->volume->grid;
    for (size_t index = begin; index < end; index++) {
        const mmk_tile *tile = grid->tiles[index];
        int at[3];
        mmk_tile_corner(&grid->tiling, index, at);
        for (int slot = 0; tile && slot < MMK_TILE_BRICKS; slot++)
            if (tile->slots[slot] != MMK_EMPTY_BRICK)
                reduce_brick(job, &tile->bricks[tile->slots[slot]], at[0] + (slot >> 3 & 56),
                             at[1] + (slot & 56), at[2] + (slot << 3 & 56));
    }
}

static void sample_field(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const reducing *job = context;
    const int *dims = job->volume->lattice->dims, step = 1 << job->shift, half = step / 2;
    double scale = INT8_MAX / job->reduced->reach;
    for (int x = (int)begin * step; x < (int)end * step; x += step)
        for (int y = 0; y < dims[1]; y += step)
            for (int z = 0; z < dims[2]; z += step) {
                float distance =
                    mmk_field_get(job->volume->field, MMK_MIN(x + half, dims[0] - 1),
                                  MMK_MIN(y + half, dims[1] - 1), MMK_MIN(z + half, dims[2] - 1));
                double level = mmk_min(fabsf(distance) * scale + 1, INT8_MAX);
                *cell_at(job, x, y, z) = (int8_t)(distance < 0 ? -level : level);
            }
}

mmk_reduced *mmk_volume_reduce(mmk_task *task, const mmk_volume *volume) {
    reducing job = {volume};
    mmk_lattice lattice = *volume->lattice;
    double longest = mmk_lattice_longest(&lattice);
    for (; mmk_lattice_longest(&lattice) > MMK_REDUCED_SIDE; job.shift++, lattice.voxel_size *= 2)
        for (int axis = 0; axis < 3; axis++)
            lattice.dims[axis] = (lattice.dims[axis] + 1) / 2;
    job.reduced = mmk_alloc_zeroed(task, 1, sizeof *job.reduced + mmk_lattice_voxels(&lattice));
    if (!job.reduced)
        return NULL;
    job.reduced->lattice = lattice;
    mmk_progress_span(task, 0, 1);
    if (volume->grid)
        return mmk_parallel_for(task, volume->grid->tiling.count, 4, reduce_tiles, &job)
                   ? job.reduced
                   : NULL;
    job.reduced->reach = mmk_min(volume->field->band, longest / 4) * volume->lattice->voxel_size;
    return mmk_parallel_for(task, (size_t)lattice.dims[0], 1, sample_field, &job) ? job.reduced
                                                                                  : NULL;
}
