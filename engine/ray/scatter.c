// Scenes of random spheres or triangles, for comparing structures.
#include "core/random.h"
#include "ray/scene.h"

enum { CLUSTERS = 4 };

static const double cluster_size = 0.22; // of the whole cube's

static mmk_vec3 point_in_ball(uint64_t *seed) {
    for (;;) {
        mmk_vec3 point;
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] = 2 * mmk_next_random(seed) - 1;
        if (mmk_dot(point, point) <= 1)
            return point;
    }
}

static mmk_vec3 next_centre(const mmk_scatter *options, size_t index, uint64_t *seed) {
    static const mmk_vec3 clusters[CLUSTERS] = {
        {{0.7, 0.6, -0.7}}, {{-0.7, 0.7, 0.6}}, {{0.6, -0.7, 0.7}}, {{-0.7, -0.6, -0.7}}};
    if (options->clustered)
        return mmk_add(clusters[index % CLUSTERS], mmk_scale(point_in_ball(seed), cluster_size));
    mmk_vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = 2 * mmk_next_random(seed) - 1;
    return point;
}

mmk_scene *mmk_scene_scatter(mmk_task *task, const mmk_scatter *options) {
    static const uint32_t palette[] = {0x5b9bd5, 0xf2a541, 0xe5646a, 0x58b895, 0x9b87d4, 0xe8e4da};
    mmk_material materials[MMK_COUNT(palette)];
    for (size_t i = 0; i < MMK_COUNT(palette); i++) {
        materials[i] = mmk_plastic(mmk_hex_color(palette[i]));
        materials[i].reflect = options->triangles ? 0 : 0.12;
    }
    // Shapes fill the same share of the space at any count. A float hides how libraries round.
    double size = (float)(0.55 / cbrt((double)options->count)) * (options->clustered ? 0.35 : 1);
    uint64_t seed = options->seed;
    mmk_scene *scene = mmk_scene_create(task);
    for (size_t i = 0; scene && i < options->count && mmk_ok(task); i++) {
        mmk_vec3 centre = next_centre(options, i, &seed), corners[3];
        mmk_material material = materials[i % MMK_COUNT(palette)];
        if (!options->triangles) {
            mmk_scene_add_sphere(scene, centre, size * (0.5 + mmk_next_random(&seed)), material);
            continue;
        }
        for (int k = 0; k < 3; k++)
            corners[k] = mmk_add(centre, mmk_scale(point_in_ball(&seed), 3 * size));
        mmk_scene_add_triangle(scene, corners, NULL, material);
    }
    return mmk_ok(task) ? scene : NULL;
}
