// Copies triangles into the wide tree's leaves.
#include "ray/wide.h"

enum { LOOK_AHEAD = 24 };

MMK_INLINE void pack_leaf(const mmk_tracer *tracer, size_t first, size_t count) {
    const mmk_wide_tree *wide = tracer->structure;
    const mmk_scene *scene = tracer->scene;
    const uint32_t *primitives = wide->tree->order + first;
    const f64x4 centre = f64x4_load(tracer->extent.centre.at);
    const double scale = 1 / tracer->extent.radius;
    f32x4 corners[MMK_BVH_WIDTH][3];
    for (size_t i = 0; i < count; i++) {
        if (first + i + LOOK_AHEAD < scene->primitives.count)
            __builtin_prefetch(mmk_scene_primitive(scene, primitives[i + LOOK_AHEAD]));
        bool is_shape = mmk_scene_shape(scene, primitives[i]);
        for (int k = 0; k < 3; k++) {
            f64x4 at = is_shape ? f64x4_splat(NAN)
                                : f64x4_load(mmk_scene_corner(scene, primitives[i], k)->at);
            corners[i][k] = __builtin_convertvector((at - centre) * scale, f32x4);
        }
    }
    float *rows = wide->leaves + MMK_LEAF_ROWS * first;
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++)
            for (int axis = 0; axis < 3; axis++)
                rows[(3 * k + axis) * count + i] = corners[i][k][axis];
        // Biased as a normal float, since a neighbour's spare lanes may do arithmetic on it.
        uint32_t bits = primitives[i] | MMK_LEAF_NUMBER_BIAS;
        memcpy(&rows[9 * count + i], &bits, sizeof bits);
    }
}

void MMK_KERNEL(mmk_wide_pack)(const mmk_tracer *tracer, size_t first_node, size_t end_node) {
    const mmk_bvh_node *nodes = ((const mmk_wide_tree *)tracer->structure)->tree->nodes;
    for (const mmk_bvh_node *node = nodes + first_node; node < nodes + end_node; node++)
        for (uint32_t lane = 0; lane < node->child_count; lane++)
            if (node->leaf_size[lane])
                pack_leaf(tracer, node->child[lane], node->leaf_size[lane]);
}
