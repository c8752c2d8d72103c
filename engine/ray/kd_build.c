// Builds a kd-tree: at each cell's middle, or by the surface area heuristic in O(N log N) (Wald and
// Havran, "On building fast kd-trees for ray tracing, and on doing that in O(N log N)", 2006). The
// ends of the boxes are sorted once on each axis, and a split hands them down in order.
#include "ray/kd.h"

#include <stdlib.h>

enum { SHARED_DEPTH = 6, STORE_CHUNK = 16 << 10, LISTS = 4, COPIES_A_PRIMITIVE = 48 };

static const double step_cost = 15, test_cost = 20, empty_side_factor = 0.8;

// An event is a primitive's number times 4, plus one of these.
enum { ENDS, LIES, STARTS };

// A cell that is still to be split. Its lists lie one after the other: the primitives, and then,
// for the heuristic, each axis's events.
typedef struct cell {
    mmk_kd_node *node;
    mmk_box box;
    int depth;
    double allowance; // how many primitives its leaves may list; large ones would multiply for ever
    uint32_t *lists;
    size_t sizes[LISTS];
} cell;

typedef struct kd_builder {
    mmk_tracer *tracer;
    mmk_kd_tree *tree;
    bool by_area;
    mmk_box *boxes;
    cell cells[2][1 << SHARED_DEPTH]; // of this level and the next
    int level;
} kd_builder;

typedef struct plane {
    int axis;
    double at, cost;
    bool lying_go_below;
} plane;

static inline double event_place(const kd_builder *builder, uint32_t event, int axis) {
    const mmk_box *box = &builder->boxes[event >> 2];
    return ((event & 3) == ENDS ? &box->max : &box->min)->at[axis];
}

// Improves on `best` with the planes at one axis's events.
static void sweep(const kd_builder *builder, const cell *at, const uint32_t *events, int axis,
                  plane *best) {
    mmk_vec3 sides = mmk_sub(at->box.max, at->box.min);
    double a = sides.at[(axis + 1) % 3], b = sides.at[(axis + 2) % 3];
    double low = at->box.min.at[axis], high = at->box.max.at[axis];
    double scale = test_cost / (a * b + (a + b) * (high - low));
    size_t below = 0, above = at->sizes[0], count = at->sizes[1 + axis];
    for (size_t i = 0; i < count;) {
        double place = event_place(builder, events[i], axis);
        size_t here[3] = {0};
        for (; i < count && event_place(builder, events[i], axis) == place; i++)
            here[events[i] & 3]++;
        above -= here[ENDS] + here[LIES];
        // A plane on the cell's wall is of use only to peel off what lies in it.
        bool inside = place > low && place < high, on_wall = place == low || place == high;
        if (inside || (on_wall && here[LIES] && low < high)) {
            bool go_below = place - low < high - place;
            size_t first = below + (go_below ? here[LIES] : 0);
            size_t second = above + (go_below ? 0 : here[LIES]);
            double cost = step_cost + scale * ((a * b + (a + b) * (place - low)) * (double)first +
                                               (a * b + (a + b) * (high - place)) * (double)second);
            cost *= first && second ? 1 : empty_side_factor;
            if (cost < best->cost)
                *best = (plane){axis, place, cost, go_below};
        }
        below += here[STARTS] + here[LIES];
    }
}

static plane choose_plane(const kd_builder *builder, const cell *at) {
    const mmk_tracer_options *settings = &builder->tracer->settings;
    plane best = {MMK_KD_LEAF, .cost = test_cost * (double)at->sizes[0]};
    if (at->sizes[0] <= (size_t)settings->leaf_size || at->depth >= settings->max_depth)
        return best;
    if (!builder->by_area) {
        int axis = mmk_dominant_axis(mmk_sub(at->box.max, at->box.min));
        return (plane){axis, mmk_box_centre(at->box).at[axis]};
    }
    const uint32_t *events = at->lists;
    for (int axis = 0; axis < 3; axis++)
        sweep(builder, at, events += at->sizes[axis], axis, &best);
    return best;
}

// Copies what belongs to each side of the plane. `halves` have room for all of the cell's.
static void hand_down(const kd_builder *builder, const cell *at, plane cut, cell halves[2]) {
    const uint32_t *entry = at->lists;
    uint32_t *below = halves[0].lists, *above = halves[1].lists;
    for (int list = 0; list < LISTS; list++) {
        const uint32_t *below_start = below, *above_start = above;
        for (const uint32_t *end = entry + at->sizes[list]; entry < end; entry++) {
            const mmk_box *box = &builder->boxes[*entry >> (list ? 2 : 0)];
            bool is_below = box->min.at[cut.axis]<cut.at, is_above = box->max.at[cut.axis]> cut.at;
            *below = *above = *entry;
            below += is_below | (!is_above & cut.lying_go_below);
            above += is_above | (!is_below & !cut.lying_go_below);
        }
        halves[0].sizes[list] = (size_t)(below - below_start);
        halves[1].sizes[list] = (size_t)(above - above_start);
    }
}

static void *take(const kd_builder *builder, int worker, size_t bytes) {
    mmk_kd_store *store = &builder->tree->stores[worker];
    bytes = mmk_ceil_div(bytes, 8) * 8;
    if (bytes > store->left || !store->next) {
        store->left = MMK_MAX(bytes, STORE_CHUNK);
        store->next = mmk_arena_take(builder->tracer->task, &store->arena, store->left);
        if (!store->next)
            return NULL;
    }
    store->left -= bytes;
    store->bytes += bytes;
    store->next += bytes;
    return store->next - bytes;
}

static size_t list_length(const cell *at) {
    return at->sizes[0] + at->sizes[1] + at->sizes[2] + at->sizes[3];
}

// Makes the cell a leaf and returns false, or splits it into `halves`, whose lists are given.
static bool split(const kd_builder *builder, const cell *at, cell halves[2], int worker) {
    plane cut = choose_plane(builder, at);
    if (cut.axis != MMK_KD_LEAF)
        hand_down(builder, at, cut, halves);
    double copies = (double)(halves[0].sizes[0] + halves[1].sizes[0]);
    if (cut.axis == MMK_KD_LEAF || copies > at->allowance) {
        uint32_t *primitives = take(builder, worker, at->sizes[0] * sizeof *primitives);
        if (primitives)
            memcpy(primitives, at->lists, at->sizes[0] * sizeof *primitives);
        *at->node = (mmk_kd_node){
            .primitives = primitives, .count = (uint32_t)at->sizes[0], .axis = MMK_KD_LEAF};
        return false;
    }
    mmk_kd_node *children = take(builder, worker, 2 * sizeof *children);
    *at->node = (mmk_kd_node){cut.at, {children}, .axis = cut.axis};
    for (int side = 0; children && side < 2; side++) {
        halves[side].node = &children[side];
        halves[side].box = at->box;
        (side ? &halves[side].box.min : &halves[side].box.max)->at[cut.axis] = cut.at;
        halves[side].depth = at->depth + 1;
        halves[side].allowance = at->allowance * (double)halves[side].sizes[0] / copies;
    }
    return children;
}

// Each depth has a buffer of its own in `scratch`, which holds both halves' lists.
static void build_whole(const kd_builder *builder, const cell *at, mmk_array *scratch, int worker) {
    size_t length = list_length(at) + 1;
    mmk_task *task = builder->tracer->task;
    if (!mmk_ok(task) || !mmk_array_reserve(task, scratch, 2 * length, sizeof(uint32_t)))
        return;
    cell halves[2] = {{.lists = scratch->items}, {.lists = (uint32_t *)scratch->items + length}};
    if (split(builder, at, halves, worker))
        for (int side = 0; side < 2; side++)
            build_whole(builder, &halves[side], scratch + 1, worker);
}

// The first levels are split one at a time, to make work for all threads.
static void build_cell(void *context, size_t index, size_t end, int worker) {
    (void)end;
    kd_builder *builder = context;
    cell *at = &builder->cells[builder->level % 2][index];
    if (builder->level == SHARED_DEPTH) {
        mmk_array scratch[MMK_MAX_KD_DEPTH + 1] = {0};
        if (at->node)
            build_whole(builder, at, scratch, worker);
        for (size_t i = 0; i < MMK_COUNT(scratch); i++)
            mmk_free(scratch[i].items);
    } else if (at->node) {
        cell *halves = &builder->cells[(builder->level + 1) % 2][2 * index];
        for (int side = 0; side < 2; side++)
            halves[side].lists = mmk_alloc(builder->tracer->task, list_length(at) + 1, 4);
        if (halves[0].lists && halves[1].lists)
            split(builder, at, halves, worker);
    }
    mmk_free(at->lists);
    *at = (cell){0};
}

typedef struct placed_event {
    double place;
    uint32_t event;
} placed_event;

static int by_place(const void *first, const void *second) {
    const placed_event *a = first, *b = second;
    return a->place != b->place ? (a->place > b->place ? 1 : -1)
                                : (a->event > b->event) - (a->event < b->event);
}

static void sort_events(void *context, size_t axis, size_t end, int worker) {
    (void)end, (void)worker;
    kd_builder *builder = context;
    cell *root = &builder->cells[0][0];
    placed_event *events = mmk_alloc(builder->tracer->task, root->sizes[1 + axis], sizeof *events);
    if (!events)
        return;
    size_t count = 0;
    for (uint32_t i = 0; i < root->sizes[0]; i++) {
        double low = builder->boxes[i].min.at[axis], high = builder->boxes[i].max.at[axis];
        events[count++] = (placed_event){low, 4 * i + (low == high ? LIES : STARTS)};
        if (low != high)
            events[count++] = (placed_event){high, 4 * i + ENDS};
    }
    qsort(events, count, sizeof *events, by_place);
    uint32_t *list = root->lists;
    for (size_t before = 0; before <= axis; before++)
        list += root->sizes[before];
    for (size_t i = 0; i < count; i++)
        list[i] = events[i].event;
    mmk_free(events);
}

static bool make_root(kd_builder *builder) {
    const mmk_tracer *tracer = builder->tracer;
    size_t count = tracer->scene->primitives.count;
    cell *root = &builder->cells[0][0];
    *root = (cell){&builder->tree->root, mmk_extent_box(&tracer->extent), .sizes = {count},
                   .allowance = COPIES_A_PRIMITIVE * (double)count};
    for (size_t i = 0; i < count; i++) {
        mmk_box box = builder->boxes[i] =
            mmk_primitive_box(tracer->scene, i, tracer->extent.centre);
        for (int axis = 0; axis < 3 && builder->by_area; axis++)
            root->sizes[1 + axis] += box.min.at[axis] == box.max.at[axis] ? 1 : 2;
    }
    root->lists = mmk_alloc(tracer->task, list_length(root), sizeof *root->lists);
    for (uint32_t i = 0; root->lists && i < count; i++)
        root->lists[i] = i;
    return root->lists &&
           mmk_parallel_for(tracer->task, builder->by_area ? 3 : 0, 1, sort_events, builder);
}

bool mmk_kd_build(mmk_tracer *tracer, const mmk_tracer_options *wanted) {
    mmk_task *task = tracer->task;
    size_t count = tracer->scene->primitives.count, workers = (size_t)task->options.threads;
    kd_builder builder = {
        tracer, mmk_alloc_zeroed(task, 1, sizeof(mmk_kd_tree) + workers * sizeof(mmk_kd_store)),
        tracer->method == &mmk_kd_sah_method, mmk_alloc(task, count, sizeof(mmk_box))};
    tracer->settings.leaf_size = wanted->leaf_size ? wanted->leaf_size : builder.by_area ? 2 : 8;
    tracer->settings.max_depth = wanted->max_depth ? MMK_MIN(wanted->max_depth, MMK_MAX_KD_DEPTH)
                                                   : (int)(8 + 1.3 * log2((double)count));
    if (!builder.tree || !builder.boxes || !make_root(&builder))
        return false;
    builder.tree->store_count = (int)workers;
    for (; builder.level <= SHARED_DEPTH; builder.level++)
        if (!mmk_parallel_for(task, (size_t)1 << builder.level, 1, build_cell, &builder))
            return false;
    mmk_free(builder.boxes);
    tracer->structure = builder.tree;
    tracer->bytes = sizeof(mmk_kd_node);
    for (size_t i = 0; i < workers; i++)
        tracer->bytes += builder.tree->stores[i].bytes;
    return true;
}
