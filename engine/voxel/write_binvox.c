// binvox: a cube of voxels, y running fastest and x slowest, as (value, count) pairs of bytes.
#include "core/stream.h"
#include "voxel/grid.h"

#include <meshmark/voxel_files.h>

// A sheet is the voxels at one x within one layer of tiles along z. A block is several sheets.
enum { BLOCK_VOXELS = 2 << 20, LONGEST_RUN = 255 };

typedef struct encoding {
    const mmk_grid *grid;
    const int *extent;
    int layers;
    size_t sheets_a_block;
} encoding;

typedef struct runs {
    uint8_t *out;
    uint8_t value;
    size_t length; // of the run in hand
} runs;

static inline void end_run(runs *state) {
    for (; state->length > 0; state->length -= state->out[-1]) {
        *state->out++ = state->value;
        *state->out++ = (uint8_t)MMK_MIN(state->length, LONGEST_RUN);
    }
    state->value ^= 1;
}

static inline void add_empty(runs *state, size_t count) {
    if (count > 0 && state->value)
        end_run(state);
    state->length += count;
}

static inline void add_bits(runs *state, uint64_t bits, int count) {
    uint64_t changes = (bits ^ (bits << 1 | state->value)) & ~(uint64_t)0 >> (64 - count);
    int done = 0;
    for (; changes; changes &= changes - 1) {
        int at = __builtin_ctzll(changes);
        state->length += (size_t)(at - done);
        done = at;
        end_run(state);
    }
    state->length += (size_t)(count - done);
}

// Swaps the rows and columns of 8 x 8 bits, in three rounds of ever larger squares.
static inline uint64_t transpose(uint64_t bits) {
    static const uint64_t masks[] = {0x00aa00aa00aa00aa, 0x0000cccc0000cccc, 0x00000000f0f0f0f0};
    for (int round = 0; round < 3; round++) {
        uint64_t swapped = (bits ^ bits >> (7 << round)) & masks[round];
        bits ^= swapped ^ swapped << (7 << round);
    }
    return bits;
}

// The tile's voxels along y, at one x and eight z.
static void read_rows(const mmk_tile *tile, int x, int z, uint64_t rows[MMK_BRICK]) {
    memset(rows, 0, MMK_BRICK * sizeof *rows);
    for (int y = 0; y < MMK_TILE; y += MMK_BRICK) {
        uint64_t slice = mmk_slice_at(tile, x, y, z);
        if (!slice)
            continue;
        slice = transpose(slice);
        for (int i = 0; i < MMK_BRICK; i++)
            rows[i] |= (slice >> 8 * i & 0xff) << y;
    }
}

static void encode_sheet(const encoding *job, int x, int first_z, runs *state) {
    const int *dims = job->grid->tiling.lattice.dims;
    struct {
        const mmk_tile *tile;
        int y;
        uint64_t rows[MMK_BRICK];
    } present[MMK_MAX_TILES_A_SIDE];
    int count = 0;
    for (int y = 0; y < dims[1] && x < dims[0] && first_z < dims[2]; y += MMK_TILE) {
        present[count].y = y;
        present[count].tile = mmk_tile_at(job->grid, x, y, first_z);
        count += present[count].tile != NULL;
    }
    for (int z = first_z; z < MMK_MIN(first_z + MMK_TILE, job->extent[2]); z++) {
        int done = 0;
        for (int i = 0; i < count; i++) {
            if (z % MMK_BRICK == 0)
                read_rows(present[i].tile, x, z, present[i].rows);
            int length = MMK_MIN(job->extent[1] - present[i].y, MMK_TILE);
            add_empty(state, (size_t)(present[i].y - done));
            add_bits(state, present[i].rows[z % MMK_BRICK], length);
            done = present[i].y + length;
        }
        add_empty(state, (size_t)(job->extent[1] - done));
    }
}

static size_t encode_block(const void *context, size_t block, uint8_t *out) {
    const encoding *job = context;
    size_t first = block * job->sheets_a_block;
    size_t end = MMK_MIN(first + job->sheets_a_block, (size_t)job->extent[0] * job->layers);
    runs state = {.out = out};
    for (int sheet = (int)first; sheet < (int)end; sheet++)
        encode_sheet(job, sheet / job->layers, sheet % job->layers * MMK_TILE, &state);
    end_run(&state);
    return (size_t)(state.out - out);
}

uint64_t mmk_grid_binvox_bytes(const int extent[3]) {
    return 2 * ((uint64_t)extent[0] * extent[1] * extent[2] / LONGEST_RUN);
}

bool mmk_grid_write_binvox(mmk_task *task, const mmk_grid *grid, const int extent[3], FILE *file) {
    const mmk_lattice *lattice = &grid->tiling.lattice;
    encoding job = {.grid = grid,
                    .extent = extent,
                    .layers = (int)mmk_ceil_div((size_t)extent[2], MMK_TILE),
                    .sheets_a_block = BLOCK_VOXELS / ((size_t)extent[1] * MMK_TILE)};
    size_t most_voxels = MMK_MIN((size_t)extent[0] * extent[1] * extent[2], BLOCK_VOXELS);
    return mmk_write_text(
               task, file,
               "#binvox 1\ndim %d %d %d\ntranslate %.17g %.17g %.17g\nscale %.17g\ndata\n",
               extent[0], extent[2], extent[1], lattice->origin.x, lattice->origin.y,
               lattice->origin.z, lattice->voxel_size * mmk_lattice_longest(lattice)) &&
           mmk_write_blocks(task, file,
                            mmk_ceil_div((size_t)extent[0] * job.layers, job.sheets_a_block),
                            2 * most_voxels, encode_block, &job);
}
