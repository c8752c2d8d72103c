// Reading a world.
#include "rigid2d/world.h"

#include <xxhash.h>

mmk_forces mmk_world_forces(const mmk_world *world) {
    return world->forces;
}

int mmk_world_substeps(const mmk_world *world) {
    return world->substeps;
}

size_t mmk_world_count(const mmk_world *world) {
    return world->bodies.count;
}

mmk_rigid_body mmk_world_body(mmk_world *world, size_t index) {
    const mmk_rigid *now = &mmk_world_bodies(world)[index];
    const mmk_given_body *given = (const mmk_given_body *)world->given.items + index;
    mmk_rigid_body body = given->body;
    body.vertices = (const mmk_vec2 *)world->vertices.items + given->first_vertex;
    // As a move from the start, so that a body that stayed reads back to the bit.
    mmk_vec2 then = mmk_turned(given->centre, body.angle);
    mmk_vec2 arm = mmk_turned(given->centre, now->angle);
    body.position.x += (now->x - given->start.x) + (then.x - arm.x);
    body.position.y += (now->y - given->start.y) + (then.y - arm.y);
    body.angle = now->angle;
    body.velocity = (mmk_vec2){now->vx, now->vy};
    body.angular_velocity = now->spin;
    return body;
}

size_t mmk_world_outline(mmk_world *world, size_t index, mmk_vec2 corners[MMK_MAX_CORNERS]) {
    const mmk_rigid *body = &mmk_world_bodies(world)[index];
    const mmk_corner *shape = (const mmk_corner *)world->shapes.items + body->first;
    for (size_t i = 0; i < body->count; i++) {
        mmk_vec2 arm = mmk_turned((mmk_vec2){shape[i].x, shape[i].y}, body->angle);
        corners[i] = (mmk_vec2){body->x + arm.x, body->y + arm.y};
    }
    return body->count;
}

bool mmk_world_is_asleep(mmk_world *world, size_t index) {
    return mmk_world_bodies(world)[index].asleep;
}

double mmk_world_kinetic_energy(mmk_world *world) {
    const mmk_rigid *body = mmk_world_bodies(world);
    double twice = 0;
    for (size_t i = 0; i < world->bodies.count; i++, body++)
        if (body->inverse_mass > 0)
            twice += (body->vx * body->vx + body->vy * body->vy) / body->inverse_mass +
                     body->spin * body->spin / body->inverse_inertia;
    return twice / 2;
}

uint64_t mmk_world_digest(mmk_world *world) {
    const mmk_rigid *bodies = mmk_world_bodies(world);
    uint64_t digest = 0;
    for (size_t i = 0; i < world->bodies.count; i++)
        digest = XXH3_64bits_withSeed(&bodies[i], offsetof(mmk_rigid, inverse_mass), digest);
    return digest;
}
