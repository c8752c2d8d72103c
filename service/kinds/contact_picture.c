#include "kinds/contact_picture.h"

#include "jobs/kind.h"

mmk_material see_through(uint32_t color, double share) {
    mmk_material material = mmk_plastic(mmk_hex_color(color));
    material.diffuse *= 1 - share;
    material.transmit = share;
    material.ior = 1;
    return material;
}

// Each is a small ball near the eye, on its line of sight to the place.
bool add_markers(mmk_task *task, mmk_scene *scene, const mmk_vec3 *places, size_t count,
                 double size, uint32_t color) {
    mmk_staging *staging = mmk_scene_staging(scene);
    mmk_render_options view = {staging->camera, PICTURE_SIZE, PICTURE_SIZE, .samples = 1};
    if (!mmk_frame_scene(task, scene, &view))
        return false;
    staging->camera = view.camera;
    for (size_t i = 0; i < count; i++) {
        mmk_vec3 centre = mmk_point_between(view.camera.eye, places[i], 0.2);
        double half_view =
            mmk_length(mmk_sub(centre, view.camera.eye)) * tan(view.camera.fov * M_PI / 360);
        if (!mmk_scene_add_sphere(scene, centre, size * half_view,
                                  mmk_plastic(mmk_hex_color(color))))
            return false;
    }
    return true;
}
