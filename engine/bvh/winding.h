// Winding numbers throughout a cube of whole-numbered points.
//
// Distant clusters of triangles count as expansions about their centres (Barill, Dickson, Schmidt,
// Levin and Jacobson, "Fast winding numbers for soups and clouds", 2018). As the cube is halved,
// all that has become smooth across a part is folded into a triquadratic interpolant, and a part is
// settled whole once what is left cannot change the nearest whole number.
#pragma once

#include "bvh/bvh.h"
#include "bvh/facet.h"

// A triangle, or all that lies under a node.
typedef struct mmk_winding_source {
    float centre[3], radius, area; // areas are over 4 pi, here and below
    float min[3], max[3];
    float normal[3];     // the sum of area * normal
    float moments[3][3]; // and of area * normal[i] * (centroid - centre)[j]
    uint32_t first_child, child_count;
} mmk_winding_source;

// The triangles are the first sources, and the root is the last. All floats are relative to
// `origin`.
typedef struct mmk_winding_tree {
    mmk_winding_source *sources;
    mmk_facet *facets;
    mmk_vec3 (*corners)[3];
    uint32_t *children;
    size_t triangle_count, source_count;
    mmk_vec3 origin;
    float rounding; // how far floats may misplace a triangle
} mmk_winding_tree;

mmk_winding_tree *mmk_winding_tree_build(mmk_task *task, const mmk_mesh *mesh);
void mmk_winding_tree_free(mmk_winding_tree *tree);

// Receives a cube of points throughout which the winding number rounds to `turns`, which is not 0.
typedef void mmk_winding_cube_fn(void *context, const int corner[3], int side, int turns);
// Receives a column of points from `start` up along z, and what it rounds to at each.
enum { MMK_WINDING_LEAF = 4 };
typedef void mmk_winding_column_fn(void *context, const int start[3],
                                   const int32_t turns[MMK_WINDING_LEAF]);

typedef struct mmk_winding_query {
    mmk_task *task;
    const mmk_winding_tree *tree;
    int limits[3]; // points from these on are of no interest
    mmk_winding_cube_fn *take_cube;
    mmk_winding_column_fn *take_column;
    void *context;
    mmk_array lists; // room to work in; the caller frees it after the last query
} mmk_winding_query;

// `side` is a power of two above MMK_WINDING_LEAF. No point may lie on a triangle.
typedef void mmk_winding_fn(mmk_winding_query *query, const int corner[3], int side);
MMK_DECLARE_KERNEL(mmk_winding_fn, mmk_round_windings);
