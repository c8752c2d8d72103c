#include "mesh/soup.h"

#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>

bool mmk_check_triangle_count(mmk_task *task, size_t count) {
    return count <= MMK_MAX_TRIANGLES ||
           mmk_fail(task, MMK_BAD_INPUT, "the mesh is past the limit of %u triangles",
                    MMK_MAX_TRIANGLES);
}

bool mmk_soup_reserve(mmk_soup *soup, size_t vertex_count, size_t face_count) {
    if (!mmk_check_triangle_count(soup->task, MMK_MAX(face_count, vertex_count / 3)))
        return false;
    soup->vertex_count = vertex_count;
    soup->face_count = face_count;
    soup->vertices = mmk_alloc(soup->task, vertex_count + 1, sizeof *soup->vertices);
    soup->faces = mmk_alloc(soup->task, face_count, sizeof *soup->faces);
    return soup->vertices && soup->faces;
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
