#pragma once

#include "core/task.h"

#include <meshmark/mesh.h>

// Writes count - 2 triangles that cover the polygon and face the way it does. `scratch` is reused
// between calls; free its items afterwards.
bool mmk_triangulate_polygon(mmk_task *task, const mmk_vec3 *vertices, const uint32_t *corners,
                             uint32_t count, mmk_array *scratch, mmk_triangle *out);
