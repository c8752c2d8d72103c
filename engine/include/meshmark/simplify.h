#pragma once

#include <meshmark/mesh.h>

// At most `most` triangles, on the mesh's own vertices, that look like it. Free them with
// mmk_free().
mmk_triangle *mmk_simplify(mmk_task *task, const mmk_mesh *mesh, size_t most, size_t *count);
