// Files and digests of hits and renderings.
#include "core/stream.h"
#include "image/color_map.h"

#include <meshmark/render.h>

#include <string.h>
#include <xxhash.h>

enum { HITS_A_BLOCK = 8192, MOST_BYTES_A_HIT = 64 };

uint64_t mmk_hits_digest(const mmk_hits *hits) {
    return XXH3_64bits(hits->items, hits->count * sizeof *hits->items);
}

static size_t npy_row(mmk_query query, mmk_hit hit, uint8_t *out) {
    bool missed = hit.primitive == MMK_NO_PRIMITIVE;
    const double row[3] = {hit.ray, hit.t, missed ? -1.0 : hit.primitive};
    if (query == MMK_QUERY_ANY) {
        *out = !missed;
        return 1;
    }
    size_t skipped = query == MMK_QUERY_CLOSEST, bytes = (3 - skipped) * sizeof *row;
    memcpy(out, row + skipped, bytes);
    return bytes;
}

// t has 40 bits, which 14 digits hold.
static size_t csv_row(mmk_query query, mmk_hit hit, uint8_t *out) {
    bool missed = hit.primitive == MMK_NO_PRIMITIVE;
    if (query == MMK_QUERY_ANY)
        return (size_t)sprintf((char *)out, "%u,%d\n", hit.ray, !missed);
    return (size_t)sprintf((char *)out, "%u,%.14g,%d\n", hit.ray, hit.t,
                           missed ? -1 : (int)hit.primitive);
}

typedef struct table {
    const mmk_hits *hits;
    size_t (*row)(mmk_query query, mmk_hit hit, uint8_t *out);
} table;

static size_t encode_rows(const void *context, size_t block, uint8_t *out) {
    const table *rows = context;
    size_t length = 0, end = MMK_MIN((block + 1) * HITS_A_BLOCK, rows->hits->count);
    for (size_t i = block * HITS_A_BLOCK; i < end; i++)
        length += rows->row(rows->hits->query, rows->hits->items[i], out + length);
    return length;
}

static bool write_rows(mmk_task *task, table rows, FILE *file) {
    return mmk_write_blocks(task, file, mmk_ceil_div(rows.hits->count, HITS_A_BLOCK),
                            HITS_A_BLOCK * MOST_BYTES_A_HIT, encode_rows, &rows);
}

bool mmk_hits_write_npy(mmk_task *task, const mmk_hits *hits, FILE *file) {
    bool any = hits->query == MMK_QUERY_ANY;
    const size_t shape[2] = {hits->count, hits->query == MMK_QUERY_ALL ? 3 : 2};
    return mmk_write_npy_header(task, file, any ? "|b1" : "<f8", shape, any ? 1 : 2) &&
           write_rows(task, (table){hits, npy_row}, file);
}

bool mmk_hits_write_csv(mmk_task *task, const mmk_hits *hits, FILE *file) {
    return mmk_write_text(task, file, "ray,%s\n",
                          hits->query == MMK_QUERY_ANY ? "hit" : "t,primitive") &&
           write_rows(task, (table){hits, csv_row}, file);
}

static size_t pixel_count(const mmk_rendering *rendering) {
    return (size_t)rendering->options.width * rendering->options.height;
}

uint64_t mmk_rendering_digest(const mmk_rendering *rendering) {
    return rendering->image
               ? XXH3_64bits(rendering->image->pixels, 3 * pixel_count(rendering))
               : XXH3_64bits(rendering->values, sizeof(float) * pixel_count(rendering));
}

bool mmk_rendering_write_npy(mmk_task *task, const mmk_rendering *rendering, FILE *file) {
    const size_t shape[2] = {(size_t)rendering->options.height, (size_t)rendering->options.width};
    return mmk_write_npy_header(task, file, "<f4", shape, 2) &&
           mmk_write_bytes(task, file, rendering->values, sizeof(float) * pixel_count(rendering));
}

bool mmk_rendering_write_png(mmk_task *task, const mmk_rendering *rendering, int longest_side,
                             FILE *file) {
    const mmk_render_options *options = &rendering->options;
    mmk_image *painted = NULL, *shrunk = NULL;
    if (rendering->values && (painted = mmk_image_create(task, options->width, options->height)))
        (options->shade == MMK_SHADE_COST ? mmk_paint_heat : mmk_paint_depth)(painted,
                                                                              rendering->values);
    const mmk_image *image = rendering->values ? painted : rendering->image;
    int factor = (MMK_MAX(options->width, options->height) + longest_side - 1) / longest_side;
    if (image && factor > 1)
        image = shrunk = mmk_image_shrink(task, image, factor);
    bool done = image && mmk_image_write_png(task, image, file);
    mmk_free(painted);
    mmk_free(shrunk);
    return done;
}
