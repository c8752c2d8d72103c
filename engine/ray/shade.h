// The colour that camera rays bring back.
#pragma once

#include "ray/camera.h"
#include "ray/tracer.h"

enum { MMK_STUDIO_LIGHTS = 3 };

typedef struct mmk_shader {
    const mmk_tracer *tracer;
    mmk_shade shade;
    mmk_lens lens;
    float (*normals)[3]; // one a vertex, zero where faces meet at a crease; NULL if not needed
    mmk_light studio[MMK_STUDIO_LIGHTS];
} mmk_shader;

bool mmk_shader_start(mmk_task *task, const mmk_tracer *tracer, const mmk_render_options *options,
                      mmk_shader *shader);
// Free them with mmk_free().
void *mmk_vertex_normals(mmk_task *task, const mmk_scene *scene);

// Where a ray met a surface. The normals face the ray.
typedef struct mmk_surface {
    mmk_vec3 point, normal, shading_normal;
    double clearance; // how far off it rounding can have left `point`
    bool from_front;
} mmk_surface;

// `normals` may be NULL.
mmk_surface mmk_surface_at(const mmk_scene *scene, const float (*normals)[3],
                           const mmk_search *hit);

// Adds to `colors` what each of a batch of traced camera rays sees. `seeds` tell rays apart.
void mmk_shade_batch(const mmk_shader *shader, const mmk_batch *batch, const uint64_t *seeds,
                     mmk_vec3 *colors, mmk_ray_work *work);
