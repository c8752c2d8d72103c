// The short cuts to the contacts, against testing every point.
#include "support/haptics.h"

#include "haptic/voxmap.h"

#ifdef __SANITIZE_ADDRESS__
enum { FRAME_STRIDE = 10 };
#else
enum { FRAME_STRIDE = 1 };
#endif

static mmk_mesh *rough_scene(mmk_task *task) {
    return moved_mesh(task,
                      BLOCKS(task, {BOX(-25, -5, -20, 25, 0, 20)}, {BOX(8, -1, -20, 25, 6, 20)},
                             {BOX(-9, -1, -2, -6, 3, 1)}),
                      turned(pose_at(0, 0, 0), 0.05, 0.3, 0));
}

static mmk_path *wander(mmk_task *task, uint64_t seed) {
    mmk_path *path = mmk_path_create(task, 9);
    for (size_t i = 0; i < path->count; i++) {
        mmk_vec3 turn = random_point(&seed, -0.4, 0.4);
        path->poses[i] = turned((mmk_pose){random_point(&seed, -6, 6), mmk_quat_identity()}, turn.x,
                                turn.y, turn.z);
        path->poses[i].position.y += i % 4 ? -2 : 24;
        path->times[i] = 0.12 * (double)i;
    }
    return path;
}

static void assert_same_as_every_point(const felt *run) {
    size_t touching = 0;
    for (size_t i = 0; i < run->count; i += FRAME_STRIDE) {
        mmk_haptic_audit audit;
        mmk_haptic_test_all(run->haptic, &run->frames[i], &audit);
        assert_int_equal(run->frames[i].contacts, audit.contacts);
        touching += audit.contacts > 0;
    }
    assert_true(touching > run->count / FRAME_STRIDE / 10);
}

static double mean_lookups(const felt *run) {
    double sum = 0;
    for (size_t i = 0; i < run->count; i++)
        sum += run->frames[i].lookups;
    return sum / (double)run->count;
}

static void coherence_finds_every_contact(void **state) {
    mmk_haptic_options options = in_millimetres(MMK_SDF, 0.5);
    options.coarsen = false;
    options.points = 20000;
    for (uint64_t seed = 0; seed < 4; seed++) {
        felt run =
            feel(*state, rough_scene(*state), seed % 2 ? cube_tool(*state) : ball_tool(*state),
                 wander(*state, seed), options);
        assert_int_equal(mmk_haptic_describe(run.haptic).points, 20000);
        assert_same_as_every_point(&run);
        assert_true(mean_lookups(&run) < 2000);
    }
    felt seated =
        feel(*state, plate_mesh(*state), cube_tool(*state),
             PATH(*state, pose_at(0, 0, 0), turned(pose_at(9, 4, 0), 0, 0, 0.9)), options);
    assert_same_as_every_point(&seated);
}

static void every_level_of_vps06_finds_every_contact(void **state) {
    double lookups[MMK_VPS_PREFETCH + 1];
    mmk_haptic_options options = in_millimetres(MMK_VPS06, 0.5);
    options.points = 12000;
    for (options.level = MMK_VPS_PLAIN; options.level <= MMK_VPS_PREFETCH; options.level++) {
        felt run = feel(*state, rough_scene(*state), ball_tool(*state), wander(*state, 1), options);
        assert_same_as_every_point(&run);
        lookups[options.level] = mean_lookups(&run);
    }
    assert_near(lookups[MMK_VPS_AWARENESS], 12000, 0);
    for (int level = MMK_VPS_QUEUES; level <= MMK_VPS_DRIFT; level++)
        assert_true(lookups[level] < lookups[level - 1]);
}

static void coarsening_keeps_to_the_budget(void **state) {
    mmk_haptic_options options = in_millimetres(MMK_SDF, 0.5);
    options.points = 200000;
    options.budget = 2000;
    felt run =
        feel(*state, sheet_mesh(*state), cube_tool(*state),
             PATH(*state, pose_at(-5, 3, 0), pose_at(0, -1.5, 0), pose_at(9, -1.5, 0)), options);
    for (size_t i = 0; i < run.count; i++)
        assert_true(run.frames[i].lookups < 2 * options.budget);
    assert_true(run.last->coarse);
    assert_near(run.last->force.y, 2, 0.04);
    mmk_replay_check check;
    assert_true(mmk_check_replay(*state, run.haptic, run.replay, &check));
    assert_near(check.deepest, 0.02, 0.02);

    run.replay->frames[run.replay->peak].coarse = false; // so its count is too low
    assert_true(mmk_check_replay(*state, run.haptic, run.replay, &check));
    assert_int_equal(check.wrong, 1);
}

// Blades and rims, hit fast and aslant, on a budget that is far too small.
static void coarsening_lets_nothing_through(void **state) {
    mmk_mesh *scenes[] = {BLOCKS(*state, {BOX(-20, -20, 0, 20, 0, 1), .missing = 0x2f}),
                          LATHED(*state, mmk_vec(0, -20, 0), mmk_vec(8, -20, 0), mmk_vec(0, 0, 0)),
                          LATHED(*state, mmk_vec(0, -6, 0), mmk_vec(7, 2, 0))};
    mmk_haptic_options options = in_millimetres(MMK_SDF, 0.25);
    options.budget = 500;
    for (uint64_t i = 0; i < 2 * MMK_COUNT(scenes); i++) {
        mmk_mesh *tool = i % 2 ? cube_tool(*state) : ball_tool(*state);
        mmk_path *path = wander(*state, i);
        for (size_t k = 0; k < path->count; k++)
            path->times[k] /= 4;
        felt run = feel(*state, scenes[i / 2], tool, path, options);
        assert_true(greatest_force(&run, 0, run.count) > 1);
        mmk_path *taken = mmk_path_create(*state, run.count);
        for (size_t k = 0; k < run.count; k++)
            taken->poses[k] = run.frames[k].tool;
        assert_false(
            collide(*state, scenes[i / 2], tool, taken, &(mmk_collide_options){0})->collides);
    }
}

static void a_replay_is_the_same_on_any_machine(void **state) {
    FOR_EACH_METHOD(method) {
        uint64_t digests[2];
        for (int i = 0; i < 2; i++) {
            mmk_task *task = new_task(i ? 3 : 1, i ? mmk_best_isa() : MMK_ISA_BASELINE);
            mmk_haptic_options options = in_millimetres(method, 0.5);
            options.budget = 1000;
            options.branching = i ? 16 : 2;
            digests[i] = mmk_replay_digest(
                feel(task, rough_scene(*state), cube_tool(*state), wander(*state, 7), options)
                    .replay);
            mmk_task_destroy(task);
        }
        assert_true(digests[0] == digests[1]);
    }
}

static void late_points_hold_the_pose(void **state) {
    mmk_task *task = *state;
    mmk_haptic_options options = in_millimetres(MMK_VPS06, 0.5);
    options.points = 100000;
    options.point_bytes = 3 << 19; // under half of them
    mmk_haptic *haptic =
        mmk_haptic_create(task, plate_mesh(task), ball_tool(task), pose_at(0, 8, 0), &options);
    FILE *file = tmpfile();
    size_t before = mmk_task_bytes_held(task);
    assert_true(haptic && file && mmk_haptic_page_out(task, haptic, file));
    size_t held = mmk_task_bytes_held(task);
    assert_true(held < before - 2000000);

    mmk_haptic_frame frame = {0};
    for (int i = 0; i < 1000; i++)
        frame = mmk_haptic_step(haptic, pose_at(0, -2, 0));
    assert_true(frame.held && frame.tool.position.y > 1.5);
    // Rolling right over brings every page in, and so must put some out.
    for (int i = 0; i < 3000; i++) {
        mmk_pose hand = turned(pose_at(0, 0, 0), 0, 0, 0.001 * i);
        hand.position = mmk_sub(mmk_vec(0, 10, 0), mmk_rotate(hand.rotation, mmk_vec(0, 10, 0)));
        assert_true(mmk_haptic_fetch(task, haptic));
        frame = mmk_haptic_step(haptic, hand);
    }
    assert_true(!frame.held && frame.contacts > 0);
    assert_int_equal(mmk_task_bytes_held(task), held);
    assert_true(mmk_haptic_page_in(task, haptic));
    mmk_haptic_audit audit;
    mmk_haptic_test_all(haptic, &frame, &audit);
    assert_int_equal(audit.contacts, frame.contacts);
    fclose(file);
}

static void stepping_takes_no_memory_and_survives_a_bad_pose(void **state) {
    FOR_EACH_METHOD(method) {
        mmk_task *task = new_task(1, mmk_best_isa());
        mmk_haptic_options options = in_millimetres(method, 1);
        mmk_mesh *scene = plate_mesh(*state), *tool = cube_tool(*state);
        mmk_haptic *haptic = mmk_haptic_create(task, scene, tool, pose_at(0, 9, 0), &options);
        size_t held = mmk_task_bytes_held(task);
        mmk_haptic_frame frame;
        for (int i = 0; i < 300; i++)
            frame = mmk_haptic_step(haptic, pose_at(i % 7 ? 0 : NAN, -4, 0));
        assert_near(frame.tool.position.y, mmk_haptic_describe(haptic).contact_offset, 1.1);
        assert_int_equal(mmk_task_bytes_held(task), held);
        mmk_haptic_free(haptic);
        assert_int_equal(mmk_task_bytes_held(task), 0);
        mmk_task_destroy(task);
    }
}

// The voxels from a box's, along the axis on which that is furthest.
static int layer_of_box(const int at[3], const int low[3], const int high[3]) {
    int layer = 0;
    for (int axis = 0; axis < 3; axis++)
        layer = MMK_MAX(layer, MMK_MAX(low[axis] - at[axis], at[axis] - high[axis]));
    return MMK_MIN(layer, MMK_FAR_LAYER);
}

static void voxmap_layers_match_a_box(void **state) {
    const int low[3] = {12, 58, 20}, high[3] = {70, 66, 129};
    mmk_solid *solid =
        mmk_solid_create(*state, BLOCKS(*state, {BOX(12.5, 58.5, 20.5, 70.5, 66.5, 129.5)}));
    uint64_t seed = 1;
    for (int i = 0; i < 12; i++) {
        mmk_voxmap map = {.shift = 1 + i % 4, .bits = (int[]){2, 4, 16}[i / 4]};
        assert_true(mmk_voxmap_build(*state, solid,
                                     &(mmk_lattice){{150, 150, 150}, .voxel_size = 1}, &map));
        for (int k = 0; k < 100000; k++) {
            mmk_vec3 place = random_point(&seed, 0, 150);
            int at[3] = {(int)place.x, (int)place.y, (int)place.z}, corner[3];
            int layer = layer_of_box(at, low, high);
            int coded = layer == 1 ? 2 : MMK_MIN(layer, 4);
            assert_int_equal(mmk_voxmap_layer(&map, place, MMK_ON_VERTEX),
                             map.bits == 2 ? coded : layer);
            for (int axis = 0; axis < 3; axis++)
                corner[axis] = 2 * at[axis] < low[axis] + high[axis] ? low[axis] : high[axis];
            if (map.bits == 16)
                assert_int_equal(mmk_voxmap_layer(&map, place, MMK_ON_FACE),
                                 layer_of_box(at, corner, corner));
        }
        mmk_voxmap_free(&map);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        task_test(coherence_finds_every_contact),
        task_test(every_level_of_vps06_finds_every_contact),
        task_test(coarsening_keeps_to_the_budget),
        task_test(coarsening_lets_nothing_through),
        task_test(a_replay_is_the_same_on_any_machine),
        task_test(late_points_hold_the_pose),
        task_test(stepping_takes_no_memory_and_survives_a_bad_pose),
        task_test(voxmap_layers_match_a_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
