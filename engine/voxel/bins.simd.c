// Finds the tiles that triangles touch.
#include "voxel/bins.h"
#include "voxel/outline.h"

// A place is the first tile of a triangle's box, with a flag for each axis on which the box reaches
// into the next tile too; or one of these.
#define PLACE_OUTSIDE UINT32_MAX
#define PLACE_LARGE (UINT32_MAX - 1)
enum { SPAN_SHIFT = 24, TILE_MASK = (1 << SPAN_SHIFT) - 1, BOXES_AT_ONCE = 512 };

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

void MMK_KERNEL(mmk_box_vertices)(const mmk_bin_pass *pass, size_t begin, size_t end) {
    const mmk_bins bins = *pass->bins;
    const mmk_vec3 *vertices = bins.mesh->vertices;
    cell_frame frame = frame_of(&bins.tiling.lattice, 1, (int[3]){0}, bins.tiling.lattice.dims);
    // A little more slack than an outline has, so that a triangle's box surely holds its outline.
    const double slack = 1.125 * outline_slack;
    const f64x4 zero = {0}, beyond = frame.cells + (f64x4){1, 1, 1, 0};
    for (size_t v = begin; v < end; v++) {
        f64x4 at = (f64x4_load(vertices[v].at) - frame.origin) * frame.scale + 1;
        i32x4 first = f64x4_truncate(f64x4_min(f64x4_max(at - slack, zero), beyond));
        i32x4 last = f64x4_truncate(f64x4_min(f64x4_max(at + slack, zero), beyond));
        i16x8 both = __builtin_shufflevector((i16x8)first, (i16x8)last, 0, 2, 4, 6, 8, 10, 12, 14);
        bins.vertex_boxes[v] = (both - (i16x8){1, 1, 1, 0, 1, 1, 1, 0}) ^ MMK_LAST_LANES;
    }
}

MMK_INLINE uint32_t place_of(const mmk_tiling *tiling, mmk_voxel_box box) {
    const int *dims = tiling->lattice.dims;
    const i16x8 last = {dims[0] - 1, dims[1] - 1, dims[2] - 1}, none = {0};
    u64x2 outside = (u64x2)(box > (last | MMK_LAST_LANES));
    if (outside[0] | outside[1])
        return PLACE_OUTSIDE;
    i16x8 whole = __builtin_shufflevector(none, last, 0, 1, 2, 3, 8, 9, 10, 11) ^ MMK_LAST_LANES;
    i16x8 tiles = (~i16x8_min(~box, ~whole) ^ MMK_LAST_LANES) >> 6;
    uint64_t first = ((u64x2)tiles)[0], spans = ((u64x2)tiles)[1] - first; // 16 bits an axis
    uint32_t tile = (uint32_t)mmk_tile_index(tiling, (uint16_t)first, (uint16_t)(first >> 16),
                                             (int)(first >> 32));
    if (spans == 0)
        return tile;
    if (spans & ~(uint64_t)0x100010001)
        return PLACE_LARGE;
    return tile | (uint32_t)((spans << 2 | spans >> 15 | spans >> 32) & 7) << SPAN_SHIFT;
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

// Neighbours in a file mostly share a tile. Files all that do, and returns the last of them.
MMK_INLINE size_t file_run(const filer *to, const uint32_t *places, size_t end) {
    uint32_t t = to->triangle, tile = places[t], slot = to->cursors[tile];
    for (; t < end && places[t] == tile; t++, slot++)
        if (to->out)
            to->out[slot] = t;
    to->cursors[tile] = slot;
    return t - 1;
}

void MMK_KERNEL(mmk_bin_range)(const mmk_bin_pass *pass, size_t begin, size_t end) {
    const mmk_bins bins = *pass->bins;
    const mmk_triangle *triangles = bins.mesh->triangles;
    uint32_t *places = pass->places;
    cell_frame frame = frame_of(&bins.tiling.lattice, MMK_TILE, (int[3]){0}, bins.tiling.tiles);
    // Gathered in a loop of their own, the boxes' cache misses overlap.
    for (size_t first = begin; first < end && !bins.triangles; first += BOXES_AT_ONCE) {
        mmk_voxel_box boxes[BOXES_AT_ONCE];
        size_t count = MMK_MIN(end - first, BOXES_AT_ONCE);
        for (size_t i = 0; i < count; i++)
            boxes[i] = mmk_triangle_box(bins.vertex_boxes, triangles[first + i]);
        for (size_t i = 0; i < count; i++)
            places[first + i] = place_of(&bins.tiling, boxes[i]);
    }

    filer to = {&pass->bins->tiling, pass->cursors, bins.triangles};
    for (size_t t = begin; t < end; t++) {
        to.triangle = (uint32_t)t;
        if (places[t] <= TILE_MASK)
            t = file_run(&to, places, end);
        else if (places[t] == PLACE_LARGE)
            file_large(to, bins.mesh, &frame);
        else if (places[t] != PLACE_OUTSIDE)
            file_small(&to, places[t]);
    }
}
