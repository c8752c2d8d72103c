// Spreads a given number of points over a mesh. Corners and edges are served first, since they
// touch first; the faces get the rest, as a Fibonacci lattice on each.
#include "haptic/shell.h"

#include "bvh/bvh.h"
#include "haptic/creases.h"
#include "mesh/solid.h"

typedef enum stratum { CORNERS, SHARP_EDGES, VERTICES, EDGES, FACES } stratum;

typedef struct sampling {
    mmk_task *task;
    mmk_shell *shell;
    mmk_creases creases;
    const uint32_t *order; // of the triangles, so that neighbours share out what is left over
    double spacing;        // in mesh units
    double inward;         // takes a face's normal to the inward one
    uint32_t made;
} sampling;

static double side_length(const mmk_mesh *mesh, uint32_t side) {
    return mmk_length(mmk_sub(mesh->vertices[mmk_side_end(mesh, side)],
                              mesh->vertices[mmk_side_start(mesh, side)]));
}

// How many points the side's vertex, edge or face would like.
static double claim_of(const sampling *job, stratum kind, uint32_t side) {
    const mmk_creases *creases = &job->creases;
    if (kind == FACES)
        return side % 3 ? 0 : mmk_length(mmk_face_normal(creases->mesh, side / 3));
    if (kind == CORNERS || kind == VERTICES) {
        const mmk_crease_vertex *vertex = mmk_bent_vertex(creases, side);
        return vertex && mmk_is_corner(vertex) == (kind == CORNERS);
    }
    float bend = creases->bends[side];
    return bend > MMK_FLAT_BEND && (bend > MMK_SHARP_BEND) == (kind == SHARP_EDGES)
               ? side_length(creases->mesh, side) / job->spacing
               : 0;
}

static void add_point(sampling *job, mmk_vec3 place, mmk_vec3 normal, mmk_feature feature,
                      int sharpness) {
    mmk_shell *shell = job->shell;
    mmk_shell_point *point = &shell->points[job->made++];
    *point = (mmk_shell_point){.feature = feature, .sharpness = (uint8_t)sharpness};
    place = mmk_scale(mmk_sub(place, shell->grip), 1 / shell->voxel_size);
    shell->radius = mmk_max(shell->radius, mmk_length(place));
    normal = mmk_scale(mmk_normalize(normal), job->inward * MMK_NORMAL_STEPS);
    for (int axis = 0; axis < 3; axis++) {
        point->at[axis] = (float)place.at[axis];
        point->normal[axis] = (int8_t)(normal.at[axis] + copysign(0.5, normal.at[axis]));
    }
}

// The lattice fans out from the corner opposite the shortest side, which shears it least.
static void cover_face(sampling *job, uint32_t triangle, size_t count) {
    const mmk_mesh *mesh = job->creases.mesh;
    mmk_vec3 corners[3], normal = mmk_face_normal(mesh, triangle);
    mmk_mesh_corners(mesh, triangle, corners);
    double lengths[3];
    int base = 0;
    for (int i = 0; i < 3; i++) {
        lengths[i] = side_length(mesh, 3 * triangle + i);
        base = lengths[i] < lengths[base] ? i : base;
    }
    bool is_small = mmk_max(lengths[(base + 1) % 3], lengths[(base + 2) % 3]) <
                    2 * mmk_max(job->spacing, job->shell->voxel_size);
    for (size_t i = 0; i < count; i++) {
        double across = 0.6180339887498949 * job->made;
        mmk_vec3 on_base =
            mmk_point_between(corners[base], corners[(base + 1) % 3], across - floor(across));
        double out = sqrt(((double)i + 0.5) / (double)count);
        add_point(job, mmk_point_between(corners[(base + 2) % 3], on_base, out), normal,
                  is_small ? MMK_ON_VERTEX : MMK_ON_FACE, 0);
    }
}

static void cover_side(sampling *job, stratum kind, uint32_t side, size_t count) {
    const mmk_creases *creases = &job->creases;
    const mmk_mesh *mesh = creases->mesh;
    uint32_t start = mmk_side_start(mesh, side);
    if (kind == CORNERS || kind == VERTICES) {
        add_point(job, mesh->vertices[start], creases->vertices[start].normal, MMK_ON_VERTEX,
                  kind == CORNERS ? 2 : 0);
        return;
    }
    mmk_vec3 normal = mmk_add(mmk_normalize(mmk_face_normal(mesh, side / 3)),
                              mmk_normalize(mmk_face_normal(mesh, creases->links[side] / 3)));
    bool is_short = side_length(mesh, side) < 2 * job->shell->voxel_size;
    for (size_t i = 0; i < count; i++)
        add_point(job,
                  mmk_point_between(mesh->vertices[start], mesh->vertices[mmk_side_end(mesh, side)],
                                    ((double)i + 0.5) / (double)count),
                  normal, is_short ? MMK_ON_VERTEX : MMK_ON_EDGE, kind == SHARP_EDGES);
}

// Claims are laid end to end, and each gets the points that fall on it.
static void cover_stratum(sampling *job, stratum kind) {
    size_t sides = 3 * job->creases.mesh->triangle_count;
    double total = 0, passed = 0;
    for (size_t i = 0; i < sides; i++)
        total += claim_of(job, kind, 3 * job->order[i / 3] + i % 3);
    uint32_t first = job->made, all = job->shell->count;
    double share = kind == FACES ? all - first : mmk_min(total, floor(0.2 * all));
    for (size_t i = 0; i < sides && share > 0; i++) {
        if (i % 4096 == 0 && !mmk_progress(job->task, (double)job->made / all))
            return;
        uint32_t side = 3 * job->order[i / 3] + i % 3;
        passed += claim_of(job, kind, side);
        size_t count = (size_t)(passed * (share / total) + 0.5) - (job->made - first);
        if (count > 0 && kind == FACES)
            cover_face(job, side / 3, count);
        else if (count > 0)
            cover_side(job, kind, side, count);
    }
}

bool mmk_sample_shell(mmk_task *task, const mmk_solid *tool, mmk_shell *shell) {
    const mmk_mesh *mesh = &tool->faces;
    double area = 0, volume = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        mmk_vec3 normal = mmk_face_normal(mesh, i);
        area += mmk_length(normal) / 2;
        volume += mmk_dot(normal, mmk_sub(mesh->vertices[mesh->triangles[i].corner[0]],
                                          mmk_box_centre(tool->source->bounds)));
    }
    if (!(area > 0))
        return mmk_fail(task, MMK_BAD_INPUT, "the tool has no area to put points on");
    mmk_bvh *tree = mmk_bvh_of_mesh(task, mesh, &(mmk_bvh_options){.leaf_size = 4, .quick = true});
    shell->points = mmk_alloc(task, shell->count, sizeof *shell->points);
    if (!tree || !shell->points)
        return false;
    sampling job = {task, shell, .order = tree->order, .spacing = sqrt(area / shell->count),
                    .inward = volume < 0 ? 1 : -1};
    mmk_find_creases(task, mesh, &job.creases);
    for (stratum kind = CORNERS; kind <= FACES && mmk_ok(task); kind++)
        cover_stratum(&job, kind);
    mmk_creases_free(&job.creases);
    mmk_bvh_free(tree);
    return mmk_ok(task) && mmk_grow_spheres(task, shell, job.spacing / shell->voxel_size);
}
