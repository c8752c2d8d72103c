// Ray-traced pictures, as PNG.
#pragma once

#include "jobs/kind.h"

#include <meshmark/scene.h>

// Both follow the job's `up_axis`, if it has one.
bool write_scene_thumbnail(job *work, mmk_scene *scene, FILE *file);
bool write_mesh_thumbnail(job *work, const mmk_mesh *mesh, FILE *file);
