// The tree of spheres over a pointshell (Barbic and James, "Six-DoF haptic rendering of contact
// between geometrically complex reduced deformable models", 2008).
#include "bvh/bvh.h"
#include "haptic/shell.h"

static mmk_bvh *tree_of_points(mmk_task *task, const mmk_shell *shell, float spacing) {
    mmk_bvh_box *boxes = mmk_alloc(task, shell->count, sizeof *boxes);
    if (!boxes)
        return NULL;
    for (size_t i = 0; i < shell->count; i++)
        for (int axis = 0; axis < 3; axis++) {
            boxes[i].min[axis] = shell->points[i].at[axis] - spacing;
            boxes[i].max[axis] = shell->points[i].at[axis] + spacing;
        }
    mmk_bvh *tree =
        mmk_bvh_build(task, boxes, shell->count, &(mmk_bvh_options){.leaf_size = 8, .quick = true});
    mmk_free(boxes);
    return tree;
}

// `firsts` has the number of each node's first sphere.
static mmk_sphere sphere_of_lane(const mmk_bvh *tree, const uint32_t *firsts,
                                 const mmk_bvh_node *node, uint32_t lane) {
    uint32_t child = node->child[lane], size = node->leaf_size[lane];
    mmk_sphere sphere = {0, child, size, child, child + size};
    if (!size) {
        const mmk_bvh_node *below = &tree->nodes[child];
        sphere = (mmk_sphere){0, (uint32_t)tree->primitive_count + firsts[child],
                              below->child_count, below->first, below->first + below->count};
    }
    for (int axis = 0; axis < 3; axis++)
        sphere.middle[axis] = (node->min[axis][lane] + node->max[axis][lane]) / 2;
    return sphere;
}

static bool list_spheres(mmk_task *task, const mmk_bvh *tree, mmk_shell *shell) {
    uint32_t *firsts = mmk_alloc(task, tree->node_count, sizeof *firsts);
    if (!firsts)
        return false;
    shell->sphere_count = 1;
    for (size_t i = 0; i < tree->node_count; i++) {
        firsts[i] = shell->sphere_count;
        shell->sphere_count += tree->nodes[i].child_count;
    }
    shell->spheres = mmk_alloc(task, shell->sphere_count, sizeof *shell->spheres);
    if (!shell->spheres)
        return false;
    shell->spheres[0] =
        (mmk_sphere){0, shell->count + 1, tree->nodes[0].child_count, 0, shell->count};
    for (size_t i = 0; i < tree->node_count; i++)
        for (uint32_t lane = 0; lane < tree->nodes[i].child_count; lane++)
            shell->spheres[firsts[i] + lane] = sphere_of_lane(tree, firsts, &tree->nodes[i], lane);
    mmk_free(firsts);
    return true;
}

bool mmk_grow_spheres(mmk_task *task, mmk_shell *shell, double spacing) {
    mmk_bvh *tree = tree_of_points(task, shell, (float)spacing);
    mmk_shell_point *sorted =
        tree && list_spheres(task, tree, shell)
            ? mmk_alloc(task, shell->count + shell->sphere_count, sizeof *sorted)
            : NULL;
    if (!sorted)
        return false;
    for (size_t i = 0; i < shell->count; i++)
        sorted[i] = shell->points[tree->order[i]];
    mmk_free(shell->points);
    mmk_bvh_free(tree);
    shell->points = sorted;
    return mmk_fit_spheres(task, shell);
}

static const mmk_shell_point *choose_centre(const mmk_shell *shell, const mmk_sphere *sphere) {
    mmk_vec3 middle = mmk_vec(sphere->middle[0], sphere->middle[1], sphere->middle[2]);
    const mmk_shell_point *best = &shell->points[sphere->begin];
    double least = INFINITY;
    for (const mmk_shell_point *point = best; point < shell->points + sphere->end; point++) {
        mmk_vec3 offset = mmk_sub(mmk_shell_place(point, 0), middle);
        double away = mmk_dot(offset, offset);
        if (point->sharpness > best->sharpness ||
            (point->sharpness == best->sharpness && away < least))
            best = point, least = away;
    }
    return best;
}

static void enclose_points(const mmk_shell *shell, const mmk_shell_point *centre, double inset,
                           mmk_sphere *sphere) {
    mmk_vec3 from = mmk_shell_place(centre, inset);
    mmk_vec3 outward = mmk_vec_of_bytes(centre->normal, -1.0 / MMK_NORMAL_STEPS);
    mmk_box box = {0};
    double most = 0, bulge = 0;
    for (uint32_t i = sphere->begin; i < sphere->end; i++) {
        mmk_vec3 offset = mmk_sub(mmk_shell_place(&shell->points[i], inset), from);
        box = mmk_box_grow(box, offset);
        most = mmk_max(most, mmk_dot(offset, offset));
        bulge = mmk_max(bulge, mmk_dot(offset, outward));
    }
    sphere->radius = (float)mmk_max(sphere->radius, sqrt(most));
    sphere->bulge = (float)mmk_max(sphere->bulge, bulge);
    for (int axis = 0; axis < 3; axis++) {
        sphere->low[axis] = (float)mmk_min(sphere->low[axis], box.min.at[axis]);
        sphere->high[axis] = (float)mmk_max(sphere->high[axis], box.max.at[axis]);
    }
}

// A sphere that holds its points at both ends of their retreat holds them all the way.
static void fit_spheres(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const mmk_shell *shell = context;
    for (size_t index = begin; index < end; index++) {
        mmk_sphere *sphere = &shell->spheres[index];
        const mmk_shell_point *centre = choose_centre(shell, sphere);
        for (int inset = 0; inset <= (shell->retreat > 0); inset++)
            enclose_points(shell, centre, inset, sphere);
        shell->points[shell->count + index] = *centre;
    }
}

bool mmk_fit_spheres(mmk_task *task, mmk_shell *shell) {
    return mmk_parallel_for(task, shell->sphere_count, 8, fit_spheres, shell);
}
