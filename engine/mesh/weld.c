// Joins vertices that lie within 1e-9 of the mesh's longest side, and drops unused ones.
//
// Space is cut into specks, one tolerance wide, and blocks of 16 specks a side. All threads put the
// vertices into one lock-free table, hashed by block, that keeps the first vertex of each speck.
// Those then look for an earlier vertex nearby, mostly in their own block alone. Every choice goes
// to the lowest index, so the result does not depend on the threads' timing.
#include "mesh/soup.h"

#define UNUSED UINT32_MAX
#define RELAXED memory_order_relaxed

enum { GRAIN = 8192, BLOCK_SHIFT = 4, LOOK_AHEAD = 16 };
static const double relative_tolerance = 1e-9;

typedef struct speck {
    uint32_t at[3];
} speck;

typedef struct worker_totals {
    _Alignas(64) mmk_box bounds;
    size_t used;
} worker_totals;

typedef struct welder {
    mmk_soup *soup;
    worker_totals *totals;
    atomic_uchar *used;
    mmk_box bounds;
    double tolerance, specks_a_unit;
    atomic_uint *table; // a vertex plus 1, or 0
    size_t table_mask;
    uint32_t *target; // a vertex's slot; then the earlier vertex that it joins; then its new index
} welder;

static void mark_used(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const welder *weld = context;
    const mmk_triangle *faces = weld->soup->faces;
    atomic_uchar *used = weld->used;
    for (size_t t = begin; t < end; t++)
        for (int i = 0; i < 3; i++)
            if (!atomic_load_explicit(&used[faces[t].corner[i]], RELAXED))
                atomic_store_explicit(&used[faces[t].corner[i]], 1, RELAXED);
}

static inline bool is_used(const welder *weld, size_t vertex) {
    return atomic_load_explicit(&weld->used[vertex], RELAXED);
}

static void measure(void *context, size_t begin, size_t end, int worker) {
    const welder *weld = context;
    worker_totals totals = weld->totals[worker];
    for (size_t v = begin; v < end; v++)
        if (is_used(weld, v)) {
            // Adding zero turns -0 into 0, which a minimum would pick by chance of order.
            totals.bounds =
                mmk_box_grow(totals.bounds, mmk_add(weld->soup->vertices[v], mmk_vec(0, 0, 0)));
            totals.used++;
        }
    weld->totals[worker] = totals;
}

// The offset keeps the round numbers of CAD models away from the walls of blocks.
static inline speck speck_of(const welder *weld, size_t vertex) {
    mmk_vec3 offset = mmk_sub(weld->soup->vertices[vertex], weld->bounds.min);
    speck place;
    for (int axis = 0; axis < 3; axis++)
        place.at[axis] = (uint32_t)(int32_t)(offset.at[axis] * weld->specks_a_unit + 7.5);
    return place;
}

static inline size_t home_slot(const welder *weld, uint64_t x, uint64_t y, uint64_t z) {
    uint64_t hash = x * 0x9e3779b97f4a7c15 + y * 0xc2b2ae3d27d4eb4f + z * 0x165667b19e3779f9;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
    return hash >> 32 & weld->table_mask;
}

static inline size_t slot_of(const welder *weld, speck place) {
    return home_slot(weld, place.at[0] >> BLOCK_SHIFT, place.at[1] >> BLOCK_SHIFT,
                     place.at[2] >> BLOCK_SHIFT);
}

static inline bool is_in_speck(const welder *weld, size_t vertex, speck place) {
    speck other = speck_of(weld, vertex);
    return other.at[0] == place.at[0] && other.at[1] == place.at[1] && other.at[2] == place.at[2];
}

static inline size_t insert(const welder *weld, uint32_t vertex, size_t slot) {
    for (;; slot = (slot + 1) & weld->table_mask) {
        unsigned held = atomic_load_explicit(&weld->table[slot], RELAXED);
        if (held == 0 && atomic_compare_exchange_strong(&weld->table[slot], &held, vertex + 1))
            return slot;
        if (!is_in_speck(weld, held - 1, speck_of(weld, vertex)))
            continue;
        while (held > vertex + 1 &&
               !atomic_compare_exchange_weak(&weld->table[slot], &held, vertex + 1)) {
        }
        return slot;
    }
}

static void insert_range(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const welder *weld = context;
    for (size_t v = begin; v < end; v++)
        weld->target[v] = is_used(weld, v) ? (uint32_t)slot_of(weld, speck_of(weld, v)) : 0;
    for (size_t v = begin; v < end; v++) {
        __builtin_prefetch(&weld->table[weld->target[MMK_MIN(v + LOOK_AHEAD, end - 1)]], 1);
        if (is_used(weld, v))
            weld->target[v] = (uint32_t)insert(weld, (uint32_t)v, weld->target[v]);
    }
}

static inline uint32_t earliest_in_chain(const welder *weld, size_t slot, uint32_t vertex,
                                         uint32_t best) {
    const mmk_vec3 *vertices = weld->soup->vertices;
    for (unsigned held; (held = atomic_load_explicit(&weld->table[slot], RELAXED));
         slot = (slot + 1) & weld->table_mask) {
        if (held - 1 >= best)
            continue;
        mmk_vec3 gap = mmk_abs(mmk_sub(vertices[held - 1], vertices[vertex]));
        if (mmk_max(gap.x, mmk_max(gap.y, gap.z)) <= weld->tolerance)
            best = held - 1;
    }
    return best;
}

static inline uint32_t earliest_nearby(const welder *weld, uint32_t vertex) {
    speck place = speck_of(weld, vertex), low, high;
    for (int axis = 0; axis < 3; axis++) {
        low.at[axis] = (place.at[axis] - 1) >> BLOCK_SHIFT;
        high.at[axis] = (place.at[axis] + 1) >> BLOCK_SHIFT;
    }
    uint32_t best = vertex;
    for (uint32_t x = low.at[0]; x <= high.at[0]; x++)
        for (uint32_t y = low.at[1]; y <= high.at[1]; y++)
            for (uint32_t z = low.at[2]; z <= high.at[2]; z++)
                best = earliest_in_chain(weld, home_slot(weld, x, y, z), vertex, best);
    return best;
}

static void match_range(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const welder *weld = context;
    for (size_t v = begin; v < end; v++) {
        __builtin_prefetch(&weld->table[weld->target[MMK_MIN(v + LOOK_AHEAD, end - 1)]]);
        if (!is_used(weld, v)) {
            weld->target[v] = UNUSED;
            continue;
        }
        uint32_t first = atomic_load_explicit(&weld->table[weld->target[v]], RELAXED) - 1;
        weld->target[v] = first == v ? earliest_nearby(weld, first) : first;
    }
}

// Closes the gaps among the vertices, and returns how many are left.
static size_t renumber_vertices(const welder *weld) {
    mmk_vec3 *vertices = weld->soup->vertices;
    uint32_t kept = 0;
    for (size_t v = 0; v < weld->soup->vertex_count; v++) {
        uint32_t target = weld->target[v];
        if (target == v) {
            vertices[kept] = vertices[v];
            weld->target[v] = kept++;
        } else if (target != UNUSED) {
            weld->target[v] = weld->target[target];
        }
    }
    vertices[kept] = mmk_vec(0, 0, 0);
    return kept;
}

static void renumber_faces(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const welder *weld = context;
    for (size_t t = begin; t < end; t++)
        for (int i = 0; i < 3; i++)
            weld->soup->faces[t].corner[i] = weld->target[weld->soup->faces[t].corner[i]];
}

static bool find_bounds(welder *weld, size_t *used_count) {
    mmk_task *task = weld->soup->task;
    weld->used = mmk_alloc_zeroed(task, weld->soup->vertex_count, sizeof *weld->used);
    weld->totals = mmk_alloc(task, (size_t)task->options.threads, sizeof *weld->totals);
    if (!weld->used || !weld->totals)
        return false;
    for (int i = 0; i < task->options.threads; i++)
        weld->totals[i] = (worker_totals){mmk_box_empty(), 0};
    mmk_progress_span(task, 0.75, 0.75);
    if (!mmk_parallel_for(task, weld->soup->face_count, 4 * GRAIN, mark_used, weld) ||
        !mmk_parallel_for(task, weld->soup->vertex_count, 2 * GRAIN, measure, weld))
        return false;
    weld->bounds = mmk_box_empty();
    *used_count = 0;
    for (int i = 0; i < task->options.threads; i++) {
        weld->bounds = mmk_box_join(weld->bounds, weld->totals[i].bounds);
        *used_count += weld->totals[i].used;
    }
    mmk_free(weld->totals);
    return true;
}

static bool find_targets(welder *weld, size_t used_count) {
    mmk_task *task = weld->soup->task;
    weld->tolerance = mmk_max(relative_tolerance * mmk_box_longest_side(weld->bounds), 1e-300);
    weld->specks_a_unit = 1 / weld->tolerance;
    size_t slots = 16;
    while (slots < 2 * used_count && slots <= UINT32_MAX)
        slots *= 2;
    weld->table_mask = slots - 1;
    weld->table = mmk_alloc_zeroed(task, slots, sizeof *weld->table);
    weld->target = mmk_alloc(task, weld->soup->vertex_count, sizeof *weld->target);
    if (!weld->table || !weld->target)
        return false;
    mmk_progress_span(task, 0.75, 0.9);
    mmk_parallel_for(task, weld->soup->vertex_count, GRAIN, insert_range, weld);
    mmk_progress_span(task, 0.9, 1);
    mmk_parallel_for(task, weld->soup->vertex_count, GRAIN, match_range, weld);
    mmk_free(weld->table);
    mmk_free(weld->used);
    return mmk_ok(task);
}

// STL repeats each vertex about six times; the mesh should not hold on to that room.
static mmk_vec3 *shrink(mmk_soup *soup, size_t kept) {
    if (kept > soup->vertex_count / 2)
        return soup->vertices;
    mmk_vec3 *vertices = mmk_alloc(soup->task, kept + 1, sizeof *vertices);
    for (size_t v = 0; vertices && v <= kept; v++)
        vertices[v] = soup->vertices[v];
    mmk_free(soup->vertices);
    return vertices;
}

mmk_mesh *mmk_soup_weld(mmk_soup *soup) {
    welder weld = {.soup = soup};
    size_t used_count;
    mmk_mesh *mesh = mmk_alloc(soup->task, 1, sizeof *mesh);
    if (!mesh || !find_bounds(&weld, &used_count) || !find_targets(&weld, used_count))
        return NULL;
    size_t kept = renumber_vertices(&weld);
    mmk_progress_span(soup->task, 1, 1);
    if (kept < soup->vertex_count)
        mmk_parallel_for(soup->task, soup->face_count, 2 * GRAIN, renumber_faces, &weld);
    mmk_free(weld.target);
    *mesh = (mmk_mesh){.vertices = shrink(soup, kept),
                       .triangles = soup->faces,
                       .vertex_count = kept,
                       .triangle_count = soup->face_count,
                       .bounds = weld.bounds,
                       .format = "generated",
                       .up_axis = 1,
                       .unused_vertices = soup->vertex_count - used_count,
                       .welded_vertices = used_count - kept};
    return mmk_ok(soup->task) ? mesh : NULL;
}
