// Pictures of layers of voxels. Of the two axes in a layer, the earlier runs right and the later
// up.
#include "core/task.h"

#include <meshmark/voxel_files.h>

#include <string.h>

enum { MOST_PIXELS = 1 << 28, NO_SLICE = 128, CONTOURS = 8 };

typedef struct sheet {
    const mmk_volume *volume;
    mmk_slicing slicing;
    int right, up; // axes
    int width, height, columns;
    mmk_image *image;
} sheet;

static sheet lay_out(const mmk_lattice *lattice, const mmk_slicing *slicing) {
    int right = slicing->axis == 0, up = slicing->axis == 2 ? 1 : 2;
    return (sheet){.slicing = *slicing,
                   .right = right,
                   .up = up,
                   .width = lattice->dims[right],
                   .height = lattice->dims[up],
                   .columns = (int)ceil(sqrt(slicing->count))};
}

// White at the surface, deepening to blue inside and to orange outside, in evenly spaced bands.
static void colour_distance(const mmk_field *field, const int at[3], uint8_t pixel[3]) {
    static const double deepest[2][3] = {{217, 119, 46}, {30, 78, 160}};
    float distance = mmk_field_get(field, at[0], at[1], at[2]);
    double range = mmk_min(field->band, mmk_lattice_longest(&field->lattice) / 3.0);
    double share = fabsf(distance) / field->lattice.voxel_size / range;
    double depth = 0.1 + 0.9 * sqrt(mmk_min(share, 1));
    double shade = fmod(floor(share * CONTOURS + 1e-3), 2) == 1 ? 0.94 : 1;
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)(shade * (255 + depth * (deepest[signbit(distance) != 0][i] - 255)));
}

static void colour_voxel(const sheet *job, int slice, int x, int y, uint8_t pixel[3]) {
    int at[3] = {0};
    at[job->slicing.axis] = job->slicing.first + slice * job->slicing.step;
    at[job->right] = x;
    at[job->up] = job->height - 1 - y;
    if (job->volume->field)
        colour_distance(job->volume->field, at, pixel);
    else
        memset(pixel, mmk_grid_get(job->volume->grid, at[0], at[1], at[2]) ? 255 : 0, 3);
}

static void draw_rows(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const sheet *job = context;
    for (int y = (int)begin; y < (int)end; y++) {
        uint8_t(*pixel)[3] = &job->image->pixels[(size_t)y * job->image->width];
        memset(pixel, NO_SLICE, sizeof *pixel * job->image->width);
        int first = y / job->height * job->columns;
        for (int slice = first; slice < MMK_MIN(first + job->columns, job->slicing.count); slice++)
            for (int x = 0; x < job->width; x++)
                colour_voxel(job, slice, x, y % job->height, *pixel++);
    }
}

bool mmk_slices_fit(mmk_task *task, const mmk_lattice *lattice, const mmk_slicing *slicing) {
    int layers = lattice->dims[slicing->axis];
    int last = slicing->first + (slicing->count - 1) * slicing->step;
    if (slicing->first < 0 || last < slicing->first || last >= layers)
        return mmk_fail(task, MMK_BAD_INPUT, "there is no slice %d: those across %c are 0 to %d",
                        last, 'x' + slicing->axis, layers - 1);
    sheet job = lay_out(lattice, slicing);
    return (double)job.width * job.height * slicing->count <= MOST_PIXELS ||
           mmk_fail(task, MMK_BAD_INPUT,
                    "%d slices of %d x %d are more than the %d pixels that a picture may have: "
                    "give slice or slice_step",
                    slicing->count, job.width, job.height, MOST_PIXELS);
}

mmk_image *mmk_volume_slices(mmk_task *task, const mmk_volume *volume, const mmk_slicing *slicing) {
    if (!mmk_slices_fit(task, volume->lattice, slicing))
        return NULL;
    sheet job = lay_out(volume->lattice, slicing);
    int height = job.height * (int)mmk_ceil_div((size_t)slicing->count, (size_t)job.columns);
    job.volume = volume;
    job.image = mmk_image_create(task, job.width * job.columns, height);
    mmk_progress_span(task, 0, 0.5);
    return job.image && mmk_parallel_for(task, (size_t)height, 16, draw_rows, &job) ? job.image
                                                                                    : NULL;
}

// Scaled to fit a square of `side` pixels, whose first is `pixels`, in rows of twice that.
static void draw_middle_slice(const mmk_field *field, int axis, int side, uint8_t (*pixels)[3]) {
    const mmk_volume volume = {&field->lattice, .field = field};
    sheet job = lay_out(&field->lattice, &(mmk_slicing){axis, field->lattice.dims[axis] / 2, 1, 1});
    job.volume = &volume;
    double scale = 1.06 * mmk_lattice_longest(&field->lattice) / side;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            double x = (column + 0.5 - side / 2.0) * scale + job.width / 2.0;
            double y = (row + 0.5 - side / 2.0) * scale + job.height / 2.0;
            if (x >= 0 && x < job.width && y >= 0 && y < job.height)
                colour_voxel(&job, 0, (int)x, (int)y, pixels[2 * side * row + column]);
        }
}

mmk_image *mmk_field_picture(mmk_task *task, const mmk_field *field, int size, int up_axis) {
    int half = size / 2;
    mmk_image *view = mmk_grid_picture(task, field->interior, half, up_axis);
    mmk_image *image = view ? mmk_image_create(task, size, size) : NULL;
    if (!image)
        return NULL;
    // The view's first column is background.
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++)
            memcpy(image->pixels[y * size + x],
                   view->pixels[y % half * half + (x < half && y < half ? x : 0)],
                   sizeof *image->pixels);
    for (int quarter = 1; quarter < 4; quarter++)
        draw_middle_slice(field, quarter - 1, half,
                          &image->pixels[(quarter / 2 * size + quarter % 2) * half]);
    mmk_free(view);
    return image;
}
