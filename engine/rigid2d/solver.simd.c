// The solver's passes, over groups of eight contacts.
#include "core/lanes.h"
#include "rigid2d/world.h"

static inline const uint32_t *members_of(const mmk_world *world, size_t group) {
    return (const uint32_t *)world->members.items + 8 * group;
}

MMK_INLINE void prepare_group(const mmk_world *world, size_t index) {
    mmk_contact_group *group = (mmk_contact_group *)world->groups.items + index;
    const uint32_t *members = members_of(world, index), *recalled = world->recalled.items;
    const mmk_pair *pairs = world->now.pairs.items;
    uint32_t blank = (uint32_t)world->bodies.count, old[8];
    for (int lane = 0; lane < 8; lane++) {
        bool is_idle = members[lane] == world->now.pairs.count;
        group->a[lane] = is_idle ? blank : mmk_first_of(pairs[members[lane]]);
        group->b[lane] = is_idle ? blank : mmk_second_of(pairs[members[lane]]);
        old[lane] = recalled[members[lane]];
    }
    mmk_manifolds manifold;
    mmk_memories memory;
    mmk_stances at_a, at_b;
    mmk_motions a, b;
    f32x8_gather_rows(world->now.manifolds.items, members, &manifold);
    f32x8_gather_rows(world->before.memories.items, old, &memory);
    f32x8_gather_rows(world->stances.items, group->a, &at_a);
    f32x8_gather_rows(world->stances.items, group->b, &at_b);
    f32x8_gather_rows(world->motions.items, group->a, &a);
    f32x8_gather_rows(world->motions.items, group->b, &b);
    mmk_place_constraint(&group->constraint, &manifold, &at_a, &at_b);
    mmk_weigh_constraint(&group->constraint, &a, &b);
    group->constraint.sum = mmk_recall(&manifold, &memory);
    if (world->bounces)
        ((mmk_bounce *)world->bounce.items)[index] = mmk_await_bounce(
            &group->constraint, &a, &b, f32x8_max(at_a.restitution, at_b.restitution));
    for (int lane = 0; lane < 8; lane++) {
        group->a[lane] = a.inverse_mass[lane] > 0 ? group->a[lane] : blank;
        group->b[lane] = b.inverse_mass[lane] > 0 ? group->b[lane] : blank;
    }
}

void MMK_KERNEL(mmk_prepare_groups)(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const mmk_group_pass *pass = context;
    for (size_t i = pass->first + begin; i < pass->first + end; i++)
        prepare_group(pass->world, i);
}

typedef enum pass_kind { WARM, SOLVE, BOUNCE } pass_kind;

MMK_INLINE void run_pass(const mmk_group_pass *pass, size_t begin, size_t end, pass_kind kind) {
    const mmk_world *world = pass->world;
    mmk_contact_group *groups = world->groups.items;
    mmk_bounce *bounces = world->bounce.items;
    void *motions = world->motions.items;
    uint32_t blank = (uint32_t)world->bodies.count;
    float rate = 1 / world->step.substep, least_bounce = world->step.least_bounce;
    for (size_t i = pass->first + begin, last = pass->first + end; i < last; i++) {
        mmk_constraint *c = &groups[i].constraint;
        mmk_motions a, b;
        f32x8_gather_rows(motions, groups[i].a, &a);
        f32x8_gather_rows(motions, groups[i].b, &b);
        if (kind == WARM) {
            mmk_apply_push(c, &a, &b, c->sum.push[0], c->sum.push[1]);
            mmk_apply_rub(c, &a, &b, c->sum.rub);
        } else if (kind == SOLVE) {
            mmk_solve_contact(c, &a, &b, rate);
        } else {
            mmk_bounce_contact(c, &bounces[i], &a, &b, least_bounce);
        }
        f32x8_scatter_rows(motions, groups[i].a, blank, &a);
        f32x8_scatter_rows(motions, groups[i].b, blank, &b);
    }
}

void MMK_KERNEL(mmk_warm_groups)(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    run_pass(context, begin, end, WARM);
}

void MMK_KERNEL(mmk_solve_groups)(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    run_pass(context, begin, end, SOLVE);
}

void MMK_KERNEL(mmk_bounce_groups)(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    run_pass(context, begin, end, BOUNCE);
}

void MMK_KERNEL(mmk_remember_groups)(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const mmk_group_pass *pass = context;
    const mmk_world *world = pass->world;
    const mmk_contact_group *groups = world->groups.items;
    for (size_t i = pass->first + begin; i < pass->first + end; i++) {
        mmk_memories memory = mmk_remember(&groups[i].constraint);
        f32x8_scatter_rows(world->now.memories.items, members_of(world, i),
                           (uint32_t)world->now.pairs.count, &memory);
    }
}
