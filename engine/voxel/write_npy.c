// NumPy's format: a byte a voxel, z running fastest.
#include "core/stream.h"
#include "voxel/grid.h"

enum { BLOCK_BYTES = 240 << 10 };

static size_t rows_a_block(const mmk_lattice *lattice) {
    return BLOCK_BYTES / (size_t)lattice->dims[2];
}

// Spreads eight bits over eight bytes.
static inline uint64_t spread(uint64_t bits) {
    return (((bits * 0x0101010101010101) & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7 &
           0x0101010101010101;
}

// `out` is cleared. Writes may run up to seven bytes of zeros past the row.
static void encode_row(const mmk_grid *grid, int x, int y, uint8_t *out) {
    int length = grid->tiling.lattice.dims[2];
    for (int first = 0; first < length; first += MMK_TILE) {
        const mmk_tile *tile = mmk_tile_at(grid, x, y, first);
        for (int z = first; tile && z < MMK_MIN(first + MMK_TILE, length); z += MMK_BRICK) {
            uint64_t bytes = spread(mmk_slice_at(tile, x, y, z) >> 8 * (y & 7) & 0xff);
            memcpy(out + z, &bytes, sizeof bytes);
        }
    }
}

static size_t encode_block(const void *context, size_t block, uint8_t *out) {
    const mmk_grid *grid = context;
    const int *dims = grid->tiling.lattice.dims;
    size_t first = block * rows_a_block(&grid->tiling.lattice);
    size_t count = MMK_MIN(rows_a_block(&grid->tiling.lattice), (size_t)dims[0] * dims[1] - first);
    memset(out, 0, count * (size_t)dims[2]);
    for (int i = 0; i < (int)count; i++)
        encode_row(grid, ((int)first + i) / dims[1], ((int)first + i) % dims[1], out + i * dims[2]);
    return count * (size_t)dims[2];
}

uint64_t mmk_grid_npy_bytes(const mmk_lattice *lattice) {
    return MMK_NPY_HEADER_BYTES + (uint64_t)lattice->dims[0] * lattice->dims[1] * lattice->dims[2];
}

bool mmk_grid_write_npy(mmk_task *task, const mmk_grid *grid, FILE *file) {
    const mmk_lattice *lattice = &grid->tiling.lattice;
    size_t shape[3] = {lattice->dims[0], lattice->dims[1], lattice->dims[2]};
    return mmk_write_npy_header(task, file, "|b1", shape, 3) &&
           mmk_write_blocks(task, file, mmk_ceil_div(shape[0] * shape[1], rows_a_block(lattice)),
                            BLOCK_BYTES + MMK_BRICK, encode_block, grid);
}
