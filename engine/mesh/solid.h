// A solid is oriented faces, and caps that close their holes. Together they wind a whole number of
// times round every point, which counting crossings finds; what the caps add is then taken away.
#pragma once

#include "mesh/orient.h"

#include <meshmark/solid.h>

struct mmk_solid {
    const mmk_mesh *source;
    mmk_mesh faces;
    mmk_array caps;              // of mmk_triangle, on the same vertices
    mmk_orientation orientation; // all zeros if the faces were right as they stood
};

// A triangle's share of the winding number: its solid angle over 4 pi, positive from behind (Van
// Oosterom and Strackee 1983).
static inline double mmk_triangle_winding(const mmk_vec3 corners[3], mmk_vec3 point) {
    mmk_vec3 a = mmk_sub(corners[0], point), b = mmk_sub(corners[1], point),
             c = mmk_sub(corners[2], point);
    double la = mmk_length(a), lb = mmk_length(b), lc = mmk_length(c);
    double cosine = la * lb * lc + mmk_dot(a, b) * lc + mmk_dot(b, c) * la + mmk_dot(c, a) * lb;
    return atan2(mmk_dot(a, mmk_normal(corners[0], corners[1], corners[2])), cosine) / (2 * M_PI);
}

// The triangles round the vertices where a mesh may be open, repeat itself or change its facing.
typedef struct mmk_suspects {
    mmk_mesh mesh;      // has no positions, and numbers its vertices anew
    uint32_t *vertices; // their numbers in the whole mesh
    size_t whole_count; // the vertices below this number have all their triangles here
    uint32_t *links;
} mmk_suspects;

bool mmk_find_suspects(mmk_task *task, const mmk_mesh *mesh, mmk_suspects *suspects);
void mmk_suspects_free(const mmk_suspects *suspects);
