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

// Voxels of a pixel's size look like the mesh itself.
bool write_mesh_picture(job *work, const mmk_mesh *mesh, FILE *file) {
    mmk_lattice_options options = {.resolution = PICTURE_SIZE};
    if (mmk_box_longest_side(mesh->bounds) == 0)
        options = (mmk_lattice_options){.voxel_size = 1};
    mmk_lattice lattice;
    if (!mmk_lattice_fit(work->task, mesh->bounds, &options, &lattice))
        return false;
    mmk_bins *bins = mmk_bin_triangles(work->task, mesh, &lattice);
    mmk_grid *grid = bins ? mmk_voxelize_surface(work->task, bins, "columns") : NULL;
    bool done = grid && write_grid_picture(work, mesh, grid, file);
    mmk_grid_free(grid);
    mmk_bins_free(bins);
    return done;
}
