// The motion between poses.
#include "support/blocks.h"

typedef struct stretch {
    mmk_contact_state state;
    double from, to;
} stretch;

// The same in a frame that is turned, and without distances.
static void expect_stretches(mmk_task *task, const mmk_mesh *fixed, const mmk_mesh *moving,
                             const mmk_path *path, const stretch *expected, size_t count) {
    for (int way = 0; way < 3; way++) {
        mmk_pose frame = way == 1 ? turned(pose_at(30, -20, 10), 0.3, -1.1, 0.7) : pose_at(0, 0, 0);
        mmk_collide_options options = mmk_collide_defaults();
        options.measure = way < 2;
        options.budget = 20000000;
        const mmk_collision *found = collide(task, moved_mesh(task, fixed, frame), moving,
                                             moved_path(task, path, frame), &options);
        for (size_t i = 0; i < found->contact_count && found->contact_count != count; i++)
            print_message("%s from %.9g to %.9g\n",
                          mmk_contact_state_name(found->contacts[i].state),
                          found->contacts[i].start.place, found->contacts[i].end);
        assert_int_equal(found->contact_count, count);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(found->contacts[i].state, expected[i].state);
            assert_near(found->contacts[i].start.place, expected[i].from, 1e-3);
            assert_near(found->contacts[i].end, expected[i].to, 1e-3);
        }
        assert_near(found->first.place, expected->from, 1e-3);
    }
}
#define EXPECT(task, fixed, moving, path, ...)                                                     \
    expect_stretches(task, fixed, moving, path, LIST(stretch, __VA_ARGS__))

static void nothing_jumps_through_a_wall(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1)});
    const mmk_path *across = PATH(*state, pose_at(-5, 0, 0), pose_at(5, 0, 0));
    EXPECT(*state, cube, cube, across, {MMK_INTERSECTING, 0.4, 0.6});
    EXPECT(*state, BLOCKS(*state, {CUBE(4)}), cube, across, {MMK_INTERSECTING, 0.25, 0.75});
    const mmk_mesh *sheet = BLOCKS(*state, {BOX(1.234, -2, -2, 2, 2, 2), .missing = 62});
    EXPECT(*state, sheet, BLOCKS(*state, {CUBE(0.001)}), across,
           {MMK_INTERSECTING, 0.6234, 0.6234});
    EXPECT(*state, sheet, BLOCKS(*state, {BOX(0, -1, -1, 1, 1, 1), .missing = 62}), across,
           {MMK_INTERSECTING, 0.6234, 0.6234});
    EXPECT(*state, BLOCKS(*state, {BOX(-5, -2, -2, -4, 2, 2)}, {BOX(4, -2, -2, 5, 2, 2)}), cube,
           across, {MMK_INTERSECTING, 0, 0.15}, {MMK_INTERSECTING, 0.85, 1});
}

static void a_turning_bar_hits_a_post(void **state) {
    const mmk_mesh *bar = BLOCKS(*state, {BOX(0, -0.01, -0.1, 3, 0, 0.1)});
    const mmk_mesh *post = BLOCKS(*state, {BOX(1, 2, -1, 1.01, 2.01, 1)});
    const mmk_path *swing = PATH(*state, pose_at(0, 0, 0), turned(pose_at(0, 0, 0), 0, 0, 2));
    EXPECT(*state, post, bar, swing,
           {MMK_INTERSECTING, atan2(2, 1.01) / 2, (atan2(2.01, 1) + 0.01 / hypot(2.01, 1)) / 2});
}

static void a_seated_start_hides_no_crash(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1)});
    const mmk_mesh *room =
        BLOCKS(*state, {BOX(-6, -6, -1.5, 6, 6, -0.5), 7}, {BOX(4.5, -6, -0.5, 4.6, 6, 4)});
    EXPECT(*state, room, cube, PATH(*state, pose_at(0, 0, 0), pose_at(0, 0, 1), pose_at(8, 0, 1)),
           {MMK_TOUCHING, 0, 0}, {MMK_INTERSECTING, 1.5, 1.6375});
    EXPECT(*state, room, cube, PATH(*state, pose_at(0, 0, 0), pose_at(8, 0, 1)),
           {MMK_TOUCHING, 0, 0}, {MMK_INTERSECTING, 0.5, 0.6375});
    const mmk_path *slide = PATH(*state, pose_at(-4, 0, 0), pose_at(6, 1, 0));
    EXPECT(*state, room, cube, slide, {MMK_TOUCHING, 0, 0.8}, {MMK_INTERSECTING, 0.8, 0.91},
           {MMK_TOUCHING, 0.91, 1});
    mmk_collide_options options = mmk_collide_defaults();
    options.allow_touching = true;
    assert_near(collide(*state, room, cube, slide, &options)->first.place, 0.8, 1e-5);
    assert_false(
        collide(*state, room, cube, PATH(*state, pose_at(-4, 0, 0), pose_at(4, 1, 0)), &options)
            ->collides);
}

static void sliding_and_spinning_in_contact_are_proved(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1), 3});
    const mmk_mesh *table = BLOCKS(*state, {BOX(-6, -6, -1.5, 6, 6, -0.5), 20});
    EXPECT(*state, table, cube, PATH(*state, pose_at(-4, -3, 0), turned(pose_at(4, 2, 0), 0, 0, 3)),
           {MMK_TOUCHING, 0, 1});
    const mmk_mesh *channel = BLOCKS(*state, {BOX(-9, -0.5, -0.5, 9, 0.5, 0.5), 5, .inward = true},
                                     {BOX(-10, -1, -1, 10, 1, 1)});
    EXPECT(*state, channel, cube, PATH(*state, pose_at(-8, 0, 0), pose_at(8, 0, 0)),
           {MMK_TOUCHING, 0, 1});
    // A lid on its hinge, and a plank that rocks on an edge.
    const mmk_mesh *lid = BLOCKS(*state, {BOX(0, -1, 0, 2, 1, 0.1)});
    const mmk_path *rock =
        PATH(*state, pose_at(0, 0, -0.5), turned(pose_at(0, 0, -0.5), 0, -1.5, 0));
    EXPECT(*state, table, lid, rock, {MMK_TOUCHING, 0, 1});
    EXPECT(*state, BLOCKS(*state, {BOX(0, -2, -3, 3, 2, -0.5)}),
           BLOCKS(*state, {BOX(-2, -1, 0, 2, 1, 0.1)}), rock, {MMK_TOUCHING, 0, 1});
}

static void small_steps_and_gaps_are_noticed_while_sliding(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1)});
    const mmk_path *slide = PATH(*state, pose_at(-5, 0, 0), pose_at(5, 0, 0));
    EXPECT(*state,
           BLOCKS(*state, {BOX(-6, -2, -1, 6, 2, -0.5)}, {BOX(2, 0, -0.6, 2.01, 0.01, -0.4999)}),
           cube, slide, {MMK_TOUCHING, 0, 0.65}, {MMK_INTERSECTING, 0.65, 0.751},
           {MMK_TOUCHING, 0.751, 1});
    EXPECT(*state, BLOCKS(*state, {BOX(-6, -2, -1, 1, 2, -0.5)}, {BOX(2.5, -2, -1, 6, 2, -0.5)}),
           cube, slide, {MMK_TOUCHING, 0, 0.65}, {MMK_TOUCHING, 0.7, 1});
    // It touches at both ends, and no two triangles ever cross.
    EXPECT(*state, cube, cube, PATH(*state, pose_at(-1, 0, 0), pose_at(1, 0, 0)),
           {MMK_INTERSECTING, 0, 1});
    // Turning dips a corner into the table.
    EXPECT(*state, BLOCKS(*state, {BOX(-6, -2, -1, 6, 2, -0.5)}), cube,
           PATH(*state, pose_at(0, 0, 0), turned(pose_at(0, 0, 0), 0, M_PI / 2, 0)),
           {MMK_INTERSECTING, 0, 1});
}

static void the_least_clearance_and_the_margin_fall_between_poses(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1)});
    const mmk_mesh *table = BLOCKS(*state, {BOX(-6, -6, -2, 6, 6, -0.71)});
    const mmk_path *roll = PATH(*state, pose_at(-2, 0, 0), turned(pose_at(3, 0, 0), 0, 1.3, 0));
    mmk_collide_options options = mmk_collide_defaults();
    const mmk_collision *found = collide(*state, table, cube, roll, &options);
    assert_false(found->collides);
    assert_near(found->closest.distance, 0.71 - sqrt(0.5), 0.01 * (0.71 - sqrt(0.5)));
    assert_near(found->closest.place, M_PI / 4 / 1.3, 0.01);
    options.margin = 0.01;
    for (int measure = 0; measure < 2; measure++) {
        options.measure = measure;
        found = collide(*state, table, cube, roll, &options);
        assert_true(found->collides && found->colliding_poses == 0 && found->contact_count == 1);
        assert_near(found->first.place, (M_PI / 4 - acos(0.7 / sqrt(0.5))) / 1.3, 1e-3);
    }
    options.margin = 0.21; // exactly the clearance of a level slide
    assert_false(
        collide(*state, table, cube, PATH(*state, pose_at(-2, 0, 0), pose_at(3, 1, 0)), &options)
            ->collides);
}

static void what_the_budget_leaves_is_never_clear(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1)});
    const mmk_mesh *table = BLOCKS(*state, {BOX(-6, -6, -2, 6, 6, -0.7072)});
    mmk_collide_options options = {.continuous = true, .tolerance = -1, .budget = 1};
    const mmk_collision *found =
        collide(*state, table, cube,
                PATH(*state, pose_at(-2, 0, 0), turned(pose_at(3, 0, 0), 0, 1.3, 0)), &options);
    assert_true(found->collides && found->contact_count == 1);
    assert_int_equal(found->contacts->state, MMK_UNPROVED);
}

static void a_pose_may_be_very_far_away(void **state) {
    const mmk_mesh *knot = mmk_mesh_sample(*state, "knot");
    const mmk_path *path = PATH(*state, pose_at(1e60, 0, 0), pose_at(1e9, 0, 0));
    const mmk_collision *found =
        collide(*state, knot, knot, path, &(mmk_collide_options){.measure = true, .tolerance = -1});
    assert_near(found->poses[0].distance / 1e60, 1, 1e-6);
    assert_near(found->poses[1].distance / 1e9, 1, 1e-6);
}

static void dense_sampling_finds_nothing_more(void **state) {
    enum { SAMPLES = 400 };
    const mmk_mesh *fixed[] = {mmk_mesh_sample(*state, "gear"), mmk_mesh_sample(*state, "torus")};
    const mmk_mesh *rod = BLOCKS(*state, {BOX(-0.1, -0.01, -0.02, 0.9, 0.01, 0.02), 2});
    mmk_collide_options discrete = {.measure = true, .tolerance = -1};
    uint64_t seed = 5;
    size_t between = 0, clear = 0;
    for (int trial = 0; trial < 40; trial++) {
        mmk_path *path = mmk_path_create(*state, 2);
        for (size_t i = 0; i < path->count; i++)
            path->poses[i] = random_pose(&seed, 1.6);
        const mmk_collision *found = collide(*state, fixed[trial % 2], rod, path, NULL);
        const mmk_collision *dense =
            collide(*state, fixed[trial % 2], rod, densely(*state, path, SAMPLES), &discrete);
        assert_true(found->closest.distance <= 1.01 * dense->closest.distance);
        for (size_t i = 0; i <= SAMPLES; i++) {
            double place = (double)i / SAMPLES;
            bool listed = dense->poses[i].state == MMK_CLEAR;
            for (const mmk_contact *c = found->contacts; c < found->contacts + found->contact_count;
                 c++)
                listed |= place >= c->start.place - 1e-5 && place <= c->end + 1e-5;
            assert_true(listed);
        }
        between += found->collides && found->colliding_poses == 0;
        clear += !found->collides;
    }
    assert_true(between >= 5 && clear >= 5);
}

static void the_stick_is_closest_between_poses(void **state) {
    const mmk_path *path = load_test_path(*state, "assembly/stick-in-box/solution.path", false);
    const mmk_mesh *box = load_test_data(*state, "assembly/stick-in-box/obstacle.obj");
    const mmk_mesh *stick = load_test_data(*state, "assembly/stick-in-box/part.obj");
    const mmk_collision *found = collide(*state, box, stick, path, NULL);
    assert_false(found->collides);
    // The dip is sharp: Coal, at 100 samples a segment, sees only the 0.00087709 at 45.30. PQP, at
    // 10,000, finds this.
    assert_near(found->closest.distance, 0.000683, 0.000007);
    assert_near(found->closest.place, 45.304, 0.001);
    mmk_path *sampled = PATH(*state, mmk_path_pose(path, 45.3));
    assert_near(collide(*state, box, stick, sampled, NULL)->closest.distance, 0.00087709, 1e-8);
    assert_near(found->poses[39].distance, 0.0141955, 1e-7);
    mmk_task *plain = new_task(1, MMK_ISA_BASELINE);
    assert_int_equal(mmk_collision_digest(collide(plain, box, stick, path, NULL)),
                     mmk_collision_digest(found));
    mmk_task_destroy(plain);
}

static void the_alpha_puzzle_comes_apart(void **state) {
    const mmk_mesh *fixed = load_test_data(*state, "assembly/alpha/obstacle.obj");
    const mmk_mesh *moving = load_test_data(*state, "assembly/alpha/part.obj");
    for (int w_first = 0; w_first < 2; w_first++) {
        mmk_path *path = load_test_path(*state,
                                        w_first ? "assembly/alpha/solution-w-first.path"
                                                : "assembly/alpha/solution.path",
                                        w_first);
        assert_int_equal(collide(*state, fixed, moving, path, NULL)->colliding_poses, 55);
        path->pivot = mmk_vec(16.973146438598633, 1.2278236150741577, 10.204807281494141);
        const mmk_collision *found = collide(*state, fixed, moving, path, NULL);
        assert_false(found->collides);
        assert_near(found->closest.distance, 0.0076024, 0.000076);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        task_test(nothing_jumps_through_a_wall),
        task_test(a_turning_bar_hits_a_post),
        task_test(a_seated_start_hides_no_crash),
        task_test(sliding_and_spinning_in_contact_are_proved),
        task_test(small_steps_and_gaps_are_noticed_while_sliding),
        task_test(the_least_clearance_and_the_margin_fall_between_poses),
        task_test(what_the_budget_leaves_is_never_clear),
        task_test(a_pose_may_be_very_far_away),
        task_test(dense_sampling_finds_nothing_more),
        task_test(the_stick_is_closest_between_poses),
        task_test(the_alpha_puzzle_comes_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
