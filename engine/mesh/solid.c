// Orients a mesh if it needs it, and caps its holes.
#include "mesh/solid.h"

// Whether all the faces of the side's edge are among the suspects.
static bool is_whole(const mmk_suspects *suspects, uint32_t side) {
    const mmk_mesh *mesh = &suspects->mesh;
    return suspects->links[side] != MMK_NO_SIDE &&
           MMK_MIN(mmk_side_start(mesh, side), mmk_side_end(mesh, side)) < suspects->whole_count;
}

static uint32_t far_corner(const mmk_mesh *mesh, uint32_t side) {
    return mesh->triangles[side / 3].corner[(side + 2) % 3];
}

// Whether each edge is open, or has two different faces that agree.
static bool are_sound(const mmk_suspects *suspects) {
    const mmk_mesh *mesh = &suspects->mesh;
    for (uint32_t side = 0; side < 3 * mesh->triangle_count; side++) {
        uint32_t other = suspects->links[side];
        if (other == side || !is_whole(suspects, side))
            continue;
        if (suspects->links[other] != side || far_corner(mesh, side) == far_corner(mesh, other) ||
            mmk_side_start(mesh, side) == mmk_side_start(mesh, other))
            return false;
    }
    return true;
}

// The rim is the edges that their faces run along more often one way than the other. As many of
// them leave a vertex as arrive, so they make up loops.
typedef struct rim_edge {
    uint32_t end;
    uint32_t sibling; // another edge from the same vertex, plus one
} rim_edge;

typedef struct capping {
    mmk_task *task;
    const mmk_suspects *suspects;
    mmk_array edges, *caps;
    uint32_t *leaving; // for each vertex: an unused edge, plus one
    uint32_t *places;  // and its place on the path, plus one
    uint32_t *path;
} capping;

static bool list_rim(capping *job) {
    const mmk_mesh *mesh = &job->suspects->mesh;
    const uint32_t *links = job->suspects->links;
    for (uint32_t side = 0; side < 3 * mesh->triangle_count; side++) {
        if (!is_whole(job->suspects, side) || !mmk_side_ends_ring(links, side))
            continue;
        uint32_t ends[2] = {mmk_side_start(mesh, side), mmk_side_end(mesh, side)};
        int balance = 1;
        for (uint32_t other = links[side]; other != side; other = links[other])
            balance += mmk_side_start(mesh, other) == ends[0] ? 1 : -1;
        for (; balance != 0; balance += balance < 0 ? 1 : -1) {
            rim_edge *edge = mmk_array_push(job->task, &job->edges, 1, sizeof *edge);
            if (!edge)
                return false;
            *edge = (rim_edge){ends[balance > 0], job->leaving[ends[balance < 0]]};
            job->leaving[ends[balance < 0]] = (uint32_t)job->edges.count;
        }
    }
    return true;
}

// Halving leaves few large triangles and no long thin ones, unlike a fan.
static void cap_stretch(capping *job, uint32_t first, uint32_t last) {
    uint32_t middle = first + (last - first) / 2;
    mmk_triangle *cap =
        middle > first ? mmk_array_push(job->task, job->caps, 1, sizeof *cap) : NULL;
    if (!cap)
        return;
    const uint32_t *vertices = job->suspects->vertices, *path = job->path;
    *cap = (mmk_triangle){{vertices[path[first]], vertices[path[last]], vertices[path[middle]]}};
    cap_stretch(job, first, middle);
    cap_stretch(job, middle, last);
}

// Follows the rim, and caps a loop whenever the path meets itself.
static void cap_loops_from(capping *job, uint32_t vertex) {
    for (uint32_t length = 0;;) {
        uint32_t place = job->places[vertex];
        if (place) {
            cap_stretch(job, place - 1, length - 1);
            while (length >= place)
                job->places[job->path[--length]] = 0;
        }
        if (!job->leaving[vertex])
            return;
        job->path[length++] = vertex;
        job->places[vertex] = length;
        const rim_edge *edge = (const rim_edge *)job->edges.items + job->leaving[vertex] - 1;
        job->leaving[vertex] = edge->sibling;
        vertex = edge->end;
    }
}

static bool cap_holes(mmk_task *task, const mmk_suspects *suspects, mmk_array *caps) {
    size_t vertices = suspects->mesh.vertex_count;
    uint32_t *room = mmk_alloc_zeroed(task, 3 * vertices, sizeof *room);
    if (!room)
        return false;
    capping job = {task, suspects, {0}, caps, room, room + vertices, room + 2 * vertices};
    if (!list_rim(&job))
        return false;
    for (uint32_t vertex = 0; vertex < vertices && job.edges.items; vertex++)
        cap_loops_from(&job, vertex);
    mmk_free(job.edges.items);
    mmk_free(room);
    return mmk_ok(task);
}

static bool orient(mmk_task *task, mmk_solid *solid) {
    uint32_t *links = mmk_link_sides(task, &solid->faces);
    if (!links || !mmk_orient_faces(task, &solid->faces, links, &solid->orientation))
        return false;
    mmk_free(links);
    solid->faces = solid->orientation.mesh;
    return true;
}

mmk_solid *mmk_solid_create(mmk_task *task, const mmk_mesh *mesh) {
    mmk_solid *solid = mmk_alloc_zeroed(task, 1, sizeof *solid);
    mmk_suspects suspects;
    mmk_progress_span(task, 0, 0);
    if (!solid || !mmk_find_suspects(task, mesh, &suspects))
        return NULL;
    solid->source = mesh;
    solid->faces = *mesh;
    if (!are_sound(&suspects)) {
        mmk_suspects_free(&suspects);
        if (!orient(task, solid) || !mmk_find_suspects(task, &solid->faces, &suspects))
            return NULL;
    }
    bool done = cap_holes(task, &suspects, &solid->caps);
    mmk_suspects_free(&suspects);
    return done ? solid : NULL;
}

void mmk_solid_free(mmk_solid *solid) {
    if (!solid)
        return;
    mmk_orientation_free(&solid->orientation);
    mmk_free(solid->caps.items);
    mmk_free(solid);
}

double mmk_solid_winding_number(const mmk_solid *solid, mmk_vec3 point) {
    double sum = 0;
    for (size_t t = 0; t < solid->faces.triangle_count; t++) {
        mmk_vec3 corners[3];
        mmk_mesh_corners(&solid->faces, t, corners);
        sum += mmk_triangle_winding(corners, point);
    }
    return sum;
}
