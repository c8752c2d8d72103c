// A mesh that changes its shape as it moves.
#include "collide/morph.h"

#include "core/task.h"

#include <string.h>

// False if the corners at one vertex go separate ways.
static bool match_corners(const mmk_mesh *mesh, const mmk_mesh *shape, mmk_vec3 *targets) {
    for (size_t v = 0; v < mesh->vertex_count; v++)
        targets[v].x = NAN;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        mmk_vec3 *target = &targets[mesh->triangles[i / 3].corner[i % 3]];
        mmk_vec3 corner = shape->vertices[shape->triangles[i / 3].corner[i % 3]];
        if (!isnan(target->x) && mmk_length(mmk_sub(*target, corner)) > 0)
            return false;
        *target = corner;
    }
    return true;
}

mmk_vec3 *mmk_match_vertices(mmk_task *task, const mmk_mesh *mesh, const mmk_mesh *shape,
                             const char *name) {
    mmk_vec3 *targets = mmk_alloc(task, mesh->vertex_count, sizeof *targets);
    bool as_many = mesh->triangle_count == shape->triangle_count;
    if (!targets || (as_many && match_corners(mesh, shape, targets)))
        return targets;
    // The same polygons may have been cut into other triangles.
    if (as_many && mesh->vertex_count == shape->vertex_count)
        return memcpy(targets, shape->vertices, mesh->vertex_count * sizeof *targets);
    mmk_set_error(
        task, MMK_BAD_INPUT,
        "%s has %zu triangles and %zu vertices, and the moving mesh %zu and %zu; to morph, "
        "they need the same faces in the same order",
        name, shape->triangle_count, shape->vertex_count, mesh->triangle_count, mesh->vertex_count);
    return NULL;
}

mmk_mesh mmk_place_mesh(const mmk_mesh *moving, const mmk_vec3 *morph_to, const mmk_path *path,
                        double place, mmk_vec3 *vertices) {
    mmk_transform transform = mmk_path_transform(path, place);
    double share = mmk_morph_share(path, place);
    mmk_mesh placed = *moving;
    placed.vertices = vertices;
    placed.bounds = mmk_box_empty();
    for (size_t v = 0; v < moving->vertex_count; v++) {
        mmk_vec3 own = moving->vertices[v];
        vertices[v] = mmk_transform_point(
            &transform, morph_to ? mmk_point_between(own, morph_to[v], share) : own);
        placed.bounds = mmk_box_grow(placed.bounds, vertices[v]);
    }
    vertices[moving->vertex_count] = mmk_vec(0, 0, 0);
    return placed;
}
