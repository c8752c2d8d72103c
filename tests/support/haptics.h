// Scenes and replays for the haptic tests. Lengths are in millimetres, and poses are a second
// apart.
#pragma once

#include "support/blocks.h"

#include <meshmark/haptic.h>

#define FOR_EACH_METHOD(method)                                                                    \
    for (mmk_haptic_method method = MMK_SDF; (method) <= MMK_VPS99; (method)++)

typedef struct felt {
    mmk_haptic *haptic;
    mmk_replay *replay;
    const mmk_haptic_frame *frames, *last;
    size_t count;
    double offset; // where contact begins
} felt;

mmk_haptic_options in_millimetres(mmk_haptic_method method, double voxel_size);
felt feel(mmk_task *task, const mmk_mesh *scene, const mmk_mesh *tool, const mmk_path *path,
          mmk_haptic_options options);

// The top of each is at y = 0.
mmk_mesh *plate_mesh(mmk_task *task);
mmk_mesh *sheet_mesh(mmk_task *task);
// These stand on y = 0, and are 20 wide.
mmk_mesh *cube_tool(mmk_task *task);
mmk_mesh *ball_tool(mmk_task *task);
// A profile of (radius, y), turned about the y axis.
mmk_mesh *lathed(mmk_task *task, const mmk_vec3 *profile, size_t count);
#define LATHED(task, ...) lathed(task, LIST(mmk_vec3, __VA_ARGS__))

double greatest_force(const felt *run, size_t begin, size_t end);
// How far the force, as a vector, strays from its first value.
double force_swing(const felt *run, size_t begin, size_t end);
