#include "import/scene.h"

#include "import/protocol.h"

#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void end_with(const cJSON *report) {
    _exit(dprintf(IMPORT_REPORT, "%s", (char *)allocated(cJSON_PrintUnformatted(report))) < 0);
}

void give_up(const char *format, ...) {
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "error", cause);
    end_with(report);
}

// With no memory left, this report must be made without any.
void *allocated(void *memory) {
    static const char report[] = "{\"error\": \"reading it would pass the memory limit\"}";
    if (!memory)
        _exit(write(IMPORT_REPORT, report, strlen(report)) < 0);
    return memory;
}

transform compose(const transform *outer, const transform *inner) {
    transform both;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            both.rows[row][column] = column == 3 ? outer->rows[row][3] : 0;
            for (int k = 0; k < 3; k++)
                both.rows[row][column] += outer->rows[row][k] * inner->rows[k][column];
        }
    return both;
}

static mmk_vec3 linear_row(const transform *map, int row) {
    return mmk_vec(map->rows[row][0], map->rows[row][1], map->rows[row][2]);
}

void buffer_open(buffer *growing) {
    growing->file = allocated(open_memstream(&growing->bytes, &growing->size));
}

void buffer_add(buffer *growing, const void *bytes, size_t count) {
    if (fwrite_unlocked(bytes, 1, count, growing->file) != count)
        allocated(NULL);
}

void buffer_close(buffer *growing) {
    if (fclose(growing->file) != 0)
        allocated(NULL);
    growing->file = NULL;
}

void scene_begin(scene *flat) {
    *flat = (scene){.report = cJSON_CreateObject()};
    flat->parts = cJSON_AddArrayToObject(flat->report, "parts");
    buffer_open(&flat->vertices);
    buffer_open(&flat->faces);
}

typedef struct name_use {
    int count;
    char name[256];
} name_use;

static int by_name(const void *a, const void *b) {
    return strcmp(((const name_use *)a)->name, ((const name_use *)b)->name);
}

void scene_add_part(scene *flat, const char *name) {
    name_use *use = allocated(calloc(1, sizeof *use));
    snprintf(use->name, sizeof use->name, "%s", name);
    use = *(name_use **)allocated(tsearch(use, &flat->names, by_name));
    char numbered[sizeof use->name + 16];
    use->count++;
    snprintf(numbered, sizeof numbered, use->count > 1 && *name ? "%s.%d" : "%s", use->name,
             use->count);
    cJSON *part = allocated(cJSON_CreateObject());
    cJSON_AddStringToObject(part, "name", numbered);
    cJSON_AddNumberToObject(part, "first", (double)flat->triangle_count);
    cJSON_AddItemToArray(flat->parts, part);
}

void scene_add_mesh(scene *flat, const transform *placement) {
    flat->placement = *placement;
    flat->mirrored = mmk_dot(linear_row(placement, 0),
                             mmk_cross(linear_row(placement, 1), linear_row(placement, 2))) < 0;
    flat->first_vertex = flat->vertex_count;
}

void scene_add_vertex(scene *flat, mmk_vec3 point) {
    mmk_vec3 placed;
    for (int row = 0; row < 3; row++) {
        placed.at[row] =
            mmk_dot(linear_row(&flat->placement, row), point) + flat->placement.rows[row][3];
        if (!(fabs(placed.at[row]) <= MMK_MAX_COORDINATE))
            give_up("vertex %zu has the coordinate %g", flat->vertex_count, placed.at[row]);
    }
    buffer_add(&flat->vertices, &placed, sizeof placed);
    flat->vertex_count++;
}

// A mirror turns a face inside out; reversing its corners turns it back.
void scene_add_face(scene *flat, const uint32_t *corners, uint32_t count) {
    if (count < 3)
        return;
    buffer_add(&flat->faces, &count, sizeof count);
    for (uint32_t i = 0; i < count; i++) {
        size_t own = corners[flat->mirrored ? (count - i) % count : i];
        if (flat->first_vertex + own >= flat->vertex_count)
            give_up("face index %zu is out of range: its mesh has %zu vertices", own,
                    flat->vertex_count - flat->first_vertex);
        buffer_add(&flat->faces, &(uint32_t){(uint32_t)(flat->first_vertex + own)},
                   sizeof(uint32_t));
    }
    flat->face_count++;
    flat->triangle_count += count - 2;
}

void scene_set_unit(scene *flat, double metres) {
    cJSON_AddNumberToObject(flat->report, "unit", metres);
}

void scene_finish(scene *flat) {
    buffer_close(&flat->vertices);
    buffer_close(&flat->faces);
    FILE *out = allocated(fdopen(IMPORT_MESH, "wb"));
    fprintf(out,
            "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty double x\n"
            "property double y\nproperty double z\nelement face %zu\n"
            "property list uint uint vertex_indices\nend_header\n",
            flat->vertex_count, flat->face_count);
    fwrite(flat->vertices.bytes, 1, flat->vertices.size, out);
    fwrite(flat->faces.bytes, 1, flat->faces.size, out);
    if (ferror(out) || fclose(out) != 0)
        allocated(NULL);
    end_with(flat->report);
}
