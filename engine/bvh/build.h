// What the parts of the wide tree's builder share.
#pragma once

#include "bvh/bvh.h"

// A primitive's box: the minimum, its number, and from lane 4 on the negated maximum, so that one
// minimum joins two boxes.
typedef f32x8 mmk_bvh_item;

// Added to the number, so that arithmetic on its lane never meets a slow denormal.
#define MMK_BVH_NUMBER_BIAS 0x20000000

// A run of items.
typedef struct mmk_bvh_span {
    uint32_t first, count;
    float area;                        // estimated, in units of the builder's own
    const struct mmk_bvh_span *halves; // NULL unless it is split already
} mmk_bvh_span;

// What one call makes: a single node of a large span, or all the nodes of a small one.
typedef struct mmk_bvh_piece {
    mmk_bvh_span span;
    int depth;
    bool whole;
    size_t parent; // the piece whose child it is,
    int lane;      // and which
    int worker;    // its nodes are in this worker's list, from `listed_at` on
    size_t listed_at, node_count;
    size_t placed_at;                     // in the finished tree
    mmk_bvh_span children[MMK_BVH_WIDTH]; // unless whole
} mmk_bvh_piece;

typedef struct mmk_bvh_builder {
    mmk_task *task;
    mmk_bvh_options options;
    mmk_bvh *tree;
    mmk_bvh_item *items;
    mmk_array *node_lists; // one a worker
} mmk_bvh_builder;

typedef void mmk_bvh_box_fn(const mmk_mesh *mesh, mmk_vec3 origin, size_t begin, size_t end,
                            mmk_bvh_item *items);
typedef void mmk_bvh_split_fn(const mmk_bvh_builder *builder, mmk_bvh_span span,
                              mmk_bvh_span halves[2]);
typedef void mmk_bvh_grow_fn(const mmk_bvh_builder *builder, mmk_bvh_piece *piece);
MMK_DECLARE_KERNEL(mmk_bvh_box_fn, mmk_bvh_box_triangles);
MMK_DECLARE_KERNEL(mmk_bvh_split_fn, mmk_bvh_split);
MMK_DECLARE_KERNEL(mmk_bvh_grow_fn, mmk_bvh_grow);

MMK_INLINE mmk_bvh_item mmk_bvh_numbered(f32x8 box, size_t number) {
    i32x8 bits = (i32x8)box;
    bits[3] = (int32_t)number + MMK_BVH_NUMBER_BIAS;
    return (f32x8)bits;
}

MMK_INLINE void mmk_bvh_set_lane(mmk_bvh_node *node, int lane, f32x8 box) {
    for (int axis = 0; axis < 3; axis++) {
        node->min[axis][lane] = box[axis];
        node->max[axis][lane] = -box[4 + axis];
    }
}

MMK_INLINE f32x8 mmk_bvh_node_box(const mmk_bvh_node *node) {
    f32x8 box = {0};
    for (int axis = 0; axis < 3; axis++) {
        box[axis] = f32x8_least(node->min[axis]);
        box[4 + axis] = -f32x8_greatest(node->max[axis]);
    }
    return box;
}
