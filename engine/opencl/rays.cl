// A work item a ray, down the binary tree that the host built or through every primitive.
#include "opencl/common.h"

#include <meshmark/vec.h>

// As in the host's headers, which say more than a device can read.
typedef struct mmk_render_options mmk_render_options;

typedef struct mmk_ray {
    mmk_vec3 origin, direction;
} mmk_ray;

typedef struct mmk_hit {
    double t;
    uint primitive, ray;
} mmk_hit;

typedef struct mmk_course {
    double origin[3], inverse[3], thickness;
} mmk_course;

#include "opencl/ray_layout.h"
#include "ray/binary_bvh.h"
#include "ray/primitives.h"

enum { MOST_DEPTH = 70 };

#define SCENE                                                                                      \
    __global const mmk_ray_settings *settings, __global const mmk_vec3 *vertices,                  \
        __global const uint *primitives, __global const mmk_shape *shapes,                         \
        __global const uint *planes, __global const mmk_branch *branches,                          \
        __global const uint *order
#define THE_SCENE settings, vertices, primitives, shapes, planes, branches, order

typedef struct search {
    mmk_ray ray;
    int axis;
    mmk_hit best;
    mmk_ray_tally tally;
    __global mmk_hit *list; // for all hits; 0 while they are only counted
} search;

// Tests one primitive. Returns whether the search is over.
static bool offer(SCENE, search *job, uint primitive) {
    uint3 corner = vload3(primitive, primitives);
    bool is_shape = corner.x == MMK_NOT_A_TRIANGLE;
    mmk_shape shape;
    double t;
    job->tally.tests++;
    if (is_shape) {
        shape = shapes[corner.y];
        t = mmk_meet_shape(&job->ray, &shape, 0);
    } else {
        mmk_vec3 a = vertices[corner.x], b = vertices[corner.y], c = vertices[corner.z];
        t = mmk_meet_triangle(&job->ray, job->axis, &a, &b, &c);
    }
    for (; settings->lists_all && t < INFINITY; job->tally.hits++) {
        if (job->list)
            job->list[job->tally.hits] = (mmk_hit){t, primitive, job->best.ray};
        t = is_shape ? mmk_meet_shape(&job->ray, &shape, t) : INFINITY;
    }
    if (t < job->best.t || (t == job->best.t && t < INFINITY && primitive < job->best.primitive)) {
        job->best.t = t;
        job->best.primitive = primitive;
    }
    return settings->stops_early && job->best.t < INFINITY;
}

static mmk_course course_of(SCENE, const search *job) {
    mmk_course course = {.thickness = 0x1p-36 * settings->radius};
    double least = 0x1p-60 * fabs(job->ray.direction.at[job->axis]);
    for (int axis = 0; axis < 3; axis++) {
        double along = job->ray.direction.at[axis];
        course.origin[axis] = job->ray.origin.at[axis] - settings->centre.at[axis];
        course.inverse[axis] = 1 / copysign(mmk_max(fabs(along), least), along);
        course.thickness += 0x1p-36 * fabs(course.origin[axis]);
    }
    return course;
}

// The nearer child goes on the stack last.
static void walk_tree(SCENE, search *job) {
    mmk_course course = course_of(THE_SCENE, job);
    uint stack[MOST_DEPTH + 1];
    double enters[MOST_DEPTH + 1];
    int top = 0;
    for (uint first = 0, count = 0;;) {
        for (uint i = 0; i < count; i++)
            if (offer(THE_SCENE, job, order[first + i]))
                return;
        if (count == 0) {
            job->tally.nodes++;
            double enter[2] = {mmk_enter_branch(&branches[2 * first], &course, job->best.t),
                               mmk_enter_branch(&branches[2 * first + 1], &course, job->best.t)};
            for (int i = 0, side = enter[0] <= enter[1]; i < 2; i++, side = !side) {
                stack[top] = 2 * first + side;
                enters[top] = enter[side];
                top += enter[side] < INFINITY;
            }
        }
        do {
            if (top-- == 0)
                return;
        } while (enters[top] > job->best.t);
        first = branches[stack[top]].first;
        count = branches[stack[top]].count;
    }
}

static search trace(SCENE, mmk_ray ray, uint number, __global mmk_hit *list) {
    search job = {ray, mmk_ray_axis(ray.direction), {INFINITY, UINT32_MAX, number}, {0}, list};
    uint loose = settings->has_tree ? settings->plane_count : settings->primitive_count;
    for (uint i = 0; i < loose; i++)
        if (offer(THE_SCENE, &job, settings->has_tree ? planes[i] : i))
            return job;
    if (settings->has_tree)
        walk_tree(THE_SCENE, &job);
    return job;
}

// For all hits it runs twice: to count them, and, given their `places`, to list them.
__kernel void cast(MMK_ITEMS, SCENE, __global const mmk_ray *rays, __global const uint *places,
                   __global mmk_hit *hits, __global mmk_ray_tally *tallies) {
    MMK_TAKE_ITEM(i);
    search job = trace(THE_SCENE, rays[i], settings->first + i, places ? hits + places[i] : 0);
    tallies[i] = job.tally;
    if (settings->stops_early && job.best.t < INFINITY)
        job.best.t = job.best.primitive = 0;
    if (!settings->lists_all)
        hits[i] = job.best;
}

__kernel void draw_depths(MMK_ITEMS, SCENE, __global float *depths,
                          __global mmk_ray_tally *tallies) {
    MMK_TAKE_ITEM(i);
    mmk_lens lens = settings->lens;
    uint pixel = settings->first + i;
    mmk_ray ray = mmk_lens_ray(&lens, pixel % lens.width + 0.5, pixel / lens.width + 0.5);
    search job = trace(THE_SCENE, ray, pixel, 0);
    job.tally.hits = job.best.t < INFINITY;
    tallies[i] = job.tally;
    depths[i] = (float)(job.best.t * mmk_length(ray.direction));
}
