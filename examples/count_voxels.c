// Counts the voxels on a mesh's surface.
//
//   cc count_voxels.c $(pkg-config --cflags --libs meshmark) -o count_voxels
//   ./count_voxels part.stl
#include <meshmark/voxel.h>

static bool count_voxels(mmk_task *task, const char *file) {
    mmk_lattice lattice;
    mmk_mesh *mesh = mmk_mesh_load(task, file, file);
    if (!mesh ||
        !mmk_lattice_fit(task, mesh->bounds, &(mmk_lattice_options){.resolution = 256}, &lattice))
        return false;
    mmk_bins *bins = mmk_bin_triangles(task, mesh, &lattice);
    mmk_grid *grid = bins ? mmk_voxelize_surface(task, bins, "columns") : NULL;
    if (grid)
        printf("%llu voxels\n", (unsigned long long)mmk_grid_count(grid));
    return grid;
}

int main(int count, char **words) {
    mmk_task_options options = mmk_task_defaults();
    mmk_task *task = count == 2 ? mmk_task_create(&options) : NULL;
    if (!task)
        return 2;
    bool done = count_voxels(task, words[1]);
    if (!done)
        fprintf(stderr, "%s\n", mmk_task_error(task));
    mmk_task_destroy(task); // and with it the mesh, the bins and the grid
    return !done;
}
