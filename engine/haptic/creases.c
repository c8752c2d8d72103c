#include "haptic/creases.h"

static float angle_between(mmk_vec3 a, mmk_vec3 b) {
    return (float)atan2(mmk_length(mmk_cross(a, b)), mmk_dot(a, b));
}

static void measure_side(const mmk_creases *creases, uint32_t side) {
    const mmk_mesh *mesh = creases->mesh;
    mmk_vec3 corners[3], normal = mmk_normalize(mmk_face_normal(mesh, side / 3));
    mmk_mesh_corners(mesh, side / 3, corners);
    mmk_crease_vertex *start = &creases->vertices[mmk_side_start(mesh, side)];
    mmk_crease_vertex *end = &creases->vertices[mmk_side_end(mesh, side)];
    float angle = angle_between(mmk_sub(corners[(side + 1) % 3], corners[side % 3]),
                                mmk_sub(corners[(side + 2) % 3], corners[side % 3]));
    start->normal = mmk_add(start->normal, mmk_scale(normal, angle));
    start->angles += angle;
    start->side = side;
    if (!mmk_side_ends_ring(creases->links, side))
        return;
    bool is_open = !mmk_side_has_partner(creases->links, side);
    creases->bends[side] =
        is_open ? (float)M_PI
                : angle_between(normal, mmk_face_normal(mesh, creases->links[side] / 3));
    if (creases->bends[side] > MMK_FLAT_BEND)
        start->is_bent = end->is_bent = true;
    if (is_open)
        start->is_open = end->is_open = true;
}

bool mmk_find_creases(mmk_task *task, const mmk_mesh *mesh, mmk_creases *creases) {
    size_t sides = 3 * mesh->triangle_count;
    *creases = (mmk_creases){mesh, mmk_link_sides(task, mesh),
                             mmk_alloc_zeroed(task, sides, sizeof *creases->bends),
                             mmk_alloc_zeroed(task, mesh->vertex_count, sizeof *creases->vertices)};
    for (uint32_t side = 0; side < sides && mmk_ok(task); side++) {
        measure_side(creases, side);
        if (side % 65536 == 0)
            mmk_progress(task, (double)side / (double)sides);
    }
    return mmk_ok(task);
}

void mmk_creases_free(const mmk_creases *creases) {
    mmk_free(creases->links);
    mmk_free(creases->bends);
    mmk_free(creases->vertices);
}
