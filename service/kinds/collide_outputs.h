// A collision job's state, its summary, and the files that it writes.
#pragma once

#include "jobs/kind.h"

#include <meshmark/collide.h>

enum { STATIC_INPUT, MOVING_INPUT, PATH_INPUT_INDEX, MORPH_INPUT };

typedef struct collision_job {
    mmk_mesh *fixed, *moving, *shape; // `shape` is what the moving mesh morphs to
    mmk_vec3 *morph_to;
    mmk_path *path;
    const mmk_unit *unit; // NULL if nothing states it
    mmk_collide_options options;
    mmk_collider *collider; // NULL for the voxel method
    mmk_collision *collision;
} collision_job;

bool report_collision(job *work);
bool write_collision_table(job *work, FILE *file);
bool write_collision_chart(job *work, FILE *file);
bool write_collision_picture(job *work, FILE *file);
bool write_collision_view(job *work, FILE *file);
