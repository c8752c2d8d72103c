// A point against a body. It is inside if the faces that a ray from it leaves by do not balance
// those that the ray enters by.
#include "bvh/facet.h"
#include "collide/walk.h"

enum { MOST_RAYS = 24, VOTES = 8 };

typedef struct crossings {
    const mmk_body *body;
    int count, winding, doubled;
    uint32_t wall;
    double wall_distance;
} crossings;

// False if the ray passes too near an edge to tell.
static bool count_crossing(const mmk_probe *ray, uint32_t triangle) {
    crossings *found = ray->user;
    int facing = (int)found->body->facings[triangle];
    if (facing == MMK_FACES_NOTHING)
        return true;
    mmk_corners corners = mmk_body_corners(found->body, triangle);
    mmk_vec3 to[3];
    for (int i = 0; i < 3; i++)
        to[i] = mmk_sub(corners.at[i], ray->start);
    double low = INFINITY, high = -INFINITY, sum = 0, noise = 0;
    for (int i = 0; i < 3; i++) {
        double volume = mmk_dot(mmk_cross(to[i], to[(i + 1) % 3]), ray->direction);
        low = mmk_min(low, volume), high = mmk_max(high, volume), sum += volume;
        noise += 1e-14 * mmk_dot(to[i], to[i]);
    }
    if (low < -noise && high > noise)
        return true;
    if (low <= noise && high >= -noise)
        return false;
    double distance = mmk_dot(mmk_corners_normal(&corners), to[0]) / sum;
    if (distance < 0)
        return true;
    if (facing == MMK_FACES_BOTH) {
        found->doubled++;
        facing = (int)found->body->merged_facings[triangle];
    }
    int way = sum > 0 ? facing : -facing;
    found->count++;
    found->winding += way;
    distance += way < 0 ? 4 * found->body->radius : 0; // a face that it leaves by comes first
    if (distance < found->wall_distance ||
        (distance == found->wall_distance && triangle < found->wall))
        found->wall = triangle, found->wall_distance = distance;
    return true;
}

// Directions that no model is likely to line up with, in opposite pairs. The first leads outwards.
static mmk_vec3 direction_at(int index, mmk_vec3 point) {
    static const mmk_vec3 bases[] = {{{0.5377, 0.6143, 0.5775}},
                                     {{-0.7919, 0.2311, 0.5652}},
                                     {{0.1597, -0.8713, 0.4640}},
                                     {{0.6421, 0.3323, -0.6908}}};
    mmk_vec3 base = bases[index / 2 % 4], direction;
    for (int axis = 0; axis < 3; axis++)
        direction.at[axis] = base.at[(axis + index / 8) % 3] * (point.at[axis] < 0 ? -1 : 1);
    return index % 2 ? mmk_scale(direction, -1) : direction;
}

bool mmk_body_holds(const mmk_task *task, const mmk_body *body, mmk_vec3 point, uint32_t *wall) {
    mmk_vec3 half = mmk_sub(body->mesh->bounds.max, body->origin);
    if (!body->has_inside || fabs(point.x) > half.x || fabs(point.y) > half.y ||
        fabs(point.z) > half.z)
        return false;
    // A stray face misleads the rays that meet it: at most one of each opposite pair. So from
    // right beside it the vote is a tie, which must not let a part pass for clear.
    int needed = body->is_tangled ? VOTES / 2 + 1 : 1, votes[2] = {0};
    for (int i = 0;
         i < MOST_RAYS && MMK_MAX(votes[0], votes[1]) < needed && votes[0] + votes[1] < VOTES;
         i++) {
        crossings found = {body, .wall_distance = INFINITY};
        mmk_probe ray = {point, direction_at(i, point), INFINITY, 0, count_crossing, &found};
        if (!mmk_walk_probe(task, body, &ray))
            continue;
        if (found.count == 0)
            return false;
        bool inside = found.winding != 0 || found.doubled / 2 % 2;
        votes[inside]++;
        *wall = inside ? found.wall : *wall;
    }
    return votes[1] > 0 && votes[1] >= votes[0];
}

static bool is_out_of_reach(const mmk_probe *ball, uint32_t triangle) {
    mmk_corners corners = mmk_body_corners(ball->user, triangle);
    return mmk_triangle_distance_squared(corners.at, ball->start) > ball->radius * ball->radius;
}

bool mmk_body_is_within(const mmk_task *task, const mmk_body *body, mmk_vec3 point, double reach) {
    mmk_probe ball = {point, direction_at(0, point), 0, reach, is_out_of_reach, (void *)body};
    return !mmk_walk_probe(task, body, &ball);
}
