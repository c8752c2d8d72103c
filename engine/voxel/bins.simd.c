// Finds the tiles that triangles touch.
#include "voxel/bins.h"
#include "voxel/outline.h"

// A place is the first tile of a triangle's box, with a flag for each axis on which the box reaches
// into the next tile too; or one of these.
#define PLACE_OUTSIDE UINT32_MAX
#define PLACE_LARGE (UINT32_MAX - 1)
enum { SPAN_SHIFT = 24, TILE_MASK = (1 << SPAN_SHIFT) - 1 };

typedef struct filer {
    const mmk_tiling *tiling;
    uint32_t *cursors, *out;
    uint32_t triangle;
} filer;

MMK_INLINE void file_in(const filer *to, size_t tile) {
    uint32_t slot = to->cursors[tile]++;
    if (to->out)
        to->out[slot] = to->triangle;
}

MMK_INLINE uint32_t place_of(const mmk_bins *bins, const cell_frame *frame, size_t triangle) {
    const uint32_t *corner = bins->mesh->triangles[triangle].corner;
    const mmk_vec3 *vertices = bins->mesh->vertices;
    // The fourth lane is the next vertex's x: finite, and never looked at.
    f64x4 a = f64x4_load(vertices[corner[0]].at), b = f64x4_load(vertices[corner[1]].at),
          c = f64x4_load(vertices[corner[2]].at);
    f64x4 low = in_cells(frame, least_of(a, b, c)) - outline_slack / MMK_TILE;
    f64x4 high = in_cells(frame, greatest_of(a, b, c)) + outline_slack / MMK_TILE;
    f64x4 zero = {0};
    i32x4 first = f64x4_truncate(f64x4_min(f64x4_max(low, zero), frame->cells));
    i32x4 span = f64x4_truncate(f64x4_min(f64x4_max(high + 1, zero), frame->cells)) - 1 - first;

    uint32_t tile = (uint32_t)mmk_tile_index(&bins->tiling, first[0], first[1], first[2]);
    int spans = span[0] | span[1] | span[2];
    if (spans == 0)
        return tile;
    if (spans != 1)
        return spans < 0 ? PLACE_OUTSIDE : PLACE_LARGE;
    return tile | (uint32_t)(span[0] << 2 | span[1] << 1 | span[2]) << SPAN_SHIFT;
}

MMK_INLINE void file_in_row(void *context, int x, int y, columns row) {
    const filer *to = context;
    i32x8 first = f32x8_truncate(f32x8_min(row.depths.low, f32x8_splat(1e6f)));
    i32x8 last = f32x8_truncate(f32x8_max(row.depths.high + 1, f32x8_splat(0))) - 1;
    for (unsigned lanes = i32x8_bits(row.touched); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        for (int z = first[lane]; z <= last[lane]; z++)
            file_in(to, mmk_tile_index(to->tiling, x + (int)strip_order[lane], y, z));
    }
}

// A large triangle's box may hold far more tiles than it touches, so it is voxelized, with tiles
// for voxels.
static void file_large(filer to, const mmk_mesh *mesh, const cell_frame *frame) {
    outlines shape;
    outline_four(&shape, 0, mesh, (uint32_t[]){to.triangle, to.triangle, to.triangle, to.triangle},
                 frame);
    sweep_triangle(&shape, 0, file_in_row, &to);
}

MMK_INLINE void file_small(const filer *to, uint32_t place) {
    // Visits every subset of the axes on which the box spans two tiles.
    for (uint32_t spans = place >> SPAN_SHIFT, axes = spans;; axes = (axes - 1) & spans) {
        file_in(to, (place & TILE_MASK) +
                        mmk_tile_index(to->tiling, (int)axes >> 2, (int)axes >> 1 & 1, axes & 1));
        if (!axes)
            return;
    }
}

void MMK_KERNEL(mmk_bin_range)(const mmk_bin_pass *pass, size_t begin, size_t end) {
    const mmk_bins bins = *pass->bins;
    uint32_t *places = pass->places;
    cell_frame frame = frame_of(&bins.tiling.lattice, MMK_TILE, (int[3]){0}, bins.tiling.tiles);
    if (!bins.triangles)
        for (size_t t = begin; t < end; t++)
            places[t] = place_of(&bins, &frame, t);

    filer to = {&pass->bins->tiling, pass->cursors, bins.triangles};
    for (size_t t = begin; t < end; t++) {
        to.triangle = (uint32_t)t;
        if (places[t] <= TILE_MASK)
            file_in(&to, places[t]);
        else if (places[t] == PLACE_LARGE)
            file_large(to, bins.mesh, &frame);
        else if (places[t] != PLACE_OUTSIDE)
            file_small(&to, places[t]);
    }
}
