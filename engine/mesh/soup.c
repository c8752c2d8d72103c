#include "mesh/soup.h"

#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>

bool mmk_check_triangle_count(mmk_task *task, size_t count) {
    size_t limit = task->options.max_triangles;
    limit = limit && limit < MMK_MAX_TRIANGLES ? limit : MMK_MAX_TRIANGLES;
    return count <= limit ||
           mmk_fail(task, MMK_BAD_INPUT, "the mesh is past the limit of %zu triangles", limit);
}

bool mmk_soup_reserve_vertices(mmk_soup *soup, size_t count) {
    mmk_free(soup->vertices);
    soup->vertex_count = count;
    soup->vertices = mmk_alloc(soup->task, count + 1, sizeof *soup->vertices);
    return soup->vertices;
}

bool mmk_soup_reserve(mmk_soup *soup, size_t vertex_count, size_t face_count) {
    if (!mmk_check_triangle_count(soup->task, MMK_MAX(face_count, vertex_count / 3)))
        return false;
    soup->face_count = face_count;
    soup->faces = mmk_alloc(soup->task, face_count, sizeof *soup->faces);
    return soup->faces && mmk_soup_reserve_vertices(soup, vertex_count);
}

size_t mmk_number_chunks(mmk_soup *soup, int kind) {
    size_t total = 0;
    for (size_t i = 0; i < soup->chunk_count; i++) {
        size_t here = soup->chunks[i].next[kind];
        soup->chunks[i].next[kind] = total;
        total += here;
    }
    return total;
}

bool mmk_soup_make_chunks(mmk_soup *soup, size_t count) {
    soup->chunks = mmk_alloc_zeroed(soup->task, count, sizeof *soup->chunks);
    if (!soup->chunks)
        return false;
    soup->chunk_count = count;
    for (size_t i = 0; i < count; i++)
        soup->chunks[i].soup = soup;
    return true;
}

void mmk_set_chunk_error(mmk_chunk *chunk, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(chunk->error, sizeof chunk->error, format, arguments);
    va_end(arguments);
    chunk->error_at = at;
}

static bool start_list(mmk_chunk *chunk, mmk_face face) {
    const uint32_t list[] = {0, face.first, face.second, face.third};
    uint32_t *room =
        mmk_array_push(chunk->soup->task, &chunk->corners, 1 + face.count, sizeof *room);
    if (room)
        memcpy(room + 1, list + 4 - face.count, face.count * sizeof *room);
    return room;
}

bool mmk_spill_corner(mmk_chunk *chunk, mmk_face face, uint32_t corner) {
    if (face.count == 3 && !start_list(chunk, face))
        return false;
    uint32_t *room = mmk_array_push(chunk->soup->task, &chunk->corners, 1, sizeof *room);
    if (room)
        *room = corner;
    return room;
}

bool mmk_end_spilled_face(mmk_chunk *chunk, mmk_face face, uint32_t shape, size_t number) {
    if (face.count <= 3 && !start_list(chunk, face))
        return false;
    size_t start = chunk->corners.count - face.count - 1;
    ((uint32_t *)chunk->corners.items)[start] = (uint32_t)face.count;
    chunk->soup->faces[number] =
        (mmk_triangle){{shape, (uint32_t)(chunk - chunk->soup->chunks), (uint32_t)start}};
    return true;
}

typedef struct parsing {
    mmk_soup *soup;
    void (*parse)(mmk_chunk *chunk);
} parsing;

static void parse_chunk(void *context, size_t index, size_t end, int worker) {
    (void)end, (void)worker;
    parsing *job = context;
    job->parse(&job->soup->chunks[index]);
}

bool mmk_soup_parse(mmk_soup *soup, void (*parse)(mmk_chunk *chunk)) {
    if (!mmk_parallel_for(soup->task, soup->chunk_count, 1, parse_chunk, &(parsing){soup, parse}))
        return false;
    for (size_t i = 0; i < soup->chunk_count; i++) {
        const mmk_chunk *chunk = &soup->chunks[i];
        if (!chunk->error_at)
            continue;
        if (soup->is_text)
            return mmk_fail_at_line(soup->task, soup->source, chunk->error_at, "%s", chunk->error);
        return mmk_fail(soup->task, MMK_BAD_INPUT, "%s, offset %td: %s", soup->source->name,
                        chunk->error_at - soup->source->bytes, chunk->error);
    }
    return true;
}
