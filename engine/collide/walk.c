// Walks the trees, or, for the naive method, everything.
#include "collide/walk.h"

bool mmk_walk_pairs(mmk_walk *walk) {
    const mmk_body *bodies = walk->collider->bodies;
    // This also keeps a pose that is very far away from overflowing single precision.
    double apart = mmk_length(walk->placement->shift) - bodies[0].radius - bodies[1].radius;
    if (bodies->nodes && !walk->swing && apart > walk->reach)
        return true;
    if (bodies->nodes)
        return MMK_DISPATCH(walk->task, mmk_walk_box_pairs)(walk);
    for (uint32_t moving = 0; moving < bodies[MMK_MOVING].mesh->triangle_count; moving++) {
        if (!mmk_ok(walk->task))
            return false;
        for (uint32_t fixed = 0; fixed < bodies[MMK_STATIC].mesh->triangle_count; fixed++) {
            walk->work->triangle_tests++;
            if (!walk->visit(walk, fixed, moving))
                return false;
        }
    }
    return true;
}

bool mmk_walk_probe(const mmk_task *task, const mmk_body *body, const mmk_probe *probe) {
    if (body->nodes)
        return MMK_DISPATCH(task, mmk_probe_boxes)(body, probe);
    for (uint32_t triangle = 0; triangle < body->mesh->triangle_count; triangle++)
        if (!probe->visit(probe, triangle))
            return false;
    return true;
}
