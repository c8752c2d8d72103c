// The pointshell: points on the tool's surface, in voxels from the grip, under a tree of spheres.
#pragma once

#include "core/task.h"

#include <meshmark/haptic.h>
#include <meshmark/solid.h>

// What a point lies on, to within a voxel or so.
typedef enum mmk_feature { MMK_ON_VERTEX, MMK_ON_EDGE, MMK_ON_FACE, MMK_FEATURES } mmk_feature;

enum { MMK_NORMAL_STEPS = 127, MMK_RETREAT_STEPS = 16 }; // to a unit

typedef struct mmk_shell_point {
    float at[3];
    int8_t normal[3]; // inward
    uint8_t feature;
    int8_t retreat[3]; // the way into the tool, for a seated start
    uint8_t sharpness; // 2 on a corner and 1 on a sharp edge
} mmk_shell_point;

// Its centre is one of its own points, the sharpest, so that a coarse level keeps the corners.
typedef struct mmk_sphere {
    float radius;
    uint32_t first_child, child_count; // places in `points`
    uint32_t begin, end;               // all the points under it
    float middle[3];
    float low[3], high[3]; // the box of its points, from its centre
    float bulge;           // how far they rise above the centre's tangent plane
} mmk_sphere;

typedef struct mmk_shell {
    mmk_shell_point *points; // `count` of them; then the centre of each sphere, the root's first
    mmk_sphere *spheres;
    uint32_t count, sphere_count;
    mmk_vec3 grip;
    double voxel_size;
    double radius;  // no point is further from the grip
    double retreat; // nor retreats further
} mmk_shell;

// Fills in a shell that has its count, grip and voxel size.
bool mmk_sample_shell(mmk_task *task, const mmk_solid *tool, mmk_shell *shell);
// Puts the points in the tree's order. `spacing` is about the distance between neighbours.
bool mmk_grow_spheres(mmk_task *task, mmk_shell *shell, double spacing);
bool mmk_fit_spheres(mmk_task *task, mmk_shell *shell);

static inline mmk_vec3 mmk_vec_of_bytes(const int8_t bytes[3], double factor) {
    return mmk_scale(mmk_vec(bytes[0], bytes[1], bytes[2]), factor);
}

static inline mmk_vec3 mmk_shell_place(const mmk_shell_point *point, double inset) {
    mmk_vec3 at = mmk_vec(point->at[0], point->at[1], point->at[2]);
    return inset > 0 ? mmk_add(at, mmk_vec_of_bytes(point->retreat, inset / MMK_RETREAT_STEPS))
                     : at;
}
