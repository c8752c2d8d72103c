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

// From grid coordinates.
static inline mmk_vec3 mmk_lattice_point(const mmk_lattice *lattice, double x, double y, double z) {
    return mmk_add(lattice->origin, mmk_scale(mmk_vec(x, y, z), lattice->voxel_size));
}

// Refuses a mesh that reaches too far from the lattice.
bool mmk_check_reach(mmk_task *task, const mmk_mesh *mesh, const mmk_lattice *lattice);
