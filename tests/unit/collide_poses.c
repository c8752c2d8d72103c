// The state and the distance at single poses.
#include "support/blocks.h"

#define SHEET_Z (0x3f & ~(1u << 4)) // only the face at the least z
#define SHEET_X (0x3f & ~1u)

// The same whichever mesh moves, and in a frame that is turned and far away.
static void expect_state(mmk_task *task, const mmk_mesh *a, const mmk_mesh *b, mmk_pose pose,
                         double tolerance, mmk_contact_state state) {
    mmk_collide_options options = mmk_collide_defaults();
    options.tolerance = tolerance;
    mmk_pose frame = turned(pose_at(5e5, 4e6, 20), 0.3, -1.1, 0.7);
    const mmk_path *path = PATH(task, pose), *still = PATH(task, pose_at(0, 0, 0));
    const mmk_collision *answers[] = {
        collide(task, a, b, path, &options),
        collide(task, moved_mesh(task, b, pose), a, still, &options),
        collide(task, moved_mesh(task, a, frame), b, moved_path(task, path, frame), &options),
        mmk_collide(task, mmk_collider_create(task, a, b, true), path, &options)};
    for (size_t i = 0; i < MMK_COUNT(answers); i++) {
        if (answers[i]->poses->state != state)
            fail_msg("way %zu at %g %g %g gives %s, not %s", i, pose.position.x, pose.position.y,
                     pose.position.z, mmk_contact_state_name(answers[i]->poses->state),
                     mmk_contact_state_name(state));
        assert_int_equal(answers[i]->collides, state != MMK_CLEAR);
    }
}

static void a_gap_touching_and_crossing_are_told_apart(void **state) {
    const mmk_mesh *big = BLOCKS(*state, {CUBE(4)}), *small = BLOCKS(*state, {CUBE(1)});
    expect_state(*state, big, small, pose_at(2.5001, 0, 0), -1, MMK_CLEAR);
    expect_state(*state, big, small, pose_at(2.5, 0, 0), -1, MMK_TOUCHING);
    expect_state(*state, big, small, pose_at(2.5 - 2e-6, 0, 0), -1, MMK_TOUCHING);
    expect_state(*state, big, small, pose_at(2.4999, 0, 0), -1, MMK_INTERSECTING);
    expect_state(*state, big, small, pose_at(2.4999, 0, 0), 1e-3, MMK_TOUCHING);
    expect_state(*state, big, small, pose_at(2.5001, 0, 0), 1e-3, MMK_CLEAR);
    expect_state(*state, big, small, pose_at(2.5, 0, 0), 0, MMK_TOUCHING);
    expect_state(*state, big, small, pose_at(0, 0, 0), -1, MMK_CONTAINED);
    expect_state(*state, big, small, pose_at(1.5, 0, 0), -1, MMK_INTERSECTING);
    expect_state(*state, big, small, turned(pose_at(2 + sqrt(0.5), 0, 0), 0, 0, M_PI / 4), -1,
                 MMK_TOUCHING);
    mmk_proximity gap =
        collide(*state, big, small, PATH(*state, pose_at(2.5001, 0, 0)), NULL)->poses[0];
    assert_near(gap.distance, 1e-4, 1e-14);
    assert_near(gap.on_static.x, 2, 1e-14);
    assert_near(gap.on_moving.x, 2.0001, 1e-14);
}

// Boxes on a coarse lattice share planes, edges and corners all the time.
static void aligned_boxes_match_their_intervals(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        block blocks[2] = {{.cuts = 1 + trial % 3}, {.cuts = 1 + trial / 3 % 2}};
        double overlap = INFINITY;
        bool inside[2] = {true, true};
        for (int axis = 0; axis < 3; axis++) {
            double low[2], high[2];
            for (int i = 0; i < 2; i++) {
                low[i] = blocks[i].box.min.at[axis] = (double)(random_bits(&seed) % 3);
                high[i] = blocks[i].box.max.at[axis] =
                    low[i] + 1 + (double)(random_bits(&seed) % 3);
            }
            overlap = fmin(overlap, fmin(high[0], high[1]) - fmax(low[0], low[1]));
            for (int i = 0; i < 2; i++)
                inside[i] &= low[i] > low[!i] && high[i] < high[!i];
        }
        expect_state(*state, BLOCKS(*state, blocks[0]), BLOCKS(*state, blocks[1]), pose_at(0, 0, 0),
                     -1,
                     inside[0] || inside[1] ? MMK_CONTAINED
                     : overlap > 0          ? MMK_INTERSECTING
                     : overlap == 0         ? MMK_TOUCHING
                                            : MMK_CLEAR);
    }
}

static void coincident_faces_do_not_hide_an_overlap(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1)}), *fine = BLOCKS(*state, {CUBE(1), 6});
    expect_state(*state, cube, cube, pose_at(0.5, 0, 0), -1, MMK_INTERSECTING);
    expect_state(*state, cube, cube, pose_at(0.99999, 0, 0), -1, MMK_INTERSECTING);
    expect_state(*state, cube, cube, pose_at(0, 0, 0), -1, MMK_INTERSECTING);
    expect_state(*state, cube, fine, turned(pose_at(0, 0, 0), M_PI / 2, 0, 0), -1,
                 MMK_INTERSECTING);
    expect_state(*state, fine, fine, pose_at(0.5, 0.5, 0.5), -1, MMK_INTERSECTING);
    expect_state(*state, cube, fine, pose_at(1, 1, 1), -1, MMK_TOUCHING);
}

static void depth_does_not_depend_on_the_size_of_triangles(void **state) {
    const mmk_mesh *fine = BLOCKS(*state, {CUBE(1), 8});
    expect_state(*state, fine, fine, pose_at(0.85, 0.03, 0.02), 0.2, MMK_TOUCHING);
    expect_state(*state, fine, fine, pose_at(0.75, 0.03, 0.02), 0.2, MMK_INTERSECTING);
}

static void cavities_are_outside(void **state) {
    const mmk_mesh *hollow = BLOCKS(*state, {CUBE(4)}, {CUBE(2), .inward = true});
    const mmk_mesh *small = BLOCKS(*state, {CUBE(0.5)});
    expect_state(*state, hollow, small, pose_at(0, 0, 0), -1, MMK_CLEAR);
    expect_state(*state, hollow, small, pose_at(0.75, 0, 0), -1, MMK_TOUCHING);
    expect_state(*state, hollow, small, pose_at(1.5, 0, 0), -1, MMK_CONTAINED);
    expect_state(*state, hollow, BLOCKS(*state, {CUBE(2), 3}), pose_at(0, 0, 0), -1, MMK_TOUCHING);
    const mmk_mesh *tight = BLOCKS(*state, {CUBE(2.02)}); // 0.01 too large on every side
    expect_state(*state, hollow, tight, pose_at(0, 0, 0), 0.02, MMK_TOUCHING);
    expect_state(*state, hollow, tight, pose_at(0, 0, 0), 0.005, MMK_CONTAINED);
}

static void only_closed_shells_contain(void **state) {
    const mmk_mesh *small = BLOCKS(*state, {CUBE(1)});
    const struct {
        mmk_mesh *mesh;
        mmk_contact_state state;
    } cases[] = {
        {BLOCKS(*state, {CUBE(4), .missing = 1}), MMK_CLEAR},
        {BLOCKS(*state, {CUBE(4), .missing = 1, .doubled = true}), MMK_CLEAR},
        {BLOCKS(*state, {CUBE(4), .inward = true}), MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4), .doubled = true}), MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4), .doubled = true}, {BOX(-1, -1, -1, 5, 5, 5), .doubled = true}),
         MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4), .doubled = true}, {CUBE(3), .doubled = true}), MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4)}, {CUBE(3)}), MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4), .missing = 2}, {CUBE(4), .missing = 61, .inward = true}),
         MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4)}, {CUBE(9), .missing = SHEET_Z}), MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4)}, {BOX(2, -2, -2, 6, 2, 2)}), MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4)}, {BOX(2, -2, -2, 6, 2, 2), .missing = SHEET_Z}), MMK_CONTAINED},
        {BLOCKS(*state, {BOX(2, -2, -2, 6, 2, 2), 3, 3}, {CUBE(4), 3}), MMK_CONTAINED},
        {BLOCKS(*state, {CUBE(4), .missing = 3}, {BOX(2, -2, -2, 6, 2, 2)}), MMK_CLEAR},
        {BLOCKS(*state, {CUBE(4), .missing = 2}, {CUBE(4), .missing = SHEET_X}), MMK_CLEAR},
        {BLOCKS(*state, {CUBE(0.2)}, {BOX(3, 3, 3, 4, 4, 4)}), MMK_INTERSECTING},
    };
    for (size_t i = 0; i < MMK_COUNT(cases); i++)
        expect_state(*state, cases[i].mesh, small, pose_at(0.1, 0, 0), -1, cases[i].state);
}

static void one_two_sided_face_hides_nothing_behind_it(void **state) {
    const mmk_mesh *small = BLOCKS(*state, {CUBE(0.02)});
    for (int face = 0; face < 6; face++) {
        const mmk_mesh *box =
            BLOCKS(*state, {CUBE(4)}, {CUBE(4), .missing = 63 ^ 1u << face, .inward = true});
        mmk_pose pose = pose_at(0.3, 0.2, 0.1);
        pose.position.at[face / 2] = face % 2 ? 1.9 : -1.9;
        expect_state(*state, box, small, pose, -1, MMK_CONTAINED);
        pose.position.at[face / 2] *= 1.1;
        expect_state(*state, box, small, pose, -1, MMK_CLEAR);
    }
}

static void sheets_cross_even_along_their_edges(void **state) {
    const mmk_mesh *ground = BLOCKS(*state, {BOX(-2, -2, 0, 2, 2, 1), 4, SHEET_Z});
    const mmk_mesh *wall = BLOCKS(*state, {BOX(0, -1, -1, 1, 1, 1), 2, SHEET_X});
    const mmk_mesh *open = BLOCKS(*state, {CUBE(1), .missing = 1u << 5});
    expect_state(*state, ground, wall, pose_at(0.3, 0.2, 0.1), -1, MMK_INTERSECTING);
    expect_state(*state, ground, wall, pose_at(0.3, 0.2, 0), -1, MMK_INTERSECTING);
    expect_state(*state, ground, wall, pose_at(0, 0, 0), -1, MMK_INTERSECTING);
    expect_state(*state, ground, wall, pose_at(0, 0, 1), -1, MMK_TOUCHING);
    expect_state(*state, ground, wall, pose_at(2, 0, 0), -1, MMK_TOUCHING);
    expect_state(*state, ground, ground, pose_at(0.5, 0, 0), -1, MMK_TOUCHING);
    expect_state(*state, ground, open, pose_at(0.5, 0.5, 0.5), -1, MMK_TOUCHING);
    expect_state(*state, ground, BLOCKS(*state, {CUBE(2), 2}), pose_at(0, 0, 0), -1,
                 MMK_INTERSECTING);
}

static void spheres_are_as_far_apart_as_their_centres_say(void **state) {
    const mmk_mesh *sphere = mmk_mesh_sample(*state, "sphere");
    mmk_collide_options options = {.measure = true, .tolerance = -1};
    mmk_path *path = mmk_path_create(*state, 200);
    uint64_t seed = 2;
    for (size_t i = 0; i < path->count; i++)
        path->poses[i] = random_pose(&seed, 2.5);
    const mmk_collision *found = collide(*state, sphere, sphere, path, &options);
    for (size_t i = 0; i < path->count; i++) {
        const mmk_proximity *pose = &found->poses[i];
        assert_near(pose->distance, fmax(mmk_length(path->poses[i].position) - 2, 0), 1.3e-3);
        assert_near(mmk_length(mmk_sub(pose->on_static, pose->on_moving)), pose->distance, 1e-12);
        assert_near(mmk_length(pose->on_static), 1, 1e-3);
    }
}

static mmk_mesh *random_soup(mmk_task *task, uint64_t *seed) {
    mmk_vec3 corners[3 * 60];
    for (size_t i = 0; i < MMK_COUNT(corners); i++)
        corners[i] = i % 3 == 0     ? random_point(seed, -1, 1)
                     : i % 30 == 2  ? corners[i - 1]
                     : i % 30 == 14 ? mmk_point_between(corners[i - 2], corners[i - 1], 0.3)
                                    : mmk_add(corners[i - 1], random_point(seed, -0.3, 0.3));
    return mesh_of_corners(task, corners, MMK_COUNT(corners) / 3);
}

static void trees_agree_with_all_pairs_on_any_machine(void **state) {
    uint64_t seed = 3;
    const mmk_mesh *meshes[] = {random_soup(*state, &seed), random_soup(*state, &seed),
                                BLOCKS(*state, {BOX(-1, -0.1, -0.2, 1, 0.1, 0.2), 3})};
    mmk_collide_options options = {.measure = true, .margin = 0.05, .tolerance = -1};
    mmk_path *path = mmk_path_create(*state, 150);
    for (size_t i = 0; i < path->count; i++)
        path->poses[i] = random_pose(&seed, 2);
    for (int i = 1; i < 3; i++) {
        const mmk_collider *all = mmk_collider_create(*state, meshes[0], meshes[i], true);
        const mmk_collision *naive = mmk_collide(*state, all, path, &options);
        const mmk_collision *fast = collide(*state, meshes[0], meshes[i], path, &options);
        mmk_collide_options quick = {.margin = 0.05, .tolerance = -1};
        const mmk_collision *states = collide(*state, meshes[0], meshes[i], path, &quick);
        for (size_t pose = 0; pose < path->count; pose++) {
            assert_int_equal(fast->poses[pose].state, naive->poses[pose].state);
            assert_int_equal(states->poses[pose].state, naive->poses[pose].state);
            assert_near(fast->poses[pose].distance, naive->poses[pose].distance, 1e-14);
        }
        assert_in_range(fast->colliding_poses, 10, 140);
        mmk_task *plain = new_task(1, MMK_ISA_BASELINE);
        assert_int_equal(mmk_collision_digest(collide(plain, meshes[0], meshes[i], path, &options)),
                         mmk_collision_digest(fast));
        mmk_task_destroy(plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        task_test(a_gap_touching_and_crossing_are_told_apart),
        task_test(aligned_boxes_match_their_intervals),
        task_test(coincident_faces_do_not_hide_an_overlap),
        task_test(depth_does_not_depend_on_the_size_of_triangles),
        task_test(cavities_are_outside),
        task_test(only_closed_shells_contain),
        task_test(one_two_sided_face_hides_nothing_behind_it),
        task_test(sheets_cross_even_along_their_edges),
        task_test(spheres_are_as_far_apart_as_their_centres_say),
        task_test(trees_agree_with_all_pairs_on_any_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
