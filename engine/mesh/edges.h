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

static inline bool mmk_side_has_partner(const uint32_t *links, uint32_t side) {
    return links[side] != side && links[side] != MMK_NO_SIDE && links[links[side]] == side;
}
