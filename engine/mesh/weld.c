// Joins vertices that lie within 1e-9 of the mesh's longest side, and drops unused ones.
//
// Space is cut into specks, one tolerance wide, and blocks of many specks. All threads put the
// vertices into one lock-free table, hashed by block, that keeps the first vertex of each speck.
// Mostly no block has two, and then only the few at a block's wall need look for an earlier vertex
// nearby. Every choice goes to the lowest index, so the result does not depend on the threads'
// timing.
#include "mesh/soup.h"

#include <string.h>

#define UNUSED UINT32_MAX
#define RELAXED memory_order_relaxed

enum { GRAIN = 4096, LOOK_AHEAD = 16, MOST_MARKERS = 4 };

// Large blocks leave few vertices at walls. Where a far outlier crowds the whole mesh into a few of
// them, the table is filled again with small ones.
enum { LARGE_BLOCK_SHIFT = 9, SMALL_BLOCK_SHIFT = 4, LONGEST_CHAIN = 200 };

// What is known of a vertex, as bits.
enum { USED = 1, SHARES_SPECK = 2 /* with an earlier one */, AT_WALL = 4 };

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
    const mmk_vec3 *vertices;
    worker_totals *totals;
    size_t faces_a_marker, marker_count;
    atomic_uchar *flags; // while marking, one array after another for each marker
    mmk_box bounds;
    double tolerance, specks_a_unit;

    // An entry is a vertex plus 1, under as many bits of its block's hash as there is room for.
    atomic_uint *table;
    uint32_t table_mask, vertex_mask;
    int block_shift;
    atomic_bool *is_crowded, *has_neighbours; // the latter: some block holds two specks
    uint32_t *target; // a vertex's slot; then the earlier vertex that it joins; then its new index
} welder;

// Threads that stored into one array would fight over its cache lines.
static void mark_used(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const welder *weld = context;
    const mmk_triangle *faces = weld->soup->faces;
    atomic_uchar *flags = weld->flags + begin / weld->faces_a_marker * weld->soup->vertex_count;
    for (size_t t = begin; t < end; t++) {
        mmk_triangle face = faces[t];
        for (int i = 0; i < 3; i++)
            atomic_store_explicit(&flags[face.corner[i]], USED, RELAXED);
    }
}

static inline int flags_of(const welder *weld, size_t vertex) {
    return atomic_load_explicit(&weld->flags[vertex], RELAXED);
}

static inline void add_flag(const welder *weld, size_t vertex, int flag) {
    if (!(flags_of(weld, vertex) & flag))
        atomic_fetch_or_explicit(&weld->flags[vertex], flag, RELAXED);
}

static void measure(void *context, size_t begin, size_t end, int worker) {
    const welder weld = *(const welder *)context;
    size_t stride = weld.soup->vertex_count;
    worker_totals totals = weld.totals[worker];
    for (size_t v = begin; v < end; v++) {
        int used = 0;
        for (size_t marker = 0; marker < weld.marker_count; marker++)
            used |= flags_of(&weld, marker * stride + v);
        if (!used)
            continue;
        atomic_store_explicit(&weld.flags[v], USED, RELAXED);
        // Adding zero turns -0 into 0, which a minimum would pick by chance of order.
        totals.bounds = mmk_box_grow(totals.bounds, mmk_add(weld.vertices[v], mmk_vec(0, 0, 0)));
        totals.used++;
    }
    weld.totals[worker] = totals;
}

// The offset keeps the round numbers of CAD models away from the walls of blocks.
static inline speck speck_of(const welder *weld, size_t vertex) {
    mmk_vec3 offset = mmk_sub(weld->vertices[vertex], weld->bounds.min);
    speck place;
    for (int axis = 0; axis < 3; axis++)
        place.at[axis] = (uint32_t)(int32_t)(offset.at[axis] * weld->specks_a_unit + 7.5);
    return place;
}

// The block of the speck that lies `step` further along every axis.
static inline speck block_of(const welder *weld, speck place, int step) {
    for (int axis = 0; axis < 3; axis++)
        place.at[axis] = (place.at[axis] + step) >> weld->block_shift;
    return place;
}

static inline bool is_same(speck a, speck b) {
    return !((a.at[0] ^ b.at[0]) | (a.at[1] ^ b.at[1]) | (a.at[2] ^ b.at[2]));
}

// Where a block's chain starts, and what its entries are marked with.
typedef struct chain {
    uint32_t slot, tag;
} chain;

static inline chain chain_of(const welder *weld, speck block) {
    uint64_t hash = block.at[0] * 0x9e3779b97f4a7c15u + block.at[1] * 0xc2b2ae3d27d4eb4fu +
                    block.at[2] * 0x165667b19e3779f9u;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9u;
    return (chain){(uint32_t)(hash >> 32) & weld->table_mask, (uint32_t)hash & ~weld->vertex_mask};
}

// Returns the slot of the vertex's speck.
static inline uint32_t insert(const welder *weld, uint32_t vertex, chain way) {
    unsigned entry = way.tag | (vertex + 1);
    for (int steps = 0;; way.slot = (way.slot + 1) & weld->table_mask) {
        atomic_uint *slot = &weld->table[way.slot];
        unsigned held = atomic_load_explicit(slot, RELAXED);
        if (held == 0 && atomic_compare_exchange_strong(slot, &held, entry))
            return way.slot;
        if (++steps > LONGEST_CHAIN && weld->block_shift == LARGE_BLOCK_SHIFT) {
            *weld->is_crowded = true;
            return way.slot;
        }
        if ((held & ~weld->vertex_mask) != way.tag)
            continue;
        speck own = speck_of(weld, vertex), other = speck_of(weld, (held & weld->vertex_mask) - 1);
        if (!is_same(own, other)) {
            if (!*weld->has_neighbours && is_same(block_of(weld, own, 0), block_of(weld, other, 0)))
                *weld->has_neighbours = true;
            continue;
        }
        while (held > entry && !atomic_compare_exchange_weak(slot, &held, entry)) {
        }
        add_flag(weld, (MMK_MAX(held, entry) & weld->vertex_mask) - 1, SHARES_SPECK);
        return way.slot;
    }
}

static void insert_range(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const welder weld = *(const welder *)context;
    chain ways[GRAIN + LOOK_AHEAD] = {0};
    for (size_t v = begin; v < end; v++) {
        if (!flags_of(&weld, v))
            continue;
        speck place = speck_of(&weld, v), block = block_of(&weld, place, -1);
        if (!is_same(block, block_of(&weld, place, 1))) {
            add_flag(&weld, v, AT_WALL);
            block = block_of(&weld, place, 0);
        }
        ways[v - begin] = chain_of(&weld, block);
    }
    for (size_t v = begin; v < end && !*weld.is_crowded; v++) {
        __builtin_prefetch(&weld.table[ways[v - begin + LOOK_AHEAD].slot], 1);
        if (flags_of(&weld, v))
            weld.target[v] = insert(&weld, (uint32_t)v, ways[v - begin]);
    }
}

static uint32_t earliest_in_chain(const welder *weld, chain way, uint32_t vertex, uint32_t best) {
    for (unsigned held; (held = atomic_load_explicit(&weld->table[way.slot], RELAXED));
         way.slot = (way.slot + 1) & weld->table_mask) {
        uint32_t other = (held & weld->vertex_mask) - 1;
        if ((held & ~weld->vertex_mask) != way.tag || other >= best)
            continue;
        mmk_vec3 gap = mmk_abs(mmk_sub(weld->vertices[other], weld->vertices[vertex]));
        if (mmk_max(gap.x, mmk_max(gap.y, gap.z)) <= weld->tolerance)
            best = other;
    }
    return best;
}

static uint32_t earliest_nearby(const welder *weld, uint32_t vertex) {
    speck place = speck_of(weld, vertex);
    speck low = block_of(weld, place, -1), high = block_of(weld, place, 1);
    uint32_t best = vertex;
    for (uint32_t x = low.at[0]; x <= high.at[0]; x++)
        for (uint32_t y = low.at[1]; y <= high.at[1]; y++)
            for (uint32_t z = low.at[2]; z <= high.at[2]; z++)
                best = earliest_in_chain(weld, chain_of(weld, (speck){{x, y, z}}), vertex, best);
    return best;
}

static void match_range(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const welder weld = *(const welder *)context;
    int searching = *weld.has_neighbours ? USED : AT_WALL;
    for (size_t v = begin; v < end; v++) {
        int flags = flags_of(&weld, v);
        if (flags & SHARES_SPECK)
            weld.target[v] =
                (atomic_load_explicit(&weld.table[weld.target[v]], RELAXED) & weld.vertex_mask) - 1;
        else if (flags & searching)
            weld.target[v] = earliest_nearby(&weld, (uint32_t)v);
        else
            weld.target[v] = flags ? (uint32_t)v : UNUSED;
    }
}

// Closes the gaps among the vertices, and returns how many are left.
static size_t renumber_vertices(const welder *weld) {
    mmk_vec3 *vertices = weld->soup->vertices;
    uint32_t kept = 0;
    for (size_t v = 0; v < weld->soup->vertex_count; v++) {
        uint32_t target = weld->target[v];
        if (target == v) {
            if (kept < v)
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
    size_t faces = weld->soup->face_count;
    weld->faces_a_marker =
        MMK_MAX(mmk_ceil_div(faces, MMK_MIN(task->options.threads, MOST_MARKERS)), 8 * GRAIN);
    weld->marker_count = mmk_ceil_div(faces, weld->faces_a_marker);
    weld->flags = mmk_alloc_zeroed(task, weld->soup->vertex_count, weld->marker_count);
    weld->totals = mmk_alloc(task, (size_t)task->options.threads, sizeof *weld->totals);
    if (!weld->flags || !weld->totals)
        return false;
    for (int i = 0; i < task->options.threads; i++)
        weld->totals[i] = (worker_totals){mmk_box_empty(), 0};
    mmk_progress_span(task, 0.75, 0.75);
    if (!mmk_parallel_for(task, faces, weld->faces_a_marker, mark_used, weld) ||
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
    weld->table_mask = (uint32_t)(slots - 1);
    weld->vertex_mask = UINT32_MAX >> __builtin_clz((uint32_t)weld->soup->vertex_count);
    weld->table = mmk_alloc_zeroed(task, slots, sizeof *weld->table);
    weld->target = mmk_alloc(task, weld->soup->vertex_count, sizeof *weld->target);
    if (!weld->table || !weld->target)
        return false;
    mmk_progress_span(task, 0.75, 0.9);
    weld->block_shift = LARGE_BLOCK_SHIFT;
    mmk_parallel_for(task, weld->soup->vertex_count, GRAIN, insert_range, weld);
    if (*weld->is_crowded) {
        *weld->is_crowded = false;
        weld->block_shift = SMALL_BLOCK_SHIFT;
        memset((void *)weld->table, 0, slots * sizeof *weld->table);
        mmk_parallel_for(task, weld->soup->vertex_count, GRAIN, insert_range, weld);
    }
    mmk_progress_span(task, 0.9, 1);
    mmk_parallel_for(task, weld->soup->vertex_count, GRAIN, match_range, weld);
    mmk_free(weld->table);
    mmk_free(weld->flags);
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
    atomic_bool is_crowded = false, has_neighbours = false;
    welder weld = {.soup = soup,
                   .vertices = soup->vertices,
                   .is_crowded = &is_crowded,
                   .has_neighbours = &has_neighbours};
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
                       .welded_vertices = soup->repeated_vertices + used_count - kept};
    return mmk_ok(soup->task) ? mesh : NULL;
}
