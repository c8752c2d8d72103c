#include "collide/body.h"

double mmk_scene_size(const mmk_mesh *fixed, const mmk_mesh *moving) {
    double size =
        mmk_max(mmk_box_longest_side(fixed->bounds), mmk_box_longest_side(moving->bounds));
    return size > 0 ? size : 1;
}

mmk_collider *mmk_collider_create(mmk_task *task, const mmk_mesh *fixed, const mmk_mesh *moving,
                                  bool naive) {
    mmk_collider *collider = mmk_alloc(task, 1, sizeof *collider);
    if (!collider)
        return NULL;
    collider->size = mmk_scene_size(fixed, moving);
    for (int side = 0; side < 2; side++) {
        const mmk_mesh *mesh = side == MMK_STATIC ? fixed : moving;
        mmk_body *body = &collider->bodies[side];
        *body = (mmk_body){.mesh = mesh,
                           .origin = mmk_box_centre(mesh->bounds),
                           .scale = 1 / collider->size,
                           .radius = mmk_length(mmk_sub(mesh->bounds.max, mesh->bounds.min)) / 2};
        mmk_progress_span(task, side / 2.0, side / 2.0);
        if (!mmk_find_shells(task, body) || !mmk_merge_twins(task, body) ||
            !(naive || mmk_fit_boxes(task, body)))
            return NULL;
    }
    return collider;
}

void mmk_body_free(const mmk_body *body) {
    mmk_free(body->links);
    mmk_free(body->facings);
    mmk_free(body->merged_facings);
    mmk_free(body->shells.items);
    mmk_free(body->nodes);
}

void mmk_collider_free(mmk_collider *collider) {
    for (int side = 0; collider && side < 2; side++)
        mmk_body_free(&collider->bodies[side]);
    mmk_free(collider);
}
