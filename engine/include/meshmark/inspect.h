// What a mesh is like: its size and its defects.
#pragma once

#include <meshmark/mesh.h>

// Triangles that use a vertex twice have no area, and take no part in the counts of edges.
typedef struct mmk_mesh_report {
    double area;
    double volume;             // inside, as solid.h defines it; NaN unless watertight
    size_t open_edges;         // with one face
    size_t non_manifold_edges; // with three or more
    size_t components;         // sets of faces joined by edges
    size_t holes;              // loops of open edges
    size_t pieces;         // sets of faces joined by edges of two faces, once repeats are dropped
    size_t flipped_faces;  // that face against most of their piece
    size_t repeated_faces; // that coincide with others
    bool watertight;       // every edge has exactly two faces
} mmk_mesh_report;

bool mmk_mesh_inspect(mmk_task *task, const mmk_mesh *mesh, mmk_mesh_report *report);
// Works out the area and the counts of edges again, the plain way.
bool mmk_check_mesh_report(mmk_task *task, const mmk_mesh *mesh, const mmk_mesh_report *report,
                           bool *agrees);
