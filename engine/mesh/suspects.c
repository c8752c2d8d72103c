// Most meshes are sound nearly everywhere, and linking all their edges would cost more than
// voxelizing them. Two sums a vertex find the few places that need it.
#include "mesh/solid.h"

#include <string.h>

enum { TRIANGLES_A_RANGE = 16384 };

typedef struct screening {
    const mmk_mesh *mesh;
    uint32_t *flows;     // hashes of the edges that leave, less those that arrive
    uint64_t (*seen)[2]; // Bloom filters of the edges, and of the triangles, that start here
    uint8_t *marks;      // of vertices
    uint8_t *picks;      // of triangles
} screening;

static inline uint32_t scramble(uint32_t vertex) {
    uint64_t mixed = (vertex + 1) * 0x9e3779b97f4a7c15;
    return (uint32_t)(mixed >> 32) * (uint32_t)(mixed | 1);
}

static void sum_flows(const screening *job) {
    const mmk_triangle *triangles = job->mesh->triangles;
    uint32_t *flows = job->flows;
    for (size_t t = 0, count = job->mesh->triangle_count; t < count; t++) {
        uint32_t a = triangles[t].corner[0], b = triangles[t].corner[1], c = triangles[t].corner[2];
        uint32_t of_a = scramble(a), of_b = scramble(b), of_c = scramble(c);
        flows[a] += of_b - of_c;
        flows[b] += of_c - of_a;
        flows[c] += of_a - of_b;
    }
}

static inline uint64_t bloom_bits(uint32_t key) {
    const uint64_t one = 1, mixed = key * 0x9e3779b97f4a7c15;
    return one << (mixed >> 58) | one << (mixed >> 52 & 63) | one << (mixed >> 46 & 63);
}

// A doubled face shows at its lowest vertex; so does a doubled surface, however it is cut up.
static void mark_repeats(const screening *job) {
    const mmk_triangle *triangles = job->mesh->triangles;
    uint64_t(*filters)[2] = job->seen;
    for (size_t t = 0, count = job->mesh->triangle_count; t < count; t++) {
        uint32_t a = triangles[t].corner[0], b = triangles[t].corner[1], c = triangles[t].corner[2];
        uint64_t ab = (uint64_t)a << 32 | b, bc = (uint64_t)b << 32 | c, ca = (uint64_t)c << 32 | a;
        uint64_t least = MMK_MIN(MMK_MIN(ab, bc), ca), *seen = filters[least >> 32];
        uint64_t edge = bloom_bits((uint32_t)least), face = bloom_bits(a + b + c);
        if (!(edge & ~seen[0]) || !(face & ~seen[1]))
            job->marks[least >> 32] = 1;
        seen[0] |= edge;
        seen[1] |= face;
    }
}

static void screen(void *context, size_t test, size_t end, int worker) {
    (void)end, (void)worker;
    (test ? sum_flows : mark_repeats)(context);
}

static void pick_triangles(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const screening job = *(const screening *)context;
    const mmk_triangle *triangles = job.mesh->triangles;
    for (size_t t = begin; t < end; t++) {
        const uint32_t *corner = triangles[t].corner;
        job.picks[t] = job.marks[corner[0]] | job.marks[corner[1]] | job.marks[corner[2]];
    }
}

// The flows have served, and now hold each vertex's new number, plus one.
static uint32_t renumber(const screening *job, mmk_suspects *suspects, uint32_t vertex) {
    if (!job->flows[vertex]) {
        suspects->vertices[suspects->mesh.vertex_count++] = vertex;
        job->flows[vertex] = (uint32_t)suspects->mesh.vertex_count;
    }
    return job->flows[vertex] - 1;
}

#define FOR_EACH_SET(at, bytes, count)                                                             \
    for (const uint8_t *at = (bytes); /* NOLINT: a declarator */                                   \
         ((at) = memchr(at, 1, (size_t)((bytes) + (count) - (at)))); (at)++)

static bool extract(mmk_task *task, const screening *job, mmk_suspects *suspects) {
    const mmk_mesh *mesh = job->mesh;
    size_t count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        count += job->picks[t];
    suspects->mesh.triangles = mmk_alloc(task, count, sizeof *mesh->triangles);
    suspects->vertices = mmk_alloc(task, 3 * count, sizeof *suspects->vertices);
    if (!suspects->mesh.triangles || !suspects->vertices)
        return false;
    FOR_EACH_SET (mark, job->marks, mesh->vertex_count) {
        job->flows[mark - job->marks] = 0;
        renumber(job, suspects, (uint32_t)(mark - job->marks));
    }
    suspects->whole_count = suspects->mesh.vertex_count;
    FOR_EACH_SET (pick, job->picks, mesh->triangle_count) {
        mmk_triangle *copy = &suspects->mesh.triangles[suspects->mesh.triangle_count++];
        for (int i = 0; i < 3; i++)
            copy->corner[i] = renumber(job, suspects, mesh->triangles[pick - job->picks].corner[i]);
    }
    suspects->links = mmk_link_sides(task, &suspects->mesh);
    return suspects->links;
}

bool mmk_find_suspects(mmk_task *task, const mmk_mesh *mesh, mmk_suspects *suspects) {
    *suspects = (mmk_suspects){0};
    size_t vertices = mesh->vertex_count;
    uint32_t *flows = mmk_alloc_zeroed(task, vertices, sizeof *flows);
    uint8_t *marks = mmk_alloc_zeroed(task, vertices, sizeof *marks);
    screening job = {mesh, flows, mmk_alloc_zeroed(task, vertices, sizeof *job.seen), marks,
                     mmk_alloc(task, mesh->triangle_count, sizeof *job.picks)};
    if (!flows || !marks || !job.seen || !job.picks || !mmk_parallel_for(task, 2, 1, screen, &job))
        return false;
    for (size_t v = 0; v < vertices; v++)
        marks[v] |= flows[v] != 0;
    bool done =
        mmk_parallel_for(task, mesh->triangle_count, TRIANGLES_A_RANGE, pick_triangles, &job) &&
        extract(task, &job, suspects);
    mmk_free(job.picks);
    mmk_free(job.seen);
    mmk_free(marks);
    mmk_free(flows);
    return done;
}

void mmk_suspects_free(const mmk_suspects *suspects) {
    mmk_free(suspects->links);
    mmk_free(suspects->vertices);
    mmk_free(suspects->mesh.triangles);
}
