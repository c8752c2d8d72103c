// Small meshes with known insides, put together from boxes.
#pragma once

#include "support/fixtures.h"

#include <meshmark/voxel.h>

typedef struct heap {
    mmk_vec3 corners[3 * 1024];
    size_t count; // of triangles
} heap;

// RECUT splits each side along its other diagonal.
enum { OUTWARDS = 0, INWARDS = 1, RECUT = 2 };

// Adds two triangles a side, in the order -x, +x, -y, +y, -z, +z.
void add_box(heap *shape, mmk_vec3 low, mmk_vec3 high, int style);
void add_cube(heap *shape, double low, double high, int style);
void flip_triangle(heap *shape, size_t triangle);
mmk_mesh *mesh_of_heap(mmk_task *task, const heap *shape);

mmk_lattice lattice_over(mmk_task *task, mmk_box box, int resolution);
