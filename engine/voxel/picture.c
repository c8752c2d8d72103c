// A picture of a grid: one parallel ray a pixel, stepping over empty tiles and bricks whole.
//
// The occupied boxes are first drawn roughly, which frames the view and tells each patch of pixels
// between which depths it need look. The cost is bounded by the pixels, not by the voxels.
#include "image/relief.h"
#include "voxel/grid.h"

enum { PATCH = 4, MOST_TILES_TO_OPEN = 1024 };

// The view looks down every axis, so a ray always leaves a box through a lower face.
typedef struct view {
    mmk_vec3 right, down, forward;
    double pixels_a_voxel, left, top; // where the picture's corner lies along `right` and `down`
    float face_light[3];
} view;

typedef struct depth_range {
    float near, far;
} depth_range;

typedef struct portrait {
    mmk_task *task;
    const mmk_grid *grid;
    view camera;
    mmk_array boxes; // of mmk_box, in the view's axes
    depth_range *patches;
    int patches_a_side;
    mmk_relief relief;
    mmk_image *image;
} portrait;

static view view_for(int up_axis) {
    // Models mostly face +z when y is up, and -y when z is; we show +x, as the nearest to that.
    mmk_vec3 up = {0}, eye;
    up.at[up_axis] = 1;
    eye.at[up_axis] = 0.46;
    eye.at[(up_axis + 1) % 3] = 0.76;
    eye.at[(up_axis + 2) % 3] = 0.44;
    view camera = {.forward = mmk_scale(mmk_normalize(eye), -1)};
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
        occupied += grid->tiles[i] != NULL;
    int side = occupied <= MOST_TILES_TO_OPEN ? MMK_BRICK : MMK_TILE;
    for (size_t i = 0; i < grid->tiling.count; i++) {
        const mmk_tile *tile = grid->tiles[i];
        if (!tile)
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
    const view *camera = &job->camera;
    double scale = camera->pixels_a_voxel / PATCH;
    for (int i = 0; i < job->patches_a_side * job->patches_a_side; i++)
        job->patches[i] = (depth_range){INFINITY, -INFINITY};
    for (size_t i = 0; i < job->boxes.count; i++) {
        const mmk_box *box = (mmk_box *)job->boxes.items + i;
        float near = (float)box->min.z, far = (float)box->max.z;
        int first_x = (int)((box->min.x - camera->left) * scale);
        int last_x = (int)((box->max.x - camera->left) * scale);
        int last_y = (int)((box->max.y - camera->top) * scale);
        for (int y = (int)((box->min.y - camera->top) * scale); y <= last_y; y++)
            for (int x = first_x; x <= last_x; x++) {
                depth_range *patch = &job->patches[y * job->patches_a_side + x];
                *patch = (depth_range){MMK_MIN(patch->near, near), MMK_MAX(patch->far, far)};
            }
    }
}

typedef struct ray {
    mmk_vec3 origin, direction, inverse;
    double t;
    int voxel[3];
    int face; // the axis along which it entered that voxel
} ray;

// The side of the empty cube that the voxel lies in; 0 if it is set.
static inline int empty_around(const mmk_grid *grid, const int at[3]) {
    const mmk_tile *tile = mmk_tile_at(grid, at[0], at[1], at[2]);
    if (!tile)
        return MMK_TILE;
    if (tile->slots[mmk_slot_index(at[0], at[1], at[2])] == MMK_EMPTY_BRICK)
        return MMK_BRICK;
    return !mmk_voxel_at(tile, at[0], at[1], at[2]);
}

// Moves the ray into the box below `ceiling`, at the face that it crosses at `t`. No coordinate
// ever rises, so the walk ends whatever the rounding.
static inline void enter(ray *r, const int ceiling[3], int face, double t) {
    r->t = t;
    r->face = face;
    for (int axis = 0; axis < 3; axis++) {
        int at = (int)(r->origin.at[axis] + t * r->direction.at[axis] + 1) - 1;
        r->voxel[axis] = MMK_MIN(at, ceiling[axis] - 1);
    }
}

static inline bool march(const mmk_grid *grid, ray *r, depth_range depths) {
    const int *dims = grid->tiling.lattice.dims;
    mmk_vec3 times;
    for (int axis = 0; axis < 3; axis++)
        times.at[axis] = (dims[axis] - r->origin.at[axis]) * r->inverse.at[axis];
    int face = times.x > times.y && times.x > times.z ? 0 : times.y > times.z ? 1 : 2;
    enter(r, dims, face, mmk_max(times.at[face], depths.near - 0.01));

    while ((r->voxel[0] | r->voxel[1] | r->voxel[2]) >= 0 && r->t <= depths.far) {
        int side = empty_around(grid, r->voxel), ceiling[3];
        if (side == 0)
            return true;
        for (int axis = 0; axis < 3; axis++)
            times.at[axis] = ((r->voxel[axis] & -side) - r->origin.at[axis]) * r->inverse.at[axis];
        double t = mmk_min(times.x, mmk_min(times.y, times.z));
        for (int axis = 0; axis < 3; axis++)
            ceiling[axis] = times.at[axis] == t ? r->voxel[axis] & -side : r->voxel[axis] + 1;
        enter(r, ceiling, (times.x != t) * (1 + (times.y != t)), t);
    }
    return false;
}

// Voxels large enough to tell apart are given dark seams.
static float light_at_hit(const view *camera, const ray *r) {
    double to_seam = 1, strength = mmk_clamp((camera->pixels_a_voxel - 4) / 24, 0, 0.22);
    for (int axis = 0; axis < 3 && strength > 0; axis++) {
        double within = r->origin.at[axis] + r->t * r->direction.at[axis] - r->voxel[axis];
        if (axis != r->face)
            to_seam = mmk_min(to_seam, mmk_min(within, 1 - within));
    }
    double seam = mmk_clamp(1.3 - to_seam * camera->pixels_a_voxel, 0, 1);
    return camera->face_light[r->face] * (float)(1 - strength * seam);
}

static void trace_rows(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const portrait *job = context;
    const view *camera = &job->camera;
    mmk_vec3 forward = camera->forward;
    ray r = {.direction = forward, .inverse = mmk_vec(1 / forward.x, 1 / forward.y, 1 / forward.z)};
    double pixel = 1 / camera->pixels_a_voxel;
    for (int y = (int)begin; y < (int)end; y++)
        for (int x = 0; x < job->relief.size; x++) {
            depth_range depths = job->patches[y / PATCH * job->patches_a_side + x / PATCH];
            if (depths.near > depths.far)
                continue;
            r.origin = mmk_add(mmk_scale(camera->right, camera->left + (x + 0.5) * pixel),
                               mmk_scale(camera->down, camera->top + (y + 0.5) * pixel));
            if (!march(job->grid, &r, depths))
                continue;
            size_t at = mmk_relief_index(&job->relief, x, y);
            job->relief.depth[at] = (float)(r.t * camera->pixels_a_voxel);
            job->relief.facet[at] = light_at_hit(camera, &r);
        }
}

static void shade_rows(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const portrait *job = context;
    for (int y = (int)begin; y < (int)end; y++)
        MMK_DISPATCH(job->task, mmk_shade_relief_row)(&job->relief, y, job->image);
}

mmk_image *mmk_grid_picture(mmk_task *task, const mmk_grid *grid, int size, int up_axis) {
    int stride = size + 2 * MMK_RELIEF_BORDER, patches = size / PATCH + 1;
    size_t plane = (size_t)stride * stride;
    float *planes = mmk_alloc_zeroed(task, 2 * plane, sizeof *planes);
    portrait job = {.task = task,
                    .grid = grid,
                    .camera = view_for(up_axis),
                    .patches = mmk_alloc(task, (size_t)patches * patches, sizeof *job.patches),
                    .patches_a_side = patches,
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
    mmk_parallel_for(task, (size_t)size, 8, trace_rows, &job);
    mmk_progress_span(task, 0.8, 1);
    mmk_parallel_for(task, (size_t)size, 8, shade_rows, &job);
    mmk_free(job.boxes.items);
    mmk_free(job.patches);
    mmk_free(planes);
    return mmk_ok(task) ? job.image : NULL;
}
