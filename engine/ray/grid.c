// A uniform grid, and the same cells kept in a hash table, walked with the 3D DDA of Amanatides and
// Woo, "A fast voxel traversal algorithm for ray tracing", 1987. A primitive is listed in every
// cell that it may touch.
#include "ray/tracer.h"

enum { CELLS_A_PRIMITIVE = 4, USUAL_MOST_CELLS_A_SIDE = 1024, MAILBOXES = 32 };

static const double most_cells = 1 << 30, most_entries = 2e9;

typedef struct grid {
    const mmk_tracer *tracer;
    mmk_vec3 corner; // relative to the scene's centre
    double cell_size;
    double padding; // of the primitives: more than the thickness of any ray that walks the cells
    int dims[3];
    uint32_t buckets;     // 0 for the plain grid
    atomic_uint *starts;  // of each list in `primitives`, and one more
    uint32_t *primitives; // NULL while they are counted
} grid;

typedef struct cell_range {
    int first[3], last[3];
} cell_range;

static inline size_t list_of(const grid *cells, const int at[3]) {
    uint64_t index = ((uint64_t)at[2] * cells->dims[1] + at[1]) * cells->dims[0] + at[0];
    // Fibonacci hashing of the cell's number spreads neighbours better than three XORed products.
    return cells->buckets ? (index * 0x9e3779b97f4a7c15 >> 32) * cells->buckets >> 32 : index;
}

static inline int cell_at(const grid *cells, double place, int axis) {
    return (int)mmk_clamp((place - cells->corner.at[axis]) / cells->cell_size, 0,
                          cells->dims[axis] - 1);
}

static cell_range cells_of(const grid *cells, size_t primitive) {
    mmk_box box = mmk_primitive_box(cells->tracer->scene, primitive, cells->tracer->extent.centre);
    cell_range range;
    for (int axis = 0; axis < 3; axis++) {
        range.first[axis] = cell_at(cells, box.min.at[axis] - cells->padding, axis);
        range.last[axis] = cell_at(cells, box.max.at[axis] + cells->padding, axis);
    }
    return range;
}

// A cell can touch a triangle only if normal . (its indices) is within `reach` of `offset`.
typedef struct slab {
    mmk_vec3 normal;
    double offset, reach;
} slab;

static slab slab_of(const grid *cells, size_t primitive) {
    const mmk_scene *scene = cells->tracer->scene;
    if (mmk_scene_shape(scene, primitive))
        return (slab){0};
    mmk_vec3 at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = mmk_sub(*mmk_scene_corner(scene, primitive, i), cells->tracer->extent.centre);
        at[i] = mmk_sub(mmk_scale(mmk_sub(at[i], cells->corner), 1 / cells->cell_size),
                        mmk_vec(0.5, 0.5, 0.5));
    }
    // A sliver's normal is mostly rounding, so the slab is made to hold all three corners.
    mmk_vec3 normal = mmk_normal(at[0], at[1], at[2]);
    double offset = mmk_dot(normal, at[0]), half = 0.5 + cells->padding / cells->cell_size;
    return (slab){normal, offset,
                  mmk_dot(mmk_abs(normal), mmk_vec(half, half, half)) +
                      fabs(mmk_dot(normal, at[1]) - offset) +
                      fabs(mmk_dot(normal, at[2]) - offset)};
}

// Counts each list's length, or fills the lists from their ends.
static void file_primitives(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const grid *cells = context;
    for (size_t primitive = begin; primitive < end; primitive++) {
        cell_range range = cells_of(cells, primitive);
        slab near = slab_of(cells, primitive);
        int at[3];
        for (at[2] = range.first[2]; at[2] <= range.last[2]; at[2]++)
            for (at[1] = range.first[1]; at[1] <= range.last[1]; at[1]++)
                for (at[0] = range.first[0]; at[0] <= range.last[0]; at[0]++) {
                    if (fabs(mmk_dot(near.normal, mmk_vec(at[0], at[1], at[2])) - near.offset) >
                        near.reach)
                        continue;
                    atomic_uint *start = &cells->starts[list_of(cells, at)];
                    if (cells->primitives)
                        cells->primitives[--*start] = (uint32_t)primitive;
                    else
                        ++*start;
                }
    }
}

// Returns how many cells the primitives' boxes cover, all told.
static double lay_out(grid *cells, int resolution) {
    const mmk_extent *extent = &cells->tracer->extent;
    cells->padding = 0x1p-20 * extent->radius;
    cells->corner = mmk_scale(extent->half, -1);
    cells->cell_size = 2 * extent->radius / resolution;
    for (int axis = 0; axis < 3; axis++)
        cells->dims[axis] =
            (int)mmk_clamp(ceil(2 * extent->half.at[axis] / cells->cell_size), 1, resolution);
    double entries = 0;
    for (size_t i = 0; i < cells->tracer->scene->primitives.count; i++) {
        cell_range range = cells_of(cells, i);
        double covered = 1;
        for (int axis = 0; axis < 3; axis++)
            covered *= range.last[axis] - range.first[axis] + 1;
        entries += covered;
    }
    return entries;
}

// A few cells a primitive; but fewer where the primitives are so large that each would be in many.
static int usual_resolution(grid *cells) {
    const mmk_extent *extent = &cells->tracer->extent;
    double count = (double)cells->tracer->scene->primitives.count;
    int resolution = 1;
    for (double total = 1;
         total < CELLS_A_PRIMITIVE * count && resolution < USUAL_MOST_CELLS_A_SIDE;) {
        resolution++;
        total = 1;
        for (int axis = 0; axis < 3; axis++)
            total *= mmk_max(resolution * extent->half.at[axis] / extent->radius, 1);
    }
    while (resolution > 1 && lay_out(cells, resolution) > mmk_min(64 * count, most_entries))
        resolution = resolution * 2 / 3;
    return resolution;
}

static bool fill_lists(mmk_tracer *tracer, grid *cells, size_t lists) {
    size_t count = tracer->scene->primitives.count;
    cells->starts = mmk_alloc_zeroed(tracer->task, lists + 1, sizeof *cells->starts);
    if (!cells->starts || !mmk_parallel_for(tracer->task, count, 1024, file_primitives, cells))
        return false;
    uint32_t total = 0;
    for (size_t i = 0; i <= lists; i++)
        atomic_store_explicit(&cells->starts[i], total += cells->starts[i], memory_order_relaxed);
    cells->primitives = mmk_alloc(tracer->task, total, sizeof *cells->primitives);
    tracer->bytes = (lists + 1 + total) * sizeof(uint32_t);
    // On one thread, so that the lists' order, and with it the counts of tests, never varies.
    for (size_t i = 0; i < count && cells->primitives && mmk_ok(tracer->task); i++)
        file_primitives(cells, i, i + 1, 0);
    return mmk_ok(tracer->task);
}

static bool build(mmk_tracer *tracer, const mmk_tracer_options *wanted) {
    grid *cells = tracer->structure = mmk_alloc_zeroed(tracer->task, 1, sizeof *cells);
    if (!cells)
        return false;
    cells->tracer = tracer;
    int resolution = wanted->grid_resolution ? wanted->grid_resolution : usual_resolution(cells);
    tracer->settings.grid_resolution = resolution;
    double entries = lay_out(cells, resolution);
    double lists = (double)cells->dims[0] * cells->dims[1] * cells->dims[2];
    if (tracer->method == &mmk_hash_method) {
        lists = wanted->buckets ? wanted->buckets : mmk_min(mmk_min(2 * lists, entries), 1 << 28);
        cells->buckets = (uint32_t)(tracer->settings.buckets = (int)lists);
    }
    if (lists > most_cells || entries > most_entries)
        return mmk_fail(tracer->task, MMK_BAD_INPUT,
                        "a grid resolution of %d is too fine for this scene: it gives %.3g lists "
                        "and %.3g entries, and the limits are %.3g and %.3g",
                        resolution, lists, entries, most_cells, most_entries);
    return fill_lists(tracer, cells, (size_t)lists);
}

static void release(void *structure) {
    grid *cells = structure;
    mmk_free(cells->starts);
    mmk_free(cells->primitives);
    mmk_free(cells);
}

// `tested` remembers recent primitives, since the next cells mostly list them too.
static inline bool visit_cell(const mmk_tracer *tracer, const mmk_batch *batch, mmk_search *search,
                              const int at[3], uint32_t tested[MAILBOXES]) {
    const grid *cells = tracer->structure;
    const atomic_uint *start = &cells->starts[list_of(cells, at)];
    search->nodes++;
    for (uint32_t i = start[0], end = start[1]; i < end; i++) {
        uint32_t primitive = cells->primitives[i];
        if (tested[primitive % MAILBOXES] == primitive)
            continue;
        tested[primitive % MAILBOXES] = primitive;
        if (mmk_offer_each(tracer, batch, search, &primitive, 1))
            return true;
    }
    return false;
}

static void trace(const mmk_tracer *tracer, const mmk_batch *batch, mmk_search *search) {
    const grid *cells = tracer->structure;
    mmk_course course = mmk_course_of(&tracer->extent, search);
    if (course.enter > course.leave)
        return;
    // From this far away, rounding could put the ray in the wrong cell.
    if (course.thickness > 0x1p10 * cells->padding) {
        mmk_test_everything(tracer, batch, search);
        return;
    }
    int at[3], steps[3];
    double next[3]; // where the ray leaves the cell on each axis
    for (int axis = 0; axis < 3; axis++) {
        double origin = course.origin[axis], inverse = course.inverse[axis];
        at[axis] = cell_at(cells, origin + course.enter * search->ray.direction.at[axis], axis);
        steps[axis] = inverse > 0 ? 1 : -1;
        next[axis] =
            (cells->corner.at[axis] + (at[axis] + (inverse > 0)) * cells->cell_size - origin) *
            inverse;
    }
    uint32_t tested[MAILBOXES];
    memset(tested, 0xff, sizeof tested);
    for (bool moved = true; !moved || !visit_cell(tracer, batch, search, at, tested);) {
        int axis = next[1] < next[0];
        axis = next[2] < next[axis] ? 2 : axis;
        if (next[axis] > mmk_min(course.leave, search->t * (1 + 2 * MMK_T_STEP)))
            return;
        // The outer cells reach outwards without end, for rays that graze the bounds.
        moved = (unsigned)(at[axis] + steps[axis]) < (unsigned)cells->dims[axis];
        at[axis] += moved ? steps[axis] : 0;
        next[axis] += moved ? cells->cell_size * fabs(course.inverse[axis]) : INFINITY;
    }
}

const mmk_method mmk_grid_method = {"grid", build, release, trace};
const mmk_method mmk_hash_method = {"hash", build, release, trace};
