// Turns a soup's polygons and strips into triangles.
#include "mesh/polygon.h"
#include "mesh/soup.h"

enum { FACES_A_RANGE = 4096 };

typedef struct triangulation {
    const mmk_soup *soup;
    size_t *range_start; // the first triangle of each range of faces
    mmk_triangle *triangles;
} triangulation;

// The count of a face's corners, followed by the corners.
static const uint32_t *corner_list(const mmk_soup *soup, mmk_triangle face) {
    return (const uint32_t *)soup->chunks[face.corner[1]].corners.items + face.corner[2];
}

// Counts the strip's triangles, and writes them unless `out` is NULL. Those that repeat a vertex
// only stitch strips together.
static size_t unroll_strip(const uint32_t *corners, uint32_t count, mmk_triangle *out) {
    size_t made = 0;
    for (uint32_t i = 0, length = 0; i < count; i++) {
        length = corners[i] == MMK_STRIP_RESTART ? 0 : length + 1;
        if (length < 3)
            continue;
        uint32_t a = corners[i - 2], b = corners[i - 1], c = corners[i];
        if (a == b || b == c || a == c)
            continue;
        if (out)
            out[made] = length % 2 ? (mmk_triangle){{a, b, c}} : (mmk_triangle){{b, a, c}};
        made++;
    }
    return made;
}

static size_t triangles_of(const mmk_soup *soup, mmk_triangle face) {
    if (face.corner[0] < MMK_STRIP)
        return 1;
    const uint32_t *list = corner_list(soup, face);
    if (face.corner[0] == MMK_STRIP)
        return unroll_strip(list + 1, list[0], NULL);
    return list[0] < 3 ? 0 : list[0] - 2;
}

static void triangulate_range(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const triangulation *job = context;
    const mmk_soup *soup = job->soup;
    mmk_triangle *out = job->triangles + job->range_start[begin / FACES_A_RANGE];
    mmk_array scratch = {0};
    for (size_t f = begin; f < end; f++) {
        mmk_triangle face = soup->faces[f];
        size_t count = triangles_of(soup, face);
        const uint32_t *list = face.corner[0] < MMK_STRIP ? NULL : corner_list(soup, face);
        if (!list)
            *out = face;
        else if (face.corner[0] == MMK_STRIP)
            unroll_strip(list + 1, list[0], out);
        else if (count > 0 && !mmk_triangulate_polygon(soup->task, soup->vertices, list + 1,
                                                       list[0], &scratch, out))
            break;
        out += count;
    }
    mmk_free(scratch.items);
}

static bool replace_faces(mmk_soup *soup) {
    mmk_task *task = soup->task;
    triangulation job = {.soup = soup};
    job.range_start = mmk_alloc(task, soup->face_count / FACES_A_RANGE + 1, sizeof(size_t));
    if (!job.range_start)
        return false;
    size_t total = 0, part = 0;
    for (size_t f = 0; f < soup->face_count; f++) {
        if (f % FACES_A_RANGE == 0)
            job.range_start[f / FACES_A_RANGE] = total;
        for (; part < soup->part_count && soup->parts[part].first == f; part++)
            soup->parts[part].first = total;
        total += triangles_of(soup, soup->faces[f]);
    }
    for (; part < soup->part_count; part++)
        soup->parts[part].first = total;
    if (!mmk_check_triangle_count(task, total))
        return false;
    job.triangles = mmk_alloc(task, total, sizeof *job.triangles);
    if (!job.triangles ||
        !mmk_parallel_for(task, soup->face_count, FACES_A_RANGE, triangulate_range, &job))
        return false;
    mmk_free(job.range_start);
    mmk_free(soup->faces);
    soup->faces = job.triangles;
    soup->face_count = total;
    return true;
}

bool mmk_soup_triangulate(mmk_soup *soup) {
    bool only_triangles = true;
    for (size_t i = 0; i < soup->chunk_count; i++)
        only_triangles &= soup->chunks[i].corners.count == 0;
    if (!only_triangles && !replace_faces(soup))
        return false;
    for (size_t i = 0; i < soup->chunk_count; i++) {
        mmk_free(soup->chunks[i].corners.items);
        mmk_free(soup->chunks[i].marks.items);
    }
    mmk_free(soup->chunks);
    soup->chunks = NULL;
    soup->chunk_count = 0;
    return true;
}
