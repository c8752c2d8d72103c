// The files that `voxelize` writes.
#pragma once

#include "jobs/kind.h"

#include <meshmark/voxel_files.h>

// The state of a `voxelize` job. Each mode makes only what it needs.
typedef struct voxelization {
    mmk_mesh *mesh;
    mmk_lattice lattice;
    mmk_bins *bins;
    mmk_solid *solid;
    mmk_grid *surface; // where it is only a part of the answer
    mmk_grid *grid;
    mmk_field *field; // in place of the grid
} voxelization;

extern const output_spec voxel_outputs[];
write_fn write_voxel_picture;
