// Ear clipping (Meisters, "Polygons have ears", 1975), in the plane that the polygon best faces.
//
// Only a reflex corner can lie inside a would-be ear, so those are sorted along one axis and only
// the ones within the ear's extent are tested. Cutting an ear changes only its two neighbours, so
// only they are tried again.
#include "mesh/polygon.h"

#include <stdlib.h>

typedef struct corner {
    double x, y;
    struct corner *previous, *next; // `next` is NULL once it is cut off
    struct corner *queued_behind;
    uint32_t vertex;
    bool queued, postponed;
} corner;

typedef struct polygon {
    corner **reflex; // by rising x
    size_t reflex_count;
    corner *head, *tail; // the corners still to try
} polygon;

static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool same_place(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

static int by_x(const void *a, const void *b) {
    double first = (*(corner *const *)a)->x, second = (*(corner *const *)b)->x;
    return (first > second) - (first < second);
}

// Links the corners in a ring that runs anticlockwise.
static void flatten(const mmk_vec3 *vertices, const uint32_t *indices, uint32_t count,
                    corner *ring) {
    mmk_vec3 base = vertices[indices[0]], normal = {0};
    for (uint32_t i = 2; i < count; i++)
        normal = mmk_add(normal, mmk_normal(base, vertices[indices[i - 1]], vertices[indices[i]]));
    int axis = mmk_dominant_axis(normal), u = (axis + 1) % 3, v = (axis + 2) % 3;
    double mirror = normal.at[axis] < 0 ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
        mmk_vec3 offset = mmk_sub(vertices[indices[i]], base);
        ring[i] = (corner){.x = mirror * offset.at[u],
                           .y = offset.at[v],
                           .previous = &ring[i ? i - 1 : count - 1],
                           .next = &ring[i + 1 < count ? i + 1 : 0],
                           .vertex = indices[i]};
    }
}

static size_t first_reflex_from(const polygon *shape, double x) {
    size_t low = 0, high = shape->reflex_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (shape->reflex[middle]->x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(const polygon *shape, const corner *b) {
    const corner *a = b->previous, *c = b->next;
    double area = turn(a, b, c);
    if (area <= 0)
        return area == 0; // cutting off nothing does no harm
    double left = mmk_min(a->x, mmk_min(b->x, c->x)), right = mmk_max(a->x, mmk_max(b->x, c->x));
    for (size_t i = first_reflex_from(shape, left);
         i < shape->reflex_count && shape->reflex[i]->x <= right; i++) {
        const corner *p = shape->reflex[i];
        // The two banks of a cut that leads to a hole share their ends.
        if (p->next && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 &&
            !same_place(p, a) && !same_place(p, b) && !same_place(p, c))
            return false;
    }
    return true;
}

static void enqueue(polygon *shape, corner *item) {
    // A corner next to a fresh cut waits a round, which keeps the triangles from fanning out.
    item->postponed = item->queued;
    if (item->queued)
        return;
    item->queued = true;
    item->queued_behind = NULL;
    *(shape->head ? &shape->tail->queued_behind : &shape->head) = item;
    shape->tail = item;
}

static corner *next_ear(polygon *shape) {
    while (shape->head) {
        corner *item = shape->head;
        shape->head = item->queued_behind;
        item->queued = false;
        if (item->postponed)
            enqueue(shape, item);
        else if (is_ear(shape, item))
            return item;
    }
    return NULL;
}

static mmk_triangle triangle_at(const corner *tip) {
    return (mmk_triangle){{tip->previous->vertex, tip->vertex, tip->next->vertex}};
}

static bool clip_ears(mmk_task *task, polygon *shape, corner *ring, uint32_t count,
                      mmk_triangle *out) {
    qsort(shape->reflex, shape->reflex_count, sizeof *shape->reflex, by_x);
    for (uint32_t i = 0; i < count; i++)
        enqueue(shape, &ring[i]);
    corner *remaining = ring;
    for (; count > 3 && mmk_ok(task); count--) {
        corner *ear = next_ear(shape);
        if (!ear)
            ear = remaining; // a polygon that crosses itself may have no ear
        *out++ = triangle_at(ear);
        remaining = ear->next;
        ear->previous->next = remaining;
        remaining->previous = ear->previous;
        ear->next = NULL;
        enqueue(shape, remaining->previous);
        enqueue(shape, remaining);
    }
    *out = triangle_at(remaining);
    return mmk_ok(task);
}

bool mmk_triangulate_polygon(mmk_task *task, const mmk_vec3 *vertices, const uint32_t *corners,
                             uint32_t count, mmk_array *scratch, mmk_triangle *out) {
    if (!mmk_array_reserve(task, scratch, count, sizeof(corner) + sizeof(corner *)))
        return false;
    corner *ring = scratch->items;
    polygon shape = {.reflex = (corner **)(ring + count)};
    flatten(vertices, corners, count, ring);

    bool convex = true;
    for (uint32_t i = 0; i < count; i++) {
        double bend = turn(ring[i].previous, &ring[i], ring[i].next);
        if (bend <= 0)
            shape.reflex[shape.reflex_count++] = &ring[i];
        // A repeated corner may hide a reflex one.
        convex &= bend >= 0 && !same_place(&ring[i], ring[i].next);
    }
    if (!convex)
        return clip_ears(task, &shape, ring, count, out);
    // A fan from the first corner is what other programs make of a convex polygon.
    for (uint32_t i = 2; i < count; i++)
        *out++ = (mmk_triangle){{corners[0], corners[i - 1], corners[i]}};
    return true;
}
