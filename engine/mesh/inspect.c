// Area, edges, components and volume.
#include "mesh/edges.h"

#include <meshmark/inspect.h>

typedef enum facing { UNSEEN, AS_STORED, REVERSED } facing;

typedef struct survey {
    const mmk_mesh *mesh;
    const uint32_t *links;
    uint8_t *facings;  // relative to the first face of the component
    uint32_t *pending; // faces to visit
} survey;

static void count_edges(const survey *walk, mmk_mesh_report *report) {
    size_t manifold_sides = 0;
    for (uint32_t side = 0; side < 3 * walk->mesh->triangle_count; side++) {
        uint32_t next = walk->links[side];
        // A ring rises from side to side, and falls just once.
        if (next == side)
            report->open_edges++;
        else if (mmk_side_has_partner(walk->links, side))
            manifold_sides++;
        else if (next < side)
            report->non_manifold_edges++;
    }
    report->watertight = manifold_sides > 0 && !report->open_edges && !report->non_manifold_edges;
}

// Visits the component of `seed`, and returns its signed volume once all its faces are turned the
// way that most of its area faces.
static double walk_component(const survey *walk, uint32_t seed, double *area) {
    const mmk_mesh *mesh = walk->mesh;
    mmk_vec3 base = mesh->vertices[mesh->triangles[seed].corner[0]];
    double volume = 0, area_facing[3] = {0};
    size_t waiting = 0;
    walk->facings[seed] = AS_STORED;
    walk->pending[waiting++] = seed;
    while (waiting > 0) {
        uint32_t face = walk->pending[--waiting];
        facing way = walk->facings[face];
        mmk_vec3 p[3];
        mmk_mesh_corners(mesh, face, p);
        mmk_vec3 normal = mmk_normal(p[0], p[1], p[2]);
        area_facing[way] += mmk_length(normal) / 2;
        volume += (way == AS_STORED ? 1 : -1) * mmk_dot(normal, mmk_sub(p[0], base));

        // Neighbours that face the same way run along their edge in opposite directions.
        for (uint32_t side = 3 * face; side < 3 * face + 3; side++) {
            uint32_t other = walk->links[side];
            if (walk->facings[other / 3] != UNSEEN)
                continue;
            bool agrees = mmk_side_start(mesh, side) != mmk_side_start(mesh, other);
            walk->facings[other / 3] = agrees ? way : AS_STORED + REVERSED - way;
            walk->pending[waiting++] = other / 3;
        }
    }
    *area += area_facing[AS_STORED] + area_facing[REVERSED];
    return (area_facing[AS_STORED] >= area_facing[REVERSED] ? volume : -volume) / 6;
}

bool mmk_mesh_inspect(mmk_task *task, const mmk_mesh *mesh, mmk_mesh_report *report) {
    *report = (mmk_mesh_report){0};
    mmk_progress_span(task, 0, 0);
    uint32_t *links = mmk_link_sides(task, mesh);
    survey walk = {.mesh = mesh,
                   .links = links,
                   .facings = mmk_alloc_zeroed(task, mesh->triangle_count, sizeof *walk.facings),
                   .pending = mmk_alloc(task, mesh->triangle_count, sizeof *walk.pending)};
    if (!links || !walk.facings || !walk.pending)
        return false;
    count_edges(&walk, report);

    double volume = 0;
    for (uint32_t face = 0; face < mesh->triangle_count; face++)
        if (walk.facings[face] == UNSEEN && links[3 * face] != MMK_NO_SIDE) {
            volume += walk_component(&walk, face, &report->area);
            report->components++;
        }
    report->volume = report->watertight ? fabs(volume) : NAN;
    mmk_free(walk.pending);
    mmk_free(walk.facings);
    mmk_free(links);
    return true;
}
