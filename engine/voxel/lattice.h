#pragma once

#include <meshmark/voxel.h>

// A grid coordinate this close to a whole number is that number, so that rounding cannot push a
// face off the grid.
static inline double mmk_snap(double coordinate) {
    double whole = rint(coordinate);
    return fabs(coordinate - whole) <= 1e-5 ? whole : coordinate;
}

static inline mmk_vec3 mmk_grid_coordinates(const mmk_lattice *lattice, mmk_vec3 point) {
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] =
            mmk_snap((point.at[axis] - lattice->origin.at[axis]) / lattice->voxel_size);
    return point;
}

static inline int mmk_lattice_longest(const mmk_lattice *lattice) {
    const int *dims = lattice->dims;
    return (int)mmk_max(dims[0], mmk_max(dims[1], dims[2]));
}
