#include "kinds/thumbnail.h"

#include <meshmark/render.h>

bool write_scene_thumbnail(job *work, mmk_scene *scene, FILE *file) {
    const char *up = json_text(work->params, "up_axis");
    if (up && !same_text(up, "auto"))
        mmk_scene_staging(scene)->up_axis = *up - 'x';
    mmk_image *image = mmk_scene_picture(work->task, scene, PICTURE_SIZE);
    bool done = image && mmk_image_write_png(work->task, image, file);
    mmk_free(image);
    return done;
}

// Meshes may be larger or smaller than rays allow, so the picture is of a copy of size 1.
bool write_mesh_thumbnail(job *work, const mmk_mesh *mesh, FILE *file) {
    double size = mmk_box_longest_side(mesh->bounds), scale = size > 1e-300 ? 1 / size : 0;
    mmk_transform unit = {{{{scale, 0, 0}}, {{0, scale, 0}}, {{0, 0, scale}}},
                          mmk_scale(mmk_box_centre(mesh->bounds), -scale)};
    mmk_scene *scene = mmk_scene_create(work->task);
    if (!scene || !mmk_scene_add_mesh(scene, mesh, &unit, mmk_default_material()))
        return false;
    mmk_scene_staging(scene)->up_axis = mesh->up_axis;
    bool done = write_scene_thumbnail(work, scene, file);
    mmk_scene_free(scene);
    return done;
}
