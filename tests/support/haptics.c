#include "support/haptics.h"

mmk_haptic_options in_millimetres(mmk_haptic_method method, double voxel_size) {
    mmk_haptic_options options = mmk_haptic_defaults();
    options.method = method;
    options.metres = 0.001;
    options.voxel_size = voxel_size;
#ifdef __SANITIZE_ADDRESS__
    options.points = method == MMK_VPS99 ? 3000 : 0; // it looks up every one in every frame
#endif
    return options;
}

felt feel(mmk_task *task, const mmk_mesh *scene, const mmk_mesh *tool, const mmk_path *path,
          mmk_haptic_options options) {
    mmk_haptic *haptic = mmk_haptic_create(task, scene, tool, path->poses[0], &options);
    mmk_replay *replay = haptic ? mmk_haptic_replay(task, haptic, path, 1000) : NULL;
    assert_string_equal(mmk_task_error(task), "");
    require(replay);
    return (felt){haptic,         replay,
                  replay->frames, replay->frames + replay->count - 1,
                  replay->count,  mmk_haptic_describe(haptic).contact_offset};
}

mmk_mesh *plate_mesh(mmk_task *task) {
    return BLOCKS(task, {BOX(-30, -5, -20, 30, 0, 20)});
}

mmk_mesh *sheet_mesh(mmk_task *task) {
    return BLOCKS(task, {BOX(-30, -5, -20, 30, 0, 20), .missing = 0x37});
}

mmk_mesh *cube_tool(mmk_task *task) {
    return BLOCKS(task, {BOX(-10, 0, -10, 10, 20, 10)});
}

mmk_mesh *ball_tool(mmk_task *task) {
    mmk_vec3 profile[33];
    for (int i = 0; i <= 32; i++)
        profile[i] = mmk_vec(10 * sin(M_PI * i / 32), 10 - 10 * cos(M_PI * i / 32), 0);
    return lathed(task, profile, MMK_COUNT(profile));
}

mmk_mesh *lathed(mmk_task *task, const mmk_vec3 *profile, size_t count) {
    enum { COLUMNS = 64 };
    static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    size_t triangles = (count - 1) * 2 * COLUMNS;
    mmk_vec3 *corners = mmk_alloc(task, 3 * triangles, sizeof *corners);
    require(corners);
    for (size_t i = 0; i < 3 * triangles; i++) {
        mmk_vec3 point = profile[i / 6 / COLUMNS + steps[i % 6][1]];
        double angle = 2 * M_PI * (double)((i / 6 + steps[i % 6][0]) % COLUMNS) / COLUMNS;
        corners[i] = mmk_vec(point.x * sin(angle), point.y, point.x * cos(angle));
    }
    return mesh_of_corners(task, corners, triangles);
}

double greatest_force(const felt *run, size_t begin, size_t end) {
    double most = 0;
    for (size_t i = begin; i < end; i++)
        most = fmax(most, mmk_length(run->frames[i].force));
    return most;
}

double force_swing(const felt *run, size_t begin, size_t end) {
    double most = 0;
    for (size_t i = begin; i < end; i++)
        most = fmax(most, mmk_length(mmk_sub(run->frames[i].force, run->frames[begin].force)));
    return most;
}
