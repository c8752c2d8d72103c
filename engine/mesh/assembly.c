#include "core/task.h"

#include <meshmark/assembly.h>

#include <string.h>

bool mmk_mesh_has_part(const mmk_mesh *mesh, const char *part) {
    for (size_t i = 0; i < mesh->part_count; i++)
        if (strcmp(mesh->parts[i].name, part) == 0)
            return true;
    return false;
}

// The copy's names are the original's, which must outlive it.
static bool copy_parts(mmk_task *task, const mmk_mesh *mesh, const char *part, bool others,
                       mmk_mesh *copy) {
    copy->parts = mmk_alloc(task, mesh->part_count + 1, sizeof *copy->parts);
    size_t named = 0; // triangles of the part so far
    for (size_t i = 0; copy->parts && i < mesh->part_count; i++) {
        mmk_mesh_part run = mesh->parts[i];
        bool is_part = strcmp(run.name, part) == 0;
        run.first = others ? run.first - named : named;
        if (is_part != others)
            copy->parts[copy->part_count++] = run;
        named += is_part ? run.count : 0;
    }
    return copy->parts;
}

mmk_mesh *mmk_mesh_select(mmk_task *task, const mmk_mesh *mesh, const char *part, bool others) {
    mmk_triangle *kept = mmk_alloc(task, mesh->triangle_count, sizeof *kept);
    size_t count = 0;
    for (size_t t = 0; kept && t < mesh->triangle_count; t++) {
        const char *name = mmk_mesh_part_name(mesh, t);
        if ((name && strcmp(name, part) == 0) != others)
            kept[count++] = mesh->triangles[t];
    }
    mmk_mesh *copy =
        count ? mmk_mesh_create(task, mesh->vertices, mesh->vertex_count, kept, count) : NULL;
    mmk_free(kept);
    if (!copy || !copy_parts(task, mesh, part, others, copy))
        return NULL;
    copy->unit = mesh->unit;
    copy->format = mesh->format;
    copy->up_axis = mesh->up_axis;
    return copy;
}

void mmk_mesh_convert(mmk_mesh *mesh, const mmk_unit *unit) {
    if (!mesh->unit || mesh->unit == unit)
        return;
    double factor = mesh->unit->metres / unit->metres;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->vertices[v] = mmk_scale(mesh->vertices[v], factor);
    mesh->bounds =
        (mmk_box){mmk_scale(mesh->bounds.min, factor), mmk_scale(mesh->bounds.max, factor)};
    mesh->unit = unit;
}
