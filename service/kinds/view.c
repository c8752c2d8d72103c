#include "kinds/view.h"

#include "kinds/pictures.h"

#include <meshmark/simplify.h>

#include <stdlib.h>
#include <string.h>

enum { MOST_TRIANGLES = 150000, MOST_FRAMES = 4000 };

static void end_array(view *scene, cJSON *parent, const char *name, long start) {
    long end = ftell(scene->arrays);
    fwrite("\0\0", 1, (size_t)(-end & 3), scene->arrays);
    cJSON_AddItemToObject(
        parent, name, cJSON_CreateDoubleArray((double[]){(double)start, (double)(end - start)}, 2));
}

static void put_number(view *scene, double value) {
    fwrite_unlocked(&(float){(float)value}, sizeof(float), 1, scene->arrays);
}

static void put_point(view *scene, mmk_vec3 point, mmk_vec3 origin) {
    for (int axis = 0; axis < 3; axis++)
        put_number(scene, point.at[axis] - origin.at[axis]);
}

// Three corners a triangle, which suits flat shading and needs no indices.
static void add_mesh(view *scene, const char *name, const mmk_mesh *mesh, mmk_vec3 origin,
                     const mmk_vec3 *morph_to) {
    size_t count;
    mmk_triangle *triangles = mmk_simplify(scene->work->task, mesh, MOST_TRIANGLES, &count);
    cJSON *entry = cJSON_AddObjectToObject(scene->header, name);
    for (int shape = 0; triangles && shape < (morph_to ? 2 : 1); shape++) {
        long start = ftell(scene->arrays);
        for (size_t i = 0; i < 3 * count; i++)
            put_point(scene, (shape ? morph_to : mesh->vertices)[triangles[i / 3].corner[i % 3]],
                      origin);
        end_array(scene, entry, shape ? "morph" : "corners", start);
    }
    cJSON_AddBoolToObject(entry, "simplified", count < mesh->triangle_count);
    mmk_free(triangles);
}

void view_begin(view *scene, job *work, const mmk_mesh *fixed) {
    *scene = (view){work, mmk_box_centre(fixed->bounds), cJSON_CreateObject()};
    scene->arrays = open_memstream(&scene->bytes, &scene->size);
    if (!scene->arrays) {
        mmk_set_error(work->task, MMK_NO_MEMORY, "out of memory");
        return;
    }
    json_add_vector(scene->header, "origin", scene->origin);
    cJSON_AddNumberToObject(scene->header, "up_axis", picture_up_axis(work, fixed));
    add_mesh(scene, "fixed", fixed, scene->origin, NULL);
}

void view_add_moving(view *scene, const mmk_mesh *mesh, mmk_vec3 pivot, const mmk_vec3 *morph_to,
                     size_t frame_count, frame_fn *frame_at) {
    if (!scene->arrays || frame_count == 0)
        return;
    add_mesh(scene, "moving", mesh, pivot, morph_to);
    double first_time = frame_at(scene->work, 0).time;
    size_t shown = frame_count < MOST_FRAMES ? frame_count : MOST_FRAMES;
    long start = ftell(scene->arrays);
    for (size_t i = 0; i < shown; i++) {
        view_frame frame =
            frame_at(scene->work, shown > 1 ? i * (frame_count - 1) / (shown - 1) : 0);
        put_number(scene, frame.time - first_time);
        put_point(scene, frame.pose.position, scene->origin);
        put_point(scene, frame.pose.rotation.v, mmk_vec(0, 0, 0));
        put_number(scene, frame.pose.rotation.w);
        put_point(scene, frame.points[0], scene->origin);
        put_point(scene, frame.points[1], scene->origin);
        put_point(scene, frame.force, mmk_vec(0, 0, 0));
        put_number(scene, frame.in_contact);
    }
    end_array(scene, scene->header, "frames", start);
    cJSON_AddNumberToObject(scene->header, "first_time", first_time);
}

// As pairs of a value and a count.
void view_add_volume(view *scene, const mmk_volume *volume) {
    mmk_reduced *reduced = scene->arrays ? mmk_volume_reduce(scene->work->task, volume) : NULL;
    if (!reduced)
        return;
    cJSON *entry = cJSON_AddObjectToObject(scene->header, "volume");
    cJSON_AddItemToObject(entry, "dims", cJSON_CreateIntArray(reduced->lattice.dims, 3));
    json_add_vector(entry, "corner", mmk_sub(reduced->lattice.origin, scene->origin));
    cJSON_AddNumberToObject(entry, "cell_size", reduced->lattice.voxel_size);
    cJSON_AddNumberToObject(entry, "voxels_a_cell",
                            reduced->lattice.voxel_size / volume->lattice->voxel_size);
    cJSON_AddNumberToObject(entry, "reach", reduced->reach);
    long start = ftell(scene->arrays);
    for (const int8_t *cell = reduced->cells, *end = cell + mmk_lattice_voxels(&reduced->lattice);
         cell < end;) {
        const int8_t *first = cell, *limit = end - cell > UINT8_MAX ? cell + UINT8_MAX : end;
        while (cell < limit && *cell == *first)
            cell++;
        putc_unlocked(*first, scene->arrays);
        putc_unlocked((int)(cell - first), scene->arrays);
    }
    end_array(scene, entry, "runs", start);
    mmk_free(reduced);
}

void view_add_contacts(view *scene, const view_contact *contacts, size_t count, double focus) {
    if (!scene->arrays)
        return;
    double first_time = json_number(scene->header, "first_time");
    long start = ftell(scene->arrays);
    for (size_t i = 0; i < count; i++) {
        put_point(scene, contacts[i].place, scene->origin);
        put_number(scene, contacts[i].time - first_time);
    }
    end_array(scene, scene->header, "contacts", start);
    cJSON_AddNumberToObject(scene->header, "focus", focus - first_time);
}

bool view_finish(view *scene, FILE *file) {
    char *header = json_print(scene->header);
    if (!scene->arrays || fclose(scene->arrays) != 0 || !header) {
        mmk_set_error(scene->work->task, MMK_NO_MEMORY, "out of memory");
    } else {
        uint32_t length = (uint32_t)(strlen(header) + 3) & ~3u;
        fwrite(&length, sizeof length, 1, file); // a failure shows when the file is committed
        fprintf(file, "%-*s", (int)length, header);
        fwrite(scene->bytes, 1, scene->size, file);
    }
    free(header);
    free(scene->bytes);
    cJSON_Delete(scene->header);
    return mmk_task_status(scene->work->task) == MMK_OK;
}
