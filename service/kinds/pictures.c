#include "kinds/pictures.h"

int picture_up_axis(const job *work, const mmk_mesh *mesh) {
    return job_chose(work, "up_axis", "auto") ? mesh->up_axis
                                              : *json_text(work->params, "up_axis") - 'x';
}

bool write_and_free_image(job *work, mmk_image *image, FILE *file) {
    bool done = image && mmk_image_write_png(work->task, image, file);
    mmk_free(image);
    return done;
}

bool write_grid_picture(job *work, const mmk_mesh *mesh, const mmk_grid *grid, FILE *file) {
    return write_and_free_image(
        work, mmk_grid_picture(work->task, grid, PICTURE_SIZE, picture_up_axis(work, mesh)), file);
}
