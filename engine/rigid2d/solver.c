// From the contacts to the next state. Contacts are coloured so that those of one colour share no
// moving body: they can be solved eight at once and on any number of threads, to the same bits.
#include "rigid2d/world.h"

// A pass is so light that moving the bodies between caches outweighs it, until they fit in none.
enum { GROUPS_A_RANGE = 2048, BODIES_A_RANGE = 16384, PREPARED_AT_ONCE = 128 };

// Lists in `live` the pairs that are contacts. The others forget their impulses.
static bool list_contacts(mmk_world *world) {
    size_t total = world->now.pairs.count, count = 0;
    if (!mmk_resize(world->task, &world->live, total, sizeof(uint32_t)))
        return false;
    const mmk_manifold *manifolds = world->now.manifolds.items;
    uint32_t *live = world->live.items;
    memset(world->now.memories.items, 0, total * sizeof(mmk_memory));
    for (size_t first = 0; first < total; first += 64) {
        uint64_t touching = 0;
        for (size_t i = 0; i < MMK_MIN(total - first, 64); i++)
            touching |= (uint64_t)(manifolds[first + i].excess <= 0) << i;
        for (; touching; touching &= touching - 1)
            live[count++] = (uint32_t)first + (uint32_t)__builtin_ctzll(touching);
    }
    world->live.count = count;
    return true;
}

static uint32_t island_of(uint32_t *islands, uint32_t body) {
    while (islands[body] != body)
        body = islands[body] = islands[islands[body]];
    return body;
}

// Moving bodies in contact are an island, which sleeps while all of them are calm.
static bool find_sleepers(mmk_world *world) {
    uint32_t count = (uint32_t)world->bodies.count;
    if (!mmk_resize(world->task, &world->islands, count, sizeof(uint32_t)))
        return false;
    mmk_rigid *bodies = world->bodies.items;
    const mmk_pair *pairs = world->now.pairs.items;
    uint32_t *islands = world->islands.items, *live = world->live.items;
    for (uint32_t i = 0; i < count; i++) {
        islands[i] = i;
        bodies[i].asleep = bodies[i].inverse_mass > 0;
    }
    for (size_t i = 0; i < world->live.count; i++) {
        uint32_t a = mmk_first_of(pairs[live[i]]), b = mmk_second_of(pairs[live[i]]);
        if (bodies[a].inverse_mass > 0 && bodies[b].inverse_mass > 0) {
            a = island_of(islands, a), b = island_of(islands, b);
            islands[MMK_MAX(a, b)] = MMK_MIN(a, b);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        bodies[island_of(islands, i)].asleep &= bodies[i].calm >= MMK_SECONDS_TO_SLEEP;
    world->all_asleep = true;
    for (uint32_t i = 0; i < count; i++) {
        bodies[i].asleep = bodies[island_of(islands, i)].asleep;
        world->all_asleep &= bodies[i].asleep || bodies[i].inverse_mass == 0;
    }
    return true;
}

// Sleeping contacts leave `live`, and keep their impulses for when they wake.
static void drop_sleeping_contacts(mmk_world *world) {
    const mmk_rigid *bodies = world->bodies.items;
    const mmk_pair *pairs = world->now.pairs.items;
    const mmk_memory *old = world->before.memories.items;
    const uint32_t *recalled = world->recalled.items;
    uint32_t *live = world->live.items;
    size_t count = 0;
    for (size_t i = 0; i < world->live.count; i++) {
        mmk_pair pair = pairs[live[i]];
        if (bodies[mmk_first_of(pair)].asleep || bodies[mmk_second_of(pair)].asleep)
            ((mmk_memory *)world->now.memories.items)[live[i]] = old[recalled[live[i]]];
        else
            live[count++] = live[i];
    }
    world->live.count = count;
}

// Gives each contact the first colour that neither body has, and counts the colours.
static void color_contacts(mmk_world *world, size_t counts[MMK_COLORS]) {
    const mmk_motion *motions = world->motions.items;
    const mmk_pair *pairs = world->now.pairs.items;
    const uint32_t *live = world->live.items;
    uint64_t *used = memset(world->used_colors.items, 0, world->bodies.count * sizeof *used);
    uint32_t *colors = world->colors.items;
    for (size_t i = 0, count = world->live.count; i < count; i++) {
        uint32_t a = mmk_first_of(pairs[live[i]]), b = mmk_second_of(pairs[live[i]]);
        int color = __builtin_ctzll(~(used[a] | used[b]) | (uint64_t)1 << (MMK_COLORS - 1));
        used[a] |= (uint64_t)(motions[a].inverse_mass > 0) << color;
        used[b] |= (uint64_t)(motions[b].inverse_mass > 0) << color;
        colors[i] = (uint32_t)color;
    }
    for (size_t i = 0; i < world->live.count; i++)
        counts[colors[i]]++;
}

// Fills `members` with the pairs of each group.
static bool form_groups(mmk_world *world) {
    mmk_task *task = world->task;
    if (!mmk_resize(task, &world->used_colors, world->bodies.count, sizeof(uint64_t)) ||
        !mmk_resize(task, &world->colors, world->live.count, sizeof(uint32_t)))
        return false;
    size_t counts[MMK_COLORS] = {0}, next[MMK_COLORS], groups = 0;
    color_contacts(world, counts);
    for (int color = 0; color < MMK_COLORS; color++) {
        next[color] = 8 * groups;
        groups += color == MMK_COLORS - 1 ? counts[color] : mmk_ceil_div(counts[color], 8);
        world->color_ends[color] = groups;
    }
    if (!mmk_resize(task, &world->members, 8 * groups, sizeof(uint32_t)) ||
        !mmk_resize(task, &world->groups, groups, sizeof(mmk_contact_group)) ||
        !mmk_resize(task, &world->bounce, world->bounces ? groups : 0, sizeof(mmk_bounce)))
        return false;
    const uint32_t *live = world->live.items, *colors = world->colors.items;
    uint32_t *members = world->members.items;
    for (size_t i = 0; i < 8 * groups; i++)
        members[i] = (uint32_t)world->now.pairs.count;
    for (size_t i = 0; i < world->live.count; i++) {
        members[next[colors[i]]] = live[i];
        next[colors[i]] += colors[i] == MMK_COLORS - 1 ? 8 : 1;
    }
    return true;
}

// Loops here are so short that one is worth sharing only from two whole ranges on.
static void share(mmk_task *task, size_t count, size_t grain, mmk_range_fn *body, void *context) {
    if (count >= 2 * grain)
        mmk_parallel_for(task, count, grain, body, context);
    else
        body(context, 0, count, 0);
}

static void for_all_groups(mmk_world *world, mmk_range_fn *body) {
    share(world->task, world->groups.count, PREPARED_AT_ONCE, body, &(mmk_group_pass){world});
}

static void for_each_color(mmk_world *world, mmk_range_fn *body, bool backwards) {
    for (int i = 0; i < MMK_COLORS && mmk_ok(world->task); i++) {
        int color = backwards ? MMK_COLORS - 1 - i : i;
        mmk_group_pass pass = {world, color ? world->color_ends[color - 1] : 0};
        size_t count = world->color_ends[color] - pass.first;
        if (count > 0)
            share(world->task, count, color == MMK_COLORS - 1 ? count : GROUPS_A_RANGE, body,
                  &pass);
    }
}

// A fixed order of colours feeds a slow sway in a tightly packed wall, so the order turns round
// halfway through the step. Turning more often than every fourth substep would resonate.
static bool runs_backwards(int left, int substeps) {
    return substeps >= 8 && left < substeps / 2;
}

static void apply_forces(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const mmk_world *world = context;
    const mmk_rigid *bodies = world->bodies.items;
    mmk_motion *motions = world->motions.items;
    for (size_t i = begin; i < end; i++) {
        memcpy((f32x4 *)world->starts.items + i, &motions[i], sizeof(f32x4));
        mmk_vec3 pull = mmk_acceleration(&bodies[i], &world->step);
        motions[i].vx += (float)pull.x * world->step.substep;
        motions[i].vy += (float)pull.y * world->step.substep;
    }
}

// Carrying the impulses into the next substep would change a body's velocity just as this substep
// did, so that change is repeated, and no contact need be visited. `starts` holds the velocity at
// the substep's start; and, between drifting and repeating, the change.
MMK_INLINE void advance(const mmk_world *world, size_t begin, size_t end, bool drift, bool repeat) {
    f32x4(*motions)[2] = world->motions.items, *starts = world->starts.items;
    const f32x4 seconds = (f32x4){1, 1, 1, 0} * world->step.substep;
    for (size_t i = begin; i < end; i++) {
        f32x4 velocity = motions[i][0], change = drift ? velocity - starts[i] : starts[i];
        if (drift)
            motions[i][1] += velocity * seconds;
        if (repeat)
            motions[i][0] = velocity + change;
        starts[i] = repeat ? velocity : change;
    }
}

static void drift_bodies(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    advance(context, begin, end, true, false);
}

static void repeat_changes(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    advance(context, begin, end, false, true);
}

static void drift_and_repeat(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    advance(context, begin, end, true, true);
}

static void finish_bodies(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const mmk_world *world = context;
    const mmk_motion *motions = world->motions.items;
    const uint64_t *used_colors = world->used_colors.items;
    for (size_t i = begin; i < end; i++)
        mmk_finish_step((mmk_rigid *)world->bodies.items + i, &world->step, motions[i],
                        used_colors[i] != 0);
}

static void for_all_bodies(mmk_world *world, mmk_range_fn *body) {
    share(world->task, world->bodies.count, BODIES_A_RANGE, body, world);
}

static void run_substeps(mmk_world *world) {
    mmk_task *task = world->task;
    for_all_groups(world, MMK_DISPATCH(task, mmk_prepare_groups));
    for_all_bodies(world, apply_forces);
    for_each_color(world, MMK_DISPATCH(task, mmk_warm_groups), false);
    for (int left = world->substeps - 1; left >= 0 && mmk_ok(task); left--) {
        for_each_color(world, MMK_DISPATCH(task, mmk_solve_groups),
                       runs_backwards(left, world->substeps));
        for_all_bodies(world, left && !world->bounces ? drift_and_repeat : drift_bodies);
        if (world->bounces)
            for_each_color(world, MMK_DISPATCH(task, mmk_bounce_groups), false);
        if (world->bounces && left)
            for_all_bodies(world, repeat_changes);
    }
    if (mmk_ok(task))
        for_all_groups(world, MMK_DISPATCH(task, mmk_remember_groups));
}

bool mmk_solve_step(mmk_world *world) {
    if (!list_contacts(world) || (world->options.sleep && !find_sleepers(world)))
        return false;
    if (world->options.sleep)
        drop_sleeping_contacts(world);
    if (!form_groups(world) ||
        !mmk_resize(world->task, &world->starts, world->bodies.count, sizeof(f32x4)))
        return false;
    if (world->groups.count > 0)
        run_substeps(world);
    for_all_bodies(world, finish_bodies);
    return mmk_ok(world->task);
}
