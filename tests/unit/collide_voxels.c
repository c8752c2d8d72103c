// The voxel method, against the exact one and closed forms.
#include "support/blocks.h"

static mmk_collision *by_voxels(mmk_task *task, const mmk_mesh *fixed, const mmk_mesh *moving,
                                const mmk_path *path, mmk_voxel_collide_options options) {
    mmk_collision *collision = mmk_collide_voxels(task, fixed, moving, path, &options);
    require(collision);
    return collision;
}

#define VOXELS(...) ((mmk_voxel_collide_options){__VA_ARGS__})

static void closed_meshes_are_filled_and_open_ones_are_not(void **state) {
    const mmk_mesh *big = BLOCKS(*state, {CUBE(4)}), *small = BLOCKS(*state, {CUBE(1)});
    const mmk_path *inside = PATH(*state, pose_at(0.01, 0.01, 0.01));
    const mmk_collision *found = by_voxels(*state, big, small, inside, VOXELS(0.05));
    assert_int_equal(mmk_grid_count(found->overlap), 21 * 21 * 21);
    assert_int_equal(found->overlaps->voxels, 21 * 21 * 21);
    assert_true(by_voxels(*state, small, big, inside, VOXELS(0.05))->collides);
    const mmk_mesh *open = BLOCKS(*state, {CUBE(4), .missing = 1});
    assert_false(by_voxels(*state, open, small, inside, VOXELS(0.05))->collides);
    found = by_voxels(*state, small, open, inside, VOXELS(0.05));
    assert_true(!found->collides && !found->open[0] && found->open[1]);
    const mmk_mesh *finned = BLOCKS(*state, {CUBE(4)}, {BOX(2, -2, -2, 6, 2, 2), .missing = 47});
    assert_true(by_voxels(*state, finned, small, inside, VOXELS(0.05))->collides);
}

static void no_collision_is_missed_and_few_are_made_up(void **state) {
    const mmk_mesh *gear = mmk_mesh_sample(*state, "gear");
    const mmk_mesh *needle = BLOCKS(*state, {BOX(0, 0, 0, 0.8, 0.002, 0.002)});
    uint64_t seed = 7;
    int between = 0, clear = 0;
    for (int trial = 0; trial < 30; trial++) {
        mmk_path *path = mmk_path_create(*state, 2);
        for (size_t i = 0; i < path->count; i++)
            path->poses[i] = random_pose(&seed, 1.3);
        const mmk_collision *exact = collide(*state, gear, needle, path, NULL);
        const mmk_collision *found =
            by_voxels(*state, gear, needle, path, VOXELS(0.03, .continuous = true));
        if (exact->collides)
            assert_true(found->collides && found->first.place <= exact->first.place);
        if (exact->closest.distance > 3 * sqrt(3) * 0.03)
            assert_false(found->collides);
        between += exact->collides && !exact->colliding_poses;
        clear += !found->collides;
    }
    assert_true(between >= 3 && clear >= 3);
}

static void a_margin_grows_the_static_mesh(void **state) {
    const mmk_mesh *cube = BLOCKS(*state, {CUBE(1)});
    const mmk_path *path =
        PATH(*state, pose_at(0, 0, 1.09), pose_at(-1.09, 0, 0), pose_at(0, 1.2, 0));
    const mmk_collision *found = by_voxels(*state, cube, cube, path, VOXELS(0.018, .margin = 0.1));
    assert_int_equal(found->poses[0].state, MMK_NEAR);
    assert_int_equal(found->poses[1].state, MMK_NEAR);
    assert_int_equal(found->poses[2].state, MMK_CLEAR);
}

static void a_growing_cube_reaches_a_wall(void **state) {
    const mmk_mesh *wall = BLOCKS(*state, {BOX(1, -1, -1, 1.1, 1, 1)});
    const mmk_mesh *small = BLOCKS(*state, {CUBE(1)}), *large = BLOCKS(*state, {CUBE(3)});
    const mmk_vec3 *grown = mmk_match_vertices(*state, small, large, "large");
    const mmk_collision *found = by_voxels(*state, wall, small, mmk_path_create(*state, 2),
                                           VOXELS(0.02, .continuous = true, .morph_to = grown));
    assert_int_equal(found->colliding_poses, 1);
    assert_true(found->first.place <= 0.5 && found->first.place > 0.5 - 3 * 0.02);
    assert_null(mmk_match_vertices(*state, small, BLOCKS(*state, {CUBE(1), 2}), "finer"));
}

static void rasterization_misses_a_needle(void **state) {
    const mmk_mesh *plate = BLOCKS(*state, {BOX(-1, -1, 0, 1, 1, 0.01)});
    const mmk_mesh *needle = BLOCKS(*state, {BOX(0, 0, -0.5, 0.001, 0.001, 0.5)});
    const mmk_path *path = PATH(*state, pose_at(0.01, 0.01, 0), pose_at(0.01, 0.01, 3));
    assert_int_equal(by_voxels(*state, plate, needle, path, VOXELS(0.1))->colliding_poses, 1);
    const mmk_collision *found =
        by_voxels(*state, plate, needle, path, VOXELS(0.1, .raster = true));
    assert_true(!found->collides && found->overlaps[0].missed && !found->overlaps[1].missed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        task_test(closed_meshes_are_filled_and_open_ones_are_not),
        task_test(no_collision_is_missed_and_few_are_made_up),
        task_test(a_margin_grows_the_static_mesh),
        task_test(a_growing_cube_reaches_a_wall),
        task_test(rasterization_misses_a_needle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
