// Vertex clustering (Rossignac and Borrel, "Multi-resolution 3D approximations for rendering
// complex scenes", 1993): each vertex stands in for all later ones in its cell. Crude, and very
// quick.
#include "core/task.h"

#include <meshmark/simplify.h>

#include <string.h>

enum { FINEST = 256 };

// Returns how many triangles are left, or more than `most` if they do not fit.
static size_t cluster(const mmk_mesh *mesh, int cells, uint32_t *owners, uint32_t *stand_ins,
                      mmk_triangle *kept, size_t most) {
    double scale = cells / mmk_max(mmk_box_longest_side(mesh->bounds), 1e-300);
    memset(owners, 0, (size_t)cells * cells * cells * sizeof *owners);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        size_t cell = 0;
        for (int axis = 0; axis < 3; axis++)
            cell =
                cell * cells +
                (size_t)mmk_clamp((mesh->vertices[v].at[axis] - mesh->bounds.min.at[axis]) * scale,
                                  0, cells - 1);
        owners[cell] = owners[cell] ? owners[cell] : v + 1;
        stand_ins[v] = owners[cell] - 1;
    }
    size_t count = 0;
    for (size_t t = 0; t < mesh->triangle_count && count <= most; t++) {
        const uint32_t *own = mesh->triangles[t].corner;
        uint32_t a = stand_ins[own[0]], b = stand_ins[own[1]], c = stand_ins[own[2]];
        kept[count] = (mmk_triangle){{a, b, c}};
        count += a != b && b != c && c != a;
    }
    return count;
}

mmk_triangle *mmk_simplify(mmk_task *task, const mmk_mesh *mesh, size_t most, size_t *count) {
    *count = mesh->triangle_count;
    mmk_triangle *kept = mmk_alloc(task, MMK_MIN(*count, most + 1), sizeof *kept);
    if (!kept || *count <= most)
        return kept ? memcpy(kept, mesh->triangles, *count * sizeof *kept) : NULL;
    uint32_t *owners = mmk_alloc(task, (size_t)FINEST * FINEST * FINEST, sizeof *owners);
    uint32_t *stand_ins = mmk_alloc(task, mesh->vertex_count, sizeof *stand_ins);
    for (int cells = FINEST; *count > most && mmk_ok(task); cells = cells * 2 / 3)
        *count = cluster(mesh, cells, owners, stand_ins, kept, most);
    mmk_free(stand_ins);
    mmk_free(owners);
    return mmk_ok(task) ? kept : NULL;
}
