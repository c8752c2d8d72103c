// The cells that a triangle touches, as a range of depths in each column (Zhang, Chen, Ebert and
// Peng, "Conservative voxelization", 2007), for eight triangles at once. For *.simd.c files.
//
// A cube touches a triangle unless one of 13 axes separates them: the cube's three, the triangle's
// normal, and nine across its edges (Schwarz and Seidel, "Fast parallel surface and solid
// voxelization on GPUs", 2010). Within one column, each axis bounds z by a linear function of the
// column's x and y, so the touched cells are the range that is left between those bounds. That is
// exact however steep the triangle is, so columns always run along z.
//
// Cells are grown by `outline_slack`, which is more than all rounding errors together. Any axis at
// all is safe to test as long as all three corners are projected on it, so slivers and points,
// whose edges and normals are noise, can only gain cells.
#pragma once

#include "voxel/grid.h"

static const double outline_slack = 1.0 / 4096;
static const double outline_steepest = 1e12;

// In cell a, the triangle lies between slope * a + low and slope * a + high.
typedef struct band {
    f32x8 slope, low, high;
} band;

typedef struct range {
    f32x8 low, high;
} range;

typedef struct outlines {
    range box[3]; // clipped to the cells that exist
    band y_of_x[3], z_of_x[3], z_of_y[3];
    band plane; // z of x, to which plane_per_y * y is added
    f32x8 plane_per_y;
} outlines;

// Maps the mesh to cells: (point - origin) * scale - shift. There are `cells` of them an axis.
typedef struct cell_frame {
    f64x4 origin, shift, cells;
    double scale;
} cell_frame;

MMK_INLINE cell_frame frame_of(const mmk_lattice *lattice, int cell_voxels, const int corner[3],
                               const int cells[3]) {
    return (cell_frame){.origin = {lattice->origin.x, lattice->origin.y, lattice->origin.z},
                        .shift = {corner[0], corner[1], corner[2]},
                        .cells = {cells[0], cells[1], cells[2]},
                        .scale = 1 / (lattice->voxel_size * cell_voxels)};
}

MMK_INLINE f64x4 least_of(f64x4 a, f64x4 b, f64x4 c) {
    return f64x4_min(f64x4_min(a, b), c);
}

MMK_INLINE f64x4 greatest_of(f64x4 a, f64x4 b, f64x4 c) {
    return f64x4_max(f64x4_max(a, b), c);
}

// `offsets` are the corners' heights over the sloping line or plane through the origin; `rise` is
// the sum of its slopes, and `spread` that of their magnitudes.
MMK_INLINE void set_band(band *out, int half, f64x4 slope, const f64x4 offsets[3], f64x4 rise,
                         f64x4 spread) {
    f64x4 middle = rise * 0.5, reach = spread * (0.5 + outline_slack) + outline_slack;
    f32x8_set_half(&out->slope, half, slope);
    f32x8_set_half(&out->low, half,
                   least_of(offsets[0], offsets[1], offsets[2]) + (middle - reach));
    f32x8_set_half(&out->high, half,
                   greatest_of(offsets[0], offsets[1], offsets[2]) + (middle + reach));
}

MMK_INLINE f64x4 bounded_slope(f64x4 slope) {
    return f64x4_clamp(slope, -outline_steepest, outline_steepest);
}

MMK_INLINE void set_edge_band(band *out, int half, f64x4 p[3][3], int a, int b, f64x4 slope) {
    slope = bounded_slope(slope);
    f64x4 offsets[3];
    for (int i = 0; i < 3; i++)
        offsets[i] = p[i][b] - slope * p[i][a];
    set_band(out, half, slope, offsets, slope, f64x4_abs(slope));
}

MMK_INLINE void set_plane(outlines *out, int half, f64x4 p[3][3], f64x4 e[3][3]) {
    f64x4 nx = e[0][1] * e[1][2] - e[0][2] * e[1][1];
    f64x4 ny = e[0][2] * e[1][0] - e[0][0] * e[1][2];
    f64x4 nz = e[0][0] * e[1][1] - e[0][1] * e[1][0];
    // An upright plane is tilted a little, rather than having its two slopes cut off apart.
    f64x4 least = (f64x4_abs(nx) + f64x4_abs(ny)) * (1 / outline_steepest) + 1e-300;
    f64x4 inverse = -1 / f64x4_with_sign(f64x4_max(f64x4_abs(nz), least), nz);
    f64x4 per_x = nx * inverse, per_y = ny * inverse, offsets[3];
    for (int i = 0; i < 3; i++)
        offsets[i] = p[i][2] - per_x * p[i][0] - per_y * p[i][1];
    set_band(&out->plane, half, per_x, offsets, per_x + per_y, f64x4_abs(per_x) + f64x4_abs(per_y));
    f32x8_set_half(&out->plane_per_y, half, per_y);
}

// Sets up four triangles as one half of the lanes. Doubles keep a triangle that reaches far beyond
// the cells exact; what comes out is local, and fits floats.
MMK_INLINE void outline_four(outlines *out, int half, const mmk_mesh *mesh,
                             const uint32_t triangles[4], const cell_frame *frame) {
    f64x4 p[3][3], e[3][3]; // corners and edges, by axis
    for (int i = 0; i < 3; i++) {
        f64x4 rows[4];
        for (int lane = 0; lane < 4; lane++)
            rows[lane] = f64x4_load(mesh->vertices[mesh->triangles[triangles[lane]].corner[i]].at);
        f64x4_transpose(rows, p[i]);
        for (int axis = 0; axis < 3; axis++)
            p[i][axis] = (p[i][axis] - frame->origin[axis]) * frame->scale - frame->shift[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        f64x4 low = least_of(p[0][axis], p[1][axis], p[2][axis]) - outline_slack;
        f64x4 high = greatest_of(p[0][axis], p[1][axis], p[2][axis]) + outline_slack;
        f32x8_set_half(&out->box[axis].low, half, f64x4_clamp(low, 0, frame->cells[axis]));
        f32x8_set_half(&out->box[axis].high, half, f64x4_clamp(high, -1, frame->cells[axis] - 0.5));
        for (int i = 0; i < 3; i++)
            e[i][axis] = p[(i + 1) % 3][axis] - p[i][axis];
    }
    for (int i = 0; i < 3; i++) {
        f64x4 per_x = 1 / e[i][0];
        set_edge_band(&out->y_of_x[i], half, p, 0, 1, e[i][1] * per_x);
        set_edge_band(&out->z_of_x[i], half, p, 0, 2, e[i][2] * per_x);
        set_edge_band(&out->z_of_y[i], half, p, 1, 2, e[i][2] / e[i][1]);
    }
    set_plane(out, half, p, e);
}

// Outlines are read either with a triangle a lane, or with one triangle in all lanes.
enum { EVERY_LANE = -1 };

MMK_INLINE f32x8 of_lane(const f32x8 *values, int lane) {
    return lane == EVERY_LANE ? *values : f32x8_splat(((const float *)values)[lane]);
}

MMK_INLINE range box_range(const outlines *shape, int lane, int axis) {
    return (range){of_lane(&shape->box[axis].low, lane), of_lane(&shape->box[axis].high, lane)};
}

MMK_INLINE range band_range(const band *bounds, int lane, f32x8 cell) {
    f32x8 along = of_lane(&bounds->slope, lane) * cell;
    return (range){along + of_lane(&bounds->low, lane), along + of_lane(&bounds->high, lane)};
}

MMK_INLINE range intersect(range a, range b) {
    return (range){f32x8_max(a.low, b.low), f32x8_min(a.high, b.high)};
}

MMK_INLINE range edges_range(const band edges[3], int lane, f32x8 cell) {
    return intersect(
        intersect(band_range(&edges[0], lane, cell), band_range(&edges[1], lane, cell)),
        band_range(&edges[2], lane, cell));
}

// All that depends on x alone.
typedef struct slab {
    range rows; // the whole numbers y in this range have a column
    range depths, plane;
    f32x8 plane_per_y;
} slab;

MMK_INLINE slab slab_at(const outlines *shape, int lane, f32x8 x) {
    range rows = intersect(edges_range(shape->y_of_x, lane, x), box_range(shape, lane, 1));
    i32x8 inside = f32x8_at_most(x, box_range(shape, lane, 0).high);
    return (slab){.rows = {rows.low - 1, f32x8_select(inside, rows.high, f32x8_splat(-1))},
                  .depths =
                      intersect(edges_range(shape->z_of_x, lane, x), box_range(shape, lane, 2)),
                  .plane = band_range(&shape->plane, lane, x),
                  .plane_per_y = of_lane(&shape->plane_per_y, lane)};
}

// Eight columns. Where `touched`, the cells from floor(low) to floor(high) are, if that is any.
// `low` is not negative, and `high` is below the number of cells.
typedef struct columns {
    range depths;
    i32x8 touched;
} columns;

MMK_INLINE columns columns_at(const slab *part, f32x8 y, range depths_of_y) {
    f32x8 along = part->plane_per_y * y;
    range plane = {part->plane.low + along, part->plane.high + along};
    return (columns){intersect(intersect(plane, depths_of_y), part->depths),
                     f32x8_at_most(part->rows.low, y) & f32x8_at_most(y, part->rows.high)};
}

// floor(), for values from -1 up.
MMK_INLINE int last_cell(float high) {
    return (int)(high + 1) - 1;
}

// Lane i of a visited row is the column x + strip_order[i]. The even lanes come first so that they
// widen to 64 bits without crossing the vector.
static const f32x8 strip_order = {0, 4, 1, 5, 2, 6, 3, 7};
typedef void row_fn(void *context, int x, int y, columns row);

// Visits every column of one triangle, in rows of eight along x.
MMK_INLINE void sweep_triangle(const outlines *shape, int lane, row_fn *visit, void *context) {
    int first_x = (int)shape->box[0].low[lane], last_x = last_cell(shape->box[0].high[lane]);
    int first_y = (int)shape->box[1].low[lane], last_y = last_cell(shape->box[1].high[lane]);
    float lows[MMK_MAX_TILES_A_SIDE + 8], highs[MMK_MAX_TILES_A_SIDE + 8];
    for (int y = first_y; y <= last_y; y += 8) {
        range depths = edges_range(shape->z_of_y, lane, (float)y + (f32x8){0, 1, 2, 3, 4, 5, 6, 7});
        f32x8_store(lows + y, depths.low);
        f32x8_store(highs + y, depths.high);
    }
    for (int x = first_x; x <= last_x; x += 8) {
        slab part = slab_at(shape, lane, (float)x + strip_order);
        int from = first_y, to = last_y;
        if (last_x - first_x >= 8) {
            // A wide triangle may cross this strip in only a few of its rows.
            i32x8 crossed = f32x8_at_most(part.rows.low, part.rows.high);
            f32x8 beyond = f32x8_splat(MMK_MAX_TILES_A_SIDE + 1);
            from = (int)f32x8_least(f32x8_select(crossed, part.rows.low + 1, beyond));
            to = last_cell(f32x8_greatest(f32x8_select(crossed, part.rows.high, f32x8_splat(-1))));
            from = MMK_MAX(from, first_y);
            to = MMK_MIN(to, last_y);
        }
        f32x8 row = f32x8_splat((float)from);
        for (int y = from; y <= to; y++, row += 1)
            visit(context, x, y,
                  columns_at(&part, row, (range){f32x8_splat(lows[y]), f32x8_splat(highs[y])}));
    }
}
