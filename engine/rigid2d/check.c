// The reference for contacts: every pair, by separating axes in double precision. It shares no
// arithmetic with the narrow phase.
#include "rigid2d/world.h"

#include <stdlib.h>

static const double pairs_to_try = 1e9; // a few seconds' work

typedef struct outline {
    mmk_vec2 corners[MMK_MAX_CORNERS];
    size_t count;
} outline;

// How far the second lies beyond the first, along a unit vector.
static double gap_along(const outline *a, const outline *b, mmk_vec2 axis) {
    double high = -INFINITY, low = INFINITY;
    for (size_t i = 0; i < a->count; i++)
        high = mmk_max(high, a->corners[i].x * axis.x + a->corners[i].y * axis.y);
    for (size_t i = 0; i < b->count; i++)
        low = mmk_min(low, b->corners[i].x * axis.x + b->corners[i].y * axis.y);
    return low - high;
}

static double widest_gap(const outline *a, const outline *b) {
    double widest = -INFINITY;
    for (size_t i = 0; i < a->count; i++) {
        mmk_vec2 from = a->corners[i], to = a->corners[(i + 1) % a->count];
        double length = hypot(to.x - from.x, to.y - from.y);
        mmk_vec2 normal = {(to.y - from.y) / length, (from.x - to.x) / length};
        widest = mmk_max(widest, gap_along(a, b, normal));
    }
    return widest;
}

static int by_bodies(const void *first, const void *second) {
    const mmk_rigid_contact *a = first, *b = second;
    mmk_pair x = mmk_pair_of(a->first, a->second), y = mmk_pair_of(b->first, b->second);
    return (x > y) - (x < y);
}

static void check_pair(mmk_world *world, const mmk_rigid_contacts *contacts, uint32_t first,
                       uint32_t second, mmk_contact_check *found) {
    const mmk_rigid *bodies = world->bodies.items, *one = &bodies[first], *two = &bodies[second];
    outline a, b;
    a.count = mmk_world_outline(world, first, a.corners);
    b.count = mmk_world_outline(world, second, b.corners);
    double gap = mmk_max(widest_gap(&a, &b), widest_gap(&b, &a));
    if (gap > 0)
        return;
    const mmk_rigid_contact *contact = bsearch(&(mmk_rigid_contact){first, second}, contacts->items,
                                               contacts->count, sizeof *contact, by_bodies);
    found->expected++;
    found->missed += !contact;
    if (!contact)
        return;
    // The axis may be a worse one by as much as the bodies move in a step.
    double rounding = 1e-5 * (one->radius + two->radius);
    double leeway = hypot(two->vx - one->vx, two->vy - one->vy) * world->step.seconds +
                    MMK_SLOP * mmk_min(one->thickness, two->thickness);
    double along = gap_along(&a, &b, contact->normal);
    found->wrong += along < gap - leeway - rounding ||
                    mmk_min(contact->gaps[0], contact->gaps[1]) < along - rounding;
}

bool mmk_check_contacts(mmk_world *world, const mmk_rigid_contacts *contacts,
                        mmk_contact_check *found) {
    const mmk_rigid *bodies = mmk_world_bodies(world);
    uint32_t count = (uint32_t)world->bodies.count;
    uint32_t stride = 1 + (uint32_t)((double)count * count / 2 / pairs_to_try);
    *found = (mmk_contact_check){.share = 1.0 / stride};
    mmk_progress_span(world->task, 0, 1);
    for (uint32_t a = 0; a < count && mmk_progress(world->task, (double)a / count); a += stride)
        for (uint32_t b = a + 1; b < count; b++) {
            double dx = bodies[b].x - bodies[a].x, dy = bodies[b].y - bodies[a].y;
            double reach = 1.001 * (bodies[a].radius + bodies[b].radius);
            if (dx * dx + dy * dy <= reach * reach &&
                bodies[a].inverse_mass + bodies[b].inverse_mass > 0)
                check_pair(world, contacts, a, b, found);
        }
    return mmk_ok(world->task);
}
