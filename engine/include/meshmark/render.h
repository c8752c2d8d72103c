// Pictures of scenes.
#pragma once

#include <meshmark/image.h>
#include <meshmark/ray.h>

#define MMK_MAX_IMAGE_SIDE 16384

// The scene's own camera and lights, or else a framed view in a studio. Free it with mmk_free().
mmk_image *mmk_scene_picture(mmk_task *task, const mmk_scene *scene, int side);

typedef enum mmk_shade {
    MMK_SHADE_WHITTED,
    MMK_SHADE_AO,
    MMK_SHADE_NORMAL,
    MMK_SHADE_DEPTH, // this and the cost take one ray a pixel, whatever `samples` says
    MMK_SHADE_COST,
} mmk_shade;

typedef struct mmk_render_options {
    mmk_camera camera; // complete
    int width, height; // pixels
    int samples;       // rays a pixel; a single one goes through its centre
    mmk_shade shade;
} mmk_render_options;

// Completes the camera. Fails if it has no direction to look in, or none for up.
bool mmk_frame_scene(mmk_task *task, const mmk_scene *scene, mmk_render_options *options);

// As mmk_tracer_build(), but auto may choose "tiles", a structure that serves these options alone.
mmk_tracer *mmk_tracer_for_render(mmk_task *task, const mmk_scene *scene,
                                  const mmk_tracer_options *settings,
                                  const mmk_render_options *options);

typedef struct mmk_rendering {
    mmk_render_options options;
    mmk_image *image; // NULL for depth and cost, which have
    float *values;    // a distance from the eye (infinity for a miss), or nodes + tests, a pixel
    mmk_ray_work work;
    uint64_t primary_hits;
} mmk_rendering;

mmk_rendering *mmk_render(mmk_task *task, const mmk_tracer *tracer,
                          const mmk_render_options *options);
void mmk_rendering_free(mmk_rendering *rendering);
uint64_t mmk_rendering_digest(const mmk_rendering *rendering);

// Shrunk, if need be, so that no side passes `longest_side`.
bool mmk_rendering_write_png(mmk_task *task, const mmk_rendering *rendering, int longest_side,
                             FILE *file);
// `values` as float32, of shape (height, width).
bool mmk_rendering_write_npy(mmk_task *task, const mmk_rendering *rendering, FILE *file);

// Renders some pixels again by the naive method; of a cost map, compares their rays' hits.
bool mmk_check_rendering(mmk_task *task, const mmk_tracer *tracer, const mmk_rendering *rendering,
                         mmk_ray_check *found);
