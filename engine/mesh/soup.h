// What a reader produces: vertices and faces as the file has them, before they become a mesh.
//
// Readers work on chunks of the file in parallel. Each counts first, so that every chunk knows
// where its vertices and faces go.
#pragma once

#include "core/source.h"

#include <meshmark/mesh.h>

// A face that is not a triangle is stored as {one of these, its chunk, a place in that chunk's
// `corners`}, where the number of corners stands, followed by the corners.
#define MMK_POLYGON UINT32_MAX
#define MMK_STRIP (UINT32_MAX - 1)
#define MMK_STRIP_RESTART UINT32_MAX

// Where a named part starts. OBJ has both objects and groups.
typedef struct mmk_mark {
    const char *name; // in the source
    size_t length, face;
    bool is_group;
} mmk_mark;

typedef struct mmk_chunk {
    _Alignas(64) struct mmk_soup *soup;
    const char *begin, *end;
    size_t next[2];    // the numbers of this chunk's next items, of two kinds that the reader picks
    mmk_array corners; // of uint32_t
    mmk_array marks;   // of mmk_mark
    const char *error_at;
    char error[160];
} mmk_chunk;

typedef struct mmk_soup {
    mmk_task *task;
    mmk_source *source;
    bool is_text; // errors give a line, not an offset
    void *reader; // the reader's own state

    mmk_vec3 *vertices;
    mmk_triangle *faces;
    size_t vertex_count, face_count;
    size_t repeated_vertices; // that the reader has joined already
    mmk_chunk *chunks;
    size_t chunk_count;
    mmk_mesh_part *parts; // `first` counts faces, and `count` is not set yet
    size_t part_count;
} mmk_soup;

bool mmk_check_triangle_count(mmk_task *task, size_t count);
bool mmk_soup_reserve(mmk_soup *soup, size_t vertex_count, size_t face_count);
bool mmk_soup_reserve_vertices(mmk_soup *soup, size_t count);
bool mmk_soup_make_chunks(mmk_soup *soup, size_t count);
// Turns the counts in the chunks' next[kind] into the numbers of their first items; gives the
// total.
size_t mmk_number_chunks(mmk_soup *soup, int kind);

// Calls `parse` on every chunk, and fails the task with the error nearest the file's start.
bool mmk_soup_parse(mmk_soup *soup, void (*parse)(mmk_chunk *chunk));
__attribute__((format(printf, 3, 4))) void mmk_set_chunk_error(mmk_chunk *chunk, const char *at,
                                                               const char *format, ...);
#define mmk_chunk_fail(...) (mmk_set_chunk_error(__VA_ARGS__), mmk_false())

static inline bool mmk_is_coordinate(double value) {
    return fabs(value) <= MMK_MAX_COORDINATE;
}

static inline bool mmk_check_coordinate(mmk_chunk *chunk, const char *at, double value) {
    return mmk_is_coordinate(value) ||
           mmk_chunk_fail(chunk, at, "the coordinate %g is %s", value,
                          isfinite(value) ? "too large" : "not a finite number");
}

// For formats that number vertices from 0.
static inline bool mmk_check_corner(mmk_chunk *chunk, const char *at, int64_t index) {
    return (uint64_t)index < chunk->soup->vertex_count ||
           mmk_chunk_fail(chunk, at, "face index %lld is out of range: there are %zu vertices",
                          (long long)index, chunk->soup->vertex_count);
}

// A face while its corners are read. Only one with more than three spills into its chunk.
typedef struct mmk_face {
    uint32_t first, second, third; // the latest three
    size_t count;
} mmk_face;

bool mmk_spill_corner(mmk_chunk *chunk, mmk_face face, uint32_t corner);
bool mmk_end_spilled_face(mmk_chunk *chunk, mmk_face face, uint32_t shape, size_t number);

static inline bool mmk_face_add(mmk_chunk *chunk, mmk_face *face, uint32_t corner) {
    if (face->count >= 3 && !mmk_spill_corner(chunk, *face, corner))
        return false;
    *face = (mmk_face){face->second, face->third, corner, face->count + 1};
    return true;
}

static inline bool mmk_face_end(mmk_chunk *chunk, mmk_face face, uint32_t shape, size_t number) {
    if (face.count != 3 || shape != MMK_POLYGON)
        return mmk_end_spilled_face(chunk, face, shape, number);
    chunk->soup->faces[number] = (mmk_triangle){{face.first, face.second, face.third}};
    return true;
}

// Notes that the rest of the line at `name` names a part, which starts with `face`.
bool mmk_chunk_mark(mmk_chunk *chunk, const char *name, bool is_group, size_t face);
// Turns the marks into parts, while the source is still there.
bool mmk_soup_name_parts(mmk_soup *soup);
// Ends each part where the next starts, drops those with no name or no triangle, and counts the
// rest.
size_t mmk_close_parts(mmk_mesh_part *parts, size_t count, size_t triangle_count);

// Replaces polygons and strips by triangles, in place of the faces and in their order.
bool mmk_soup_triangulate(mmk_soup *soup);

// Drops unused vertices and joins close ones. The mesh takes over the soup's memory.
mmk_mesh *mmk_soup_weld(mmk_soup *soup);
