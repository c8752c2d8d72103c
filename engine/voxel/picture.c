// A picture of a grid: one parallel ray a pixel, stepping over empty tiles and bricks whole.
//
// The occupied boxes are first drawn roughly, which frames the view and tells each patch of pixels
// between which depths it need look. The cost is bounded by the pixels, not by the voxels.
#include "voxel/picture.h"

enum { MOST_TILES_TO_OPEN = 1024 };

typedef struct portrait {
    mmk_task *task;
    const mmk_grid *grid;
    mmk_grid_view camera;
    mmk_array boxes; // of mmk_box, in the view's axes
    mmk_patch *patches;
    int columns, rows; // of patches
    mmk_relief relief;
    mmk_image *image;
} portrait;

static mmk_grid_view view_for(int up_axis) {
    mmk_vec3 up = {0}, eye;
    up.at[up_axis] = 1;
    eye.at[up_axis] = 0.46;
    eye.at[(up_axis + 1) % 3] = 0.76;
    eye.at[(up_axis + 2) % 3] = 0.44;
    mmk_grid_view camera = {.forward = mmk_scale(mmk_normalize(eye), -1)};
    camera.right = mmk_normalize(mmk_cross(camera.forward, up));
    camera.down = mmk_cross(camera.forward, camera.right);
    for (int axis = 0; axis < 3; axis++)
        camera.face_light[axis] =
            mmk_relief_light(f32x8_splat(camera.right.at[axis]), f32x8_splat(-camera.down.at[axis]),
                             f32x8_splat(-camera.forward.at[axis]))[0];
    return camera;
}

static bool add_box(portrait *job, int x, int y, int z, int side) {
    const int *dims = job->grid->tiling.lattice.dims;
    const mmk_vec3 axes[3] = {job->camera.right, job->camera.down, job->camera.forward};
    mmk_vec3 half = mmk_scale(
        mmk_vec(MMK_MIN(side, dims[0] - x), MMK_MIN(side, dims[1] - y), MMK_MIN(side, dims[2] - z)),
        0.5);
    mmk_vec3 centre = mmk_add(mmk_vec(x, y, z), half);
    mmk_box *box = mmk_array_push(job->task, &job->boxes, 1, sizeof *box);
    for (int i = 0; box && i < 3; i++) {
        double middle = mmk_dot(axes[i], centre), radius = mmk_dot(mmk_abs(axes[i]), half);
        box->min.at[i] = middle - radius;
        box->max.at[i] = middle + radius;
    }
    return box;
}

// Lists the occupied bricks, or the tiles where those are too many.
static bool list_boxes(portrait *job) {
    const mmk_grid *grid = job->grid;
    size_t occupied = 0;
    for (size_t i = 0; i < grid->tiling.count; i++)
        occupied += mmk_tile_shows(grid, i);
    int side = occupied <= MOST_TILES_TO_OPEN ? MMK_BRICK : MMK_TILE;
    for (size_t i = 0; i < grid->tiling.count; i++) {
        const mmk_tile *tile = grid->tiles[i];
        if (!mmk_tile_shows(grid, i))
            continue;
        int at[3];
        mmk_tile_corner(&grid->tiling, i, at);
        for (int x = at[0]; x < at[0] + MMK_TILE; x += side)
            for (int y = at[1]; y < at[1] + MMK_TILE; y += side)
                for (int z = at[2]; z < at[2] + MMK_TILE; z += side)
                    if ((side == MMK_TILE || tile->slots[mmk_slot_index(x, y, z)]) &&
                        !add_box(job, x, y, z, side))
                        return false;
    }
    return true;
}

static void frame_boxes(portrait *job) {
    const mmk_box *boxes = job->boxes.items;
    mmk_box all = job->boxes.count ? boxes[0] : (mmk_box){.max = {{1, 1, 1}}};
    for (size_t i = 1; i < job->boxes.count; i++)
        all = mmk_box_join(all, boxes[i]);
    double span = 1.06 * mmk_max(all.max.x - all.min.x, all.max.y - all.min.y);
    job->camera.pixels_a_voxel = job->relief.size / span;
    job->camera.left = mmk_box_centre(all).x - span / 2;
    job->camera.top = mmk_box_centre(all).y - span / 2;
}

static void mark_patches(portrait *job) {
    const mmk_grid_view *camera = &job->camera;
    double across = camera->pixels_a_voxel / MMK_PATCH_WIDTH,
           down = camera->pixels_a_voxel / MMK_PATCH_HEIGHT;
    for (int i = 0; i < job->columns * job->rows; i++)
        job->patches[i] = (mmk_patch){INFINITY, -INFINITY};
    for (size_t i = 0; i < job->boxes.count; i++) {
        const mmk_box *box = (mmk_box *)job->boxes.items + i;
        float near = (float)box->min.z, far = (float)box->max.z;
        int first_x = (int)((box->min.x - camera->left) * across);
        int last_x = (int)((box->max.x - camera->left) * across);
        int last_y = (int)((box->max.y - camera->top) * down);
        for (int y = (int)((box->min.y - camera->top) * down); y <= last_y; y++)
            for (int x = first_x; x <= last_x; x++) {
                mmk_patch *patch = &job->patches[y * job->columns + x];
                *patch = (mmk_patch){MMK_MIN(patch->near, near), MMK_MAX(patch->far, far)};
            }
    }
}

static void trace_rows(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const portrait *job = context;
    for (int row = (int)begin; row < (int)end; row++)
        MMK_DISPATCH(job->task, mmk_trace_patches)
    (job->grid, &job->camera, job->patches + row * job->columns, row * MMK_PATCH_HEIGHT,
     &job->relief);
}

static void shade_rows(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const portrait *job = context;
    for (int y = (int)begin; y < (int)end; y++)
        MMK_DISPATCH(job->task, mmk_shade_relief_row)(&job->relief, y, job->image);
}

mmk_image *mmk_grid_picture(mmk_task *task, const mmk_grid *grid, int size, int up_axis) {
    int stride = size + 2 * MMK_RELIEF_BORDER;
    size_t columns = mmk_ceil_div((size_t)size, MMK_PATCH_WIDTH),
           rows = mmk_ceil_div((size_t)size, MMK_PATCH_HEIGHT);
    size_t plane = (size_t)stride * stride;
    float *planes = mmk_alloc_zeroed(task, 2 * plane, sizeof *planes);
    portrait job = {.task = task,
                    .grid = grid,
                    .camera = view_for(up_axis),
                    .patches = mmk_alloc(task, columns * rows, sizeof *job.patches),
                    .columns = (int)columns,
                    .rows = (int)rows,
                    .image = mmk_image_create(task, size, size)};
    if (!planes || !job.patches || !job.image || !list_boxes(&job))
        return NULL;
    job.relief = (mmk_relief){size, stride, planes, planes + plane};
    for (size_t i = 0; i < plane; i++)
        job.relief.depth[i] = MMK_RELIEF_FAR;
    frame_boxes(&job);
    mark_patches(&job);
    // Faces of a pixel or two would only shimmer.
    job.relief.smoothness = (float)mmk_clamp(1.1 - 0.17 * job.camera.pixels_a_voxel, 0, 1);

    mmk_progress_span(task, 0, 0.8);
    mmk_parallel_for(task, rows, 4, trace_rows, &job);
    mmk_progress_span(task, 0.8, 1);
    mmk_parallel_for(task, (size_t)size, 8, shade_rows, &job);
    mmk_free(job.boxes.items);
    mmk_free(job.patches);
    mmk_free(planes);
    return mmk_ok(task) ? job.image : NULL;
}
