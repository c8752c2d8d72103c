// The meshes at the first contact or the closest approach. That place is often hidden, in a bore or
// between two faces, so the static mesh is see-through and the marker stands in front.
#include "kinds/collide_outputs.h"
#include "kinds/pictures.h"

#include <meshmark/render.h>

enum {
    STATIC_COLOR = 0x8fb3d9,
    MOVING_COLOR = 0xf0b24a,
    CONTACT_COLOR = 0xe0231d,
    CLEAR_COLOR = 0x14994f
};

// A static mesh that is this many times larger is not shown whole.
#define MOST_ZOOM 5

// A small ball near the eye, on its line of sight to the place.
static bool add_marker(mmk_task *task, mmk_scene *scene, mmk_vec3 place, uint32_t color) {
    mmk_staging *staging = mmk_scene_staging(scene);
    mmk_render_options view = {staging->camera, PICTURE_SIZE, PICTURE_SIZE, .samples = 1};
    if (!mmk_frame_scene(task, scene, &view))
        return false;
    staging->camera = view.camera;
    mmk_vec3 centre = mmk_point_between(view.camera.eye, place, 0.2);
    double half_view =
        mmk_length(mmk_sub(centre, view.camera.eye)) * tan(view.camera.fov * M_PI / 360);
    return mmk_scene_add_sphere(scene, centre, half_view / 32, mmk_plastic(mmk_hex_color(color)));
}

static mmk_material see_through(uint32_t color, double share) {
    mmk_material material = mmk_plastic(mmk_hex_color(color));
    material.diffuse *= 1 - share;
    material.transmit = share;
    material.ior = 1;
    return material;
}

static void aim_camera(mmk_staging *staging, mmk_box fixed, mmk_box moving) {
    double near = MOST_ZOOM * mmk_box_longest_side(moving);
    if (mmk_box_longest_side(fixed) <= near || near == 0)
        return;
    mmk_vec3 offset = mmk_vec(0.6 * near, 0.6 * near, 0.6 * near);
    offset.at[staging->up_axis] *= 0.8;
    staging->camera = (mmk_camera){.eye = mmk_add(mmk_box_centre(moving), offset),
                                   .look_at = mmk_box_centre(moving),
                                   .has_eye = true,
                                   .has_look_at = true};
}

bool write_collision_picture(job *work, FILE *file) {
    const collision_job *state = work->state;
    const mmk_collision *collision = state->collision;
    const mmk_proximity *shown = collision->collides ? &collision->first : &collision->closest;
    mmk_vec3 *vertices = mmk_alloc(work->task, state->moving->vertex_count + 1, sizeof *vertices);
    mmk_scene *scene = mmk_scene_create(work->task);
    if (!vertices || !scene)
        return false;
    mmk_mesh placed =
        mmk_place_mesh(state->moving, state->morph_to, state->path, shown->place, vertices);
    mmk_staging *staging = mmk_scene_staging(scene);
    staging->up_axis = picture_up_axis(work, state->fixed);
    aim_camera(staging, state->fixed->bounds, placed.bounds);
    bool has_place = shown->state == MMK_NEAR || !isnan(shown->distance);
    mmk_vec3 place = mmk_point_between(shown->on_static, shown->on_moving, 0.5);
    bool done =
        mmk_scene_add_mesh(scene, state->fixed, NULL, see_through(STATIC_COLOR, 0.6)) &&
        mmk_scene_add_mesh(scene, &placed, NULL,
                           see_through(MOVING_COLOR, shown->state == MMK_CONTAINED ? 0.4 : 0)) &&
        (!has_place ||
         add_marker(work->task, scene, place, collision->collides ? CONTACT_COLOR : CLEAR_COLOR)) &&
        write_and_free_image(work, mmk_scene_picture(work->task, scene, PICTURE_SIZE), file);
    mmk_scene_free(scene);
    mmk_free(vertices);
    return done;
}
