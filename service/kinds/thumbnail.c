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

bool write_mesh_thumbnail(job *work, const mmk_mesh *mesh, FILE *file) {
    mmk_scene *scene = mmk_scene_of_mesh(work->task, mesh);
    bool done = scene && write_scene_thumbnail(work, scene, file);
    mmk_scene_free(scene);
    return done;
}
