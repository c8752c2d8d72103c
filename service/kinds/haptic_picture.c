// The tool at its peak force. Contacts lie between the meshes, so both are see-through.
#include "kinds/haptic_outputs.h"
#include "kinds/pictures.h"

#include <meshmark/render.h>

enum { SCENE_COLOR = 0x8fb3d9, TOOL_COLOR = 0xf0b24a, CONTACT_COLOR = 0xe0231d };

static mmk_material glassy(uint32_t color) {
    mmk_material material = mmk_plastic(mmk_hex_color(color));
    material.diffuse *= 0.45;
    material.transmit = 0.55;
    material.ior = 1;
    return material;
}

// Each contact is a small ball near the eye, on the line of sight to it, where nothing hides it.
static bool add_contacts(job *work, mmk_scene *scene, const mmk_haptic_frame *frame) {
    mmk_render_options view = {mmk_scene_staging(scene)->camera, PICTURE_SIZE, PICTURE_SIZE, 1};
    if (!mmk_frame_scene(work->task, scene, &view))
        return false;
    mmk_scene_staging(scene)->camera = view.camera;
    mmk_haptic_audit audit;
    mmk_haptic_test_all(((const haptic_job *)work->state)->haptic, frame, &audit);
    double size = tan(view.camera.fov * M_PI / 360) / (audit.place_count > 20 ? 140 : 70);
    bool done = true;
    for (size_t i = 0; i < audit.place_count && done; i++) {
        mmk_vec3 centre = mmk_point_between(view.camera.eye, audit.places[i], 0.2);
        done =
            mmk_scene_add_sphere(scene, centre, size * mmk_length(mmk_sub(centre, view.camera.eye)),
                                 mmk_plastic(mmk_hex_color(CONTACT_COLOR)));
    }
    return done;
}

bool write_haptic_picture(job *work, FILE *file) {
    const haptic_job *state = work->state;
    const mmk_haptic_frame *frame = &state->replay->frames[state->replay->peak];
    mmk_scene *scene = mmk_scene_create(work->task);
    if (!scene)
        return false;
    mmk_transform placing = mmk_transform_of(frame->tool, state->path->pivot);
    mmk_staging *staging = mmk_scene_staging(scene);
    staging->up_axis = picture_up_axis(work, state->scene);
    mmk_box box = state->tool->bounds;
    mmk_vec3 centre = mmk_transform_point(&placing, mmk_box_centre(box));
    mmk_vec3 back = mmk_vec(1.2, 1.2, 1.8);
    back.at[staging->up_axis] = 1;
    staging->camera =
        (mmk_camera){mmk_add(centre, mmk_scale(back, 1.1 * mmk_length(mmk_sub(box.max, box.min)))),
                     centre, .has_eye = true, .has_look_at = true};
    bool done =
        mmk_scene_add_mesh(scene, state->scene, NULL, glassy(SCENE_COLOR)) &&
        mmk_scene_add_mesh(scene, state->tool, &placing, glassy(TOOL_COLOR)) &&
        add_contacts(work, scene, frame) &&
        write_and_free_image(work, mmk_scene_picture(work->task, scene, PICTURE_SIZE), file);
    mmk_scene_free(scene);
    return done;
}
