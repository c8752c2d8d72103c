// Walking a kd-tree, front to back.
#include "ray/kd.h"

typedef struct visit {
    const mmk_kd_node *node;
    double enter, leave;
} visit;

static void trace(const mmk_tracer *tracer, const mmk_batch *batch, mmk_search *search) {
    const mmk_kd_tree *tree = tracer->structure;
    mmk_course course = mmk_course_of(&tracer->extent, search);
    visit stack[MMK_MAX_KD_DEPTH + 1];
    stack[0] = (visit){&tree->root, course.enter, course.leave};
    for (int top = course.enter <= course.leave; top > 0;) {
        visit at = stack[--top];
        if (at.enter > search->t)
            continue;
        for (; at.node->axis != MMK_KD_LEAF; search->nodes++) {
            // The ray's thickness makes the two sides overlap a little, so that one that runs
            // within the plane visits both.
            double inverse = course.inverse[at.node->axis];
            double cross = (at.node->split - course.origin[at.node->axis]) * inverse;
            double slack = course.thickness * fabs(inverse);
            const mmk_kd_node *near = at.node->children + (inverse < 0);
            visit far = {at.node->children + (inverse > 0), mmk_max(at.enter, cross - slack),
                         at.leave};
            if (cross + slack < at.enter) {
                at = far;
                continue;
            }
            stack[top] = far;
            top += far.enter <= far.leave;
            at = (visit){near, at.enter, mmk_min(at.leave, cross + slack)};
        }
        if (mmk_offer_each(tracer, batch, search, at.node->primitives, at.node->count))
            return;
    }
}

static void release(void *structure) {
    mmk_kd_tree *tree = structure;
    for (int i = 0; i < tree->store_count; i++)
        mmk_arena_free(&tree->stores[i].arena);
    mmk_free(tree);
}

static void write_node(const mmk_tracer *tracer, FILE *file, const mmk_kd_node *node, mmk_box cell,
                       int depth) {
    mmk_write_tree_box(tracer, file, depth, cell);
    if (node->axis == MMK_KD_LEAF) {
        mmk_write_tree_leaf(file, node->primitives, node->count);
        return;
    }
    fprintf(file, " %c = %.9g\n", 'x' + node->axis,
            node->split + tracer->extent.centre.at[node->axis]);
    mmk_box below = cell, above = cell;
    below.max.at[node->axis] = above.min.at[node->axis] = node->split;
    write_node(tracer, file, &node->children[0], below, depth + 1);
    write_node(tracer, file, &node->children[1], above, depth + 1);
}

static void write_tree(const mmk_tracer *tracer, FILE *file) {
    const mmk_kd_tree *tree = tracer->structure;
    write_node(tracer, file, &tree->root, mmk_extent_box(&tracer->extent), 0);
}

const mmk_method mmk_kd_sah_method = {"kd-sah", mmk_kd_build, release, trace,
                                      .write_tree = write_tree};
const mmk_method mmk_kd_median_method = {"kd-median", mmk_kd_build, release, trace,
                                         .write_tree = write_tree};
