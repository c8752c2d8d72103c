#include "support/shapes.h"

void add_box(heap *shape, mmk_vec3 low, mmk_vec3 high, int style) {
    static const int sides[6][4] = {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1},
                                    {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}};
    static const int halves[6] = {0, 1, 2, 0, 2, 3};
    for (int i = 0; i < 36; i++) {
        int corner = sides[i / 6][(halves[i % 6] + (style & RECUT ? 1 : 0)) % 4];
        shape->corners[3 * shape->count + i] = mmk_vec(
            corner & 4 ? high.x : low.x, corner & 2 ? high.y : low.y, corner & 1 ? high.z : low.z);
    }
    for (int i = 0; i < 12 && style & INWARDS; i++)
        flip_triangle(shape, shape->count + i);
    shape->count += 12;
}

void add_cube(heap *shape, double low, double high, int style) {
    add_box(shape, mmk_vec(low, low, low), mmk_vec(high, high, high), style);
}

void flip_triangle(heap *shape, size_t triangle) {
    mmk_vec3 *p = shape->corners + 3 * triangle, first = p[0];
    p[0] = p[1];
    p[1] = first;
}

mmk_mesh *mesh_of_heap(mmk_task *task, const heap *shape) {
    return mesh_of_corners(task, shape->corners, shape->count);
}

mmk_lattice lattice_over(mmk_task *task, mmk_box box, int resolution) {
    mmk_lattice lattice;
    assert_true(
        mmk_lattice_fit(task, box, &(mmk_lattice_options){.resolution = resolution}, &lattice));
    return lattice;
}
