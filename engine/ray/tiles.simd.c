// Draws a tile's triangles, eight pixels at a time.
//
// A triangle's edges, as planes through the eye, are linear functions of the place in the image,
// and so is its nearness, 1 / t (Olano and Greer, "Triangle scan conversion using 2D homogeneous
// coordinates", 1997). Nothing needs clipping. As in the wide tree, floats only filter: each pixel
// keeps the nearest triangle that it surely sees, to test at the end, and any in doubt at once.
#include "ray/tiles.h"
#include "core/lanes.h"
#include "ray/triangles4.h"

enum { ROW = MMK_IMAGE_TILE + 8 };

typedef struct canvas {
    // The sure triangle, and the range of its nearness. A row's spare pixels are never covered.
    float least[MMK_IMAGE_TILE * ROW], most[MMK_IMAGE_TILE * ROW];
    float sure[MMK_IMAGE_TILE * ROW]; // the bits of its number
    const mmk_scene *scene;
    const mmk_tiles *tiles;
    int left, top;
    mmk_tile_hits *hits;
    uint64_t tests;
} canvas;

// Lanes 0 to 2 are the edges, positive inside, and lane 3 is the nearness.
typedef struct planes {
    f32x4 at_first, by_column, by_row, doubt;
} planes;

void MMK_KERNEL(mmk_project_vertices)(const mmk_tracer *tracer, size_t begin, size_t end) {
    const mmk_tiles tiles = *(const mmk_tiles *)tracer->structure;
    const mmk_vec3 *vertices = tracer->scene->vertices.items;
    const double width = tiles.lens.width, height = tiles.lens.height, zoom = 1 / tiles.lens.pixel;
    // Truncation rounds down, so both ends are counted from beyond the image.
    const double slack = 0x1p-12;
    const f64x4 from_ends = {width / 2 + 0.5 + slack, height / 2 + 0.5 + slack,
                             width / 2 + 0.5 + slack, height / 2 + 0.5 + slack};
    const f64x4 sides = {width, height, width, height};
    const i32x4 bias = {tiles.lens.width, tiles.lens.height, 1, 1};
    for (size_t v = begin; v < end; v++) {
        mmk_vec3 at = mmk_lens_coordinates(&tiles.lens, vertices[v]);
        bool has_place = at.z > 0x1p-12 * (fabs(at.x) + fabs(at.y));
        tiles.vertices[v] = at = mmk_vec(at.x * zoom, -at.y * zoom, at.z);
        f64x4 place = (f64x4){-at.x, -at.y, at.x, at.y} / at.z + from_ends;
        i32x4 box = bias - f64x4_truncate(f64x4_min(f64x4_max(place, (f64x4){0}), sides));
        tiles.vertex_boxes[v] =
            __builtin_shufflevector((i16x8)box, (i16x8){has_place - 1}, 0, 2, 4, 6, 8, 9, 10, 11);
    }
}

static void test_lanes(canvas *tile, int first_x, int y, unsigned lanes, uint32_t triangle) {
    for (; lanes; lanes &= lanes - 1) {
        int x = first_x + __builtin_ctz(lanes);
        double *t = &tile->hits->t[y * MMK_IMAGE_TILE + x];
        mmk_search search = mmk_search_along(
            mmk_lens_ray(&tile->tiles->lens, tile->left + x + 0.5, tile->top + y + 0.5), *t);
        *t = mmk_min(mmk_meet(tile->scene, &search, triangle), *t);
    }
}

// Returns false if the triangle is seen so nearly edge on that its inside cannot be told.
MMK_INLINE bool planes_of(const canvas *tile, mmk_tile_entry entry, planes *found) {
    const mmk_lens *lens = &tile->tiles->lens;
    const uint32_t *corner = mmk_scene_primitive(tile->scene, entry.triangle)->corner;
    f64x4 rows[4], columns[3];
    for (int i = 0; i < 4; i++)
        rows[i] = f64x4_load(tile->tiles->vertices[corner[i % 3]].at);
    f64x4_transpose(rows, columns);
    // Seen from the first pixel.
    f64x4 z = columns[2];
    f64x4 x = columns[0] - z * (tile->left + entry.first[0] + 0.5 - 0.5 * lens->width);
    f64x4 y = columns[1] - z * (tile->top + entry.first[1] + 0.5 - 0.5 * lens->height);
    f64x4 sizes = f64x4_abs(x) + f64x4_abs(y), depths = f64x4_abs(z);
#define NEXT(v) __builtin_shufflevector(v, v, 1, 2, 0, 1)
#define LAST(v) __builtin_shufflevector(v, v, 2, 0, 1, 2)
#define SUM(v) ((v) + NEXT(v) + LAST(v))
    f64x4 by_column = NEXT(y) * LAST(z) - NEXT(z) * LAST(y);
    f64x4 by_row = NEXT(z) * LAST(x) - NEXT(x) * LAST(z);
    f64x4 at_first = NEXT(x) * LAST(y) - NEXT(y) * LAST(x);
    f64x4 volume = SUM(at_first * z), size = SUM(sizes), depth = SUM(depths);
    // How far rounding can have moved a corner, and so changed an edge's value in this tile.
    f64x4 moved = 0x1p-49 * (size + depth * (lens->width + lens->height + 1 / lens->pixel));
    f64x4 error = moved * (size * (1 + MMK_IMAGE_TILE * lens->pixel) + 2 * MMK_IMAGE_TILE * depth);
    f64x4 volume_error = error * (depth + size * lens->pixel);
    bool is_clear = fabs(volume[0]) > 0x1p10 * volume_error[0];

    // Divided by the volume, the edges' sum is the nearness.
    f64x4 scale = 1 / (is_clear ? volume : size * size + error);
#define WITH_SUM(v) __builtin_shufflevector(v, SUM(v), 0, 1, 2, 4)
    at_first = WITH_SUM(at_first) * scale;
    by_column = WITH_SUM(by_column) * scale;
    by_row = WITH_SUM(by_row) * scale;
#undef WITH_SUM
#undef SUM
#undef LAST
#undef NEXT
    f64x4 reach = f64x4_abs(at_first) + f64x4_abs(by_column) * (entry.last[0] - entry.first[0]) +
                  f64x4_abs(by_row) * (entry.last[1] - entry.first[1]);
    f64x4 share = is_clear ? 0x1p-21 + 2 * volume_error * f64x4_abs(scale) : f64x4_splat(0x1p-21);
    f64x4 doubt = reach * share + 4 * error * f64x4_abs(scale) + 0x1p-126;
    *found = (planes){
        __builtin_convertvector(at_first, f32x4), __builtin_convertvector(by_column, f32x4),
        __builtin_convertvector(by_row, f32x4), __builtin_convertvector(doubt, f32x4)};
    return is_clear;
}

MMK_INLINE f32x8 plane_values(const planes *shape, int lane, f32x8 columns, f32x8 row) {
    return shape->at_first[lane] + shape->by_column[lane] * columns + shape->by_row[lane] * row;
}

static const f32x8 lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7};

// Such a triangle covers a line of pixels at most: those whose edges may all have one sign.
static void draw_edge_on(canvas *tile, mmk_tile_entry entry, const planes *shape) {
    for (int y = entry.first[1]; y <= entry.last[1]; y++)
        for (int x = entry.first[0]; x <= entry.last[0]; x += 8) {
            f32x8 columns = lane_numbers + (float)(x - entry.first[0]);
            i32x8 below = {0}, above = {0};
            for (int i = 0; i < 3; i++) {
                f32x8 edge = plane_values(shape, i, columns, f32x8_splat(y - entry.first[1]));
                below |= f32x8_at_most(edge, f32x8_splat(-shape->doubt[i]));
                above |= f32x8_at_most(f32x8_splat(shape->doubt[i]), edge);
            }
            unsigned in_box = 0xff >> MMK_MAX(x + 7 - entry.last[0], 0);
            test_lanes(tile, x, y, ~i32x8_bits(below & above) & in_box, entry.triangle);
        }
}

// Eight pixels, whose nearness lies between `least` and `most`.
MMK_INLINE void cover(canvas *tile, int x, int y, uint32_t triangle, i32x8 possible, i32x8 sure,
                      f32x8 least, f32x8 most) {
    size_t pixel = (size_t)y * ROW + x;
    f32x8 old_least = f32x8_load(tile->least + pixel), old_most = f32x8_load(tile->most + pixel);
    possible &= ~f32x8_at_most(most, old_least);
    sure &= possible & f32x8_at_most(old_most, least);
    f32x8_store(tile->least + pixel, f32x8_select(sure, least, old_least));
    f32x8_store(tile->most + pixel, f32x8_select(sure, most, old_most));
    f32x8_store(tile->sure + pixel, f32x8_select(sure, (f32x8)i32x8_splat((int32_t)triangle),
                                                 f32x8_load(tile->sure + pixel)));
    unsigned in_doubt = i32x8_bits(possible & ~sure);
    if (__builtin_expect(in_doubt, 0))
        test_lanes(tile, x, y, in_doubt, triangle);
}

MMK_INLINE void draw(canvas *tile, mmk_tile_entry entry, const planes *shape) {
    float doubt = MMK_MAX(MMK_MAX(shape->doubt[0], shape->doubt[1]), shape->doubt[2]);
    f32x8 last_column = f32x8_splat(entry.last[0] - entry.first[0]), columns = lane_numbers;
    for (int x = entry.first[0]; x <= entry.last[0]; x += 8, columns += 8) {
        i32x8 in_box = f32x8_at_most(columns, last_column);
        f32x8 row = {0};
        for (int y = entry.first[1]; y <= entry.last[1]; y++, row += 1) {
            f32x8 inside = f32x8_min3(plane_values(shape, 0, columns, row),
                                      plane_values(shape, 1, columns, row),
                                      plane_values(shape, 2, columns, row));
            f32x8 nearness = plane_values(shape, 3, columns, row);
            cover(tile, x, y, entry.triangle, in_box & ~f32x8_at_most(inside, f32x8_splat(-doubt)),
                  f32x8_at_most(f32x8_splat(doubt), inside), nearness - shape->doubt[3],
                  nearness + shape->doubt[3]);
        }
    }
}

// A large triangle's box holds many tiles that lie wholly outside one of its edges.
MMK_INLINE bool misses_box(mmk_tile_entry entry, const planes *shape) {
    const f32x4 zero = {0};
    f32x4 across = shape->by_column * (float)(entry.last[0] - entry.first[0]);
    f32x4 down = shape->by_row * (float)(entry.last[1] - entry.first[1]);
    f32x4 most = shape->at_first + (f32x4)((i32x4)across & (across > zero)) +
                 (f32x4)((i32x4)down & (down > zero));
    u64x2 outside = (u64x2)(most < -shape->doubt);
    return outside[0] | outside[1];
}

static void draw_entries(canvas *tile, const mmk_tile_entry *entries, size_t count) {
    // Set up together, the triangles' long chains of loads and arithmetic overlap.
    enum { AT_ONCE = 64 };
    for (size_t first = 0; first < count; first += AT_ONCE) {
        planes shapes[AT_ONCE];
        bool is_clear[AT_ONCE], is_missed[AT_ONCE];
        size_t some = MMK_MIN(count - first, AT_ONCE), kept = 0;
        for (size_t i = 0; i < some; i++) {
            is_clear[i] = planes_of(tile, entries[first + i], &shapes[i]);
            is_missed[i] = is_clear[i] & misses_box(entries[first + i], &shapes[i]);
        }
        uint8_t drawn[AT_ONCE];
        for (size_t i = 0; i < some; i++) {
            drawn[kept] = (uint8_t)i;
            kept += !is_missed[i];
        }
        for (size_t k = 0; k < kept; k++) {
            mmk_tile_entry entry = entries[first + drawn[k]];
            tile->tests +=
                (entry.last[0] - entry.first[0] + 1) * (entry.last[1] - entry.first[1] + 1);
            if (is_clear[drawn[k]])
                draw(tile, entry, &shapes[drawn[k]]);
            else
                draw_edge_on(tile, entry, &shapes[drawn[k]]);
        }
    }
}

// Tests four pixels' sure triangles, and turns their t into distances.
MMK_INLINE void finish_pixels(canvas *tile, int x, int y, const f64x4 along[3], int axis) {
    double *found = &tile->hits->t[y * MMK_IMAGE_TILE + x];
    unsigned covered = i32x8_bits(-(i32x8)f32x8_load(tile->most + y * ROW + x)) & 15;
    f64x4 t = f64x4_splat(INFINITY);
    if (covered) {
        uint32_t triangles[4];
        memcpy(triangles, tile->sure + y * ROW + x, sizeof triangles);
        unsigned left = mmk_meet_sure_triangles(
            tile->scene, triangles, f64x4_load(tile->tiles->lens.eye.at), along, axis, &t);
        for (unsigned lanes = left | (covered ^ 15); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            test_lanes(tile, x, y, covered & 1u << lane, triangles[lane]);
            t[lane] = INFINITY;
        }
    }
    f64x4 length = along[0] * along[0] + along[1] * along[1] + along[2] * along[2];
    t = f64x4_min(t, f64x4_load(found)) * f64x4_sqrt(length);
    memcpy(found, &t, sizeof t);
}

// The directions are those of mmk_lens_ray().
static void finish_row(canvas *tile, int y) {
    const mmk_lens lens = tile->tiles->lens;
    mmk_vec3 middle = mmk_lens_ray(&lens, 0.5 * lens.width, tile->top + y + 0.5).direction;
    int axis = mmk_dominant_axis(
        mmk_lens_ray(&lens, tile->left + 0.5 * MMK_IMAGE_TILE, tile->top + y).direction);
    f64x4 columns = (f64x4){0.5, 1.5, 2.5, 3.5} + (tile->left - 0.5 * lens.width);
    for (int x = 0; x < MMK_IMAGE_TILE; x += 4, columns += 4) {
        f64x4 across = columns * lens.pixel;
        const f64x4 along[3] = {middle.x + lens.right.x * across, middle.y + lens.right.y * across,
                                middle.z + lens.right.z * across};
        finish_pixels(tile, x, y, along, axis);
    }
}

uint64_t MMK_KERNEL(mmk_draw_tile)(const mmk_tracer *tracer, size_t index, mmk_tile_hits *hits) {
    const mmk_tiles *tiles = tracer->structure;
    canvas tile = {.scene = tracer->scene,
                   .tiles = tiles,
                   .left = (int)(index % tiles->columns) * MMK_IMAGE_TILE,
                   .top = (int)(index / tiles->columns) * MMK_IMAGE_TILE,
                   .hits = hits};
    for (size_t pixel = 0; pixel < MMK_TILE_PIXELS; pixel++) {
        hits->t[pixel] = INFINITY;
    }
    for (const mmk_tile_run *run = tiles->runs; run < tiles->runs + tiles->run_count; run++) {
        uint32_t first = index ? run->ends[index - 1] : 0;
        draw_entries(&tile, run->entries + first, run->ends[index] - first);
    }
    for (int y = 0; y < MMK_IMAGE_TILE && tile.tests; y++)
        finish_row(&tile, y);
    return tile.tests;
}
