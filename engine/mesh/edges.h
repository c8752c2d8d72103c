// Which faces meet at each edge. Side 3 t + i of a mesh runs from corner i of triangle t to the
// next corner.
#pragma once

#include "core/task.h"

#include <meshmark/mesh.h>

// For the sides of a triangle that uses a vertex twice.
#define MMK_NO_SIDE UINT32_MAX

// For every side, the next one in the ring of those that lie on the same edge: itself if the edge
// is open, and its partner if the edge has exactly two faces. Free it with mmk_free().
uint32_t *mmk_link_sides(mmk_task *task, const mmk_mesh *mesh);

static inline uint32_t mmk_side_start(const mmk_mesh *mesh, uint32_t side) {
    return mesh->triangles[side / 3].corner[side % 3];
}

static inline uint32_t mmk_side_end(const mmk_mesh *mesh, uint32_t side) {
    return mesh->triangles[side / 3].corner[(side + 1) % 3];
}

static inline bool mmk_is_collapsed(mmk_triangle triangle) {
    const uint32_t *corner = triangle.corner;
    return corner[0] == corner[1] || corner[1] == corner[2] || corner[2] == corner[0];
}

static inline bool mmk_side_has_partner(const uint32_t *links, uint32_t side) {
    return links[side] != side && links[side] != MMK_NO_SIDE && links[links[side]] == side;
}

// True of one side on each edge: a ring rises from side to side, and falls just once.
static inline bool mmk_side_ends_ring(const uint32_t *links, uint32_t side) {
    return links[side] <= side;
}

// Disjoint sets (Tarjan 1975). All zeros is every item by itself.
static inline uint32_t mmk_set_of(uint32_t *sets, uint32_t item) {
    for (; sets[item]; item = sets[item] - 1)
        if (sets[sets[item] - 1])
            sets[item] = sets[sets[item] - 1];
    return item;
}

// Returns whether they were apart.
static inline bool mmk_join_sets(uint32_t *sets, uint32_t a, uint32_t b) {
    a = mmk_set_of(sets, a);
    b = mmk_set_of(sets, b);
    if (a != b)
        sets[MMK_MAX(a, b)] = MMK_MIN(a, b) + 1;
    return a != b;
}
