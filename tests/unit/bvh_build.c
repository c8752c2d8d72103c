// The wide tree's builder: its shape, its boxes, and that nothing changes them.
#include "support/fixtures.h"

#include "bvh/bvh.h"

typedef struct audit {
    const mmk_bvh *tree;
    const mmk_bvh_box *boxes;
    int leaf_size;
    size_t nodes;
    uint8_t *seen;
} audit;

static void assert_holds(const mmk_bvh_node *node, uint32_t lane, mmk_bvh_box box) {
    for (int axis = 0; axis < 3; axis++)
        assert_true(node->min[axis][lane] <= box.min[axis] &&
                    node->max[axis][lane] >= box.max[axis]);
}

static void audit_node(audit *check, uint32_t index, int depth) {
    const mmk_bvh_node *node = &check->tree->nodes[index];
    assert_in_range(depth, 1, MMK_BVH_MAX_DEPTH);
    check->nodes++;
    uint32_t total = 0;
    for (uint32_t lane = 0; lane < node->child_count; lane++) {
        uint32_t first = node->child[lane], count = node->leaf_size[lane];
        assert_true(count <= (uint32_t)check->leaf_size);
        if (!count) {
            assert_in_range(first, index + 1, check->tree->node_count - 1);
            audit_node(check, first, depth + 1);
            count = check->tree->nodes[first].count;
            first = check->tree->nodes[first].first;
        }
        assert_true(first >= node->first && first + count <= node->first + node->count);
        for (uint32_t i = first; i < first + count; i++) {
            assert_holds(node, lane, check->boxes[check->tree->order[i]]);
            check->seen[check->tree->order[i]] += node->leaf_size[lane] > 0;
        }
        total += count;
    }
    assert_int_equal(total, node->count);
    for (uint32_t lane = node->child_count; lane < MMK_BVH_WIDTH; lane++)
        assert_true(node->min[0][lane] > node->max[0][lane]);
}

static void assert_same_tree(const mmk_bvh *a, const mmk_bvh *b) {
    assert_int_equal(a->node_count, b->node_count);
    assert_memory_equal(a->order, b->order, a->primitive_count * sizeof *a->order);
    for (size_t i = 0; i < a->node_count; i++)
        assert_memory_equal(&a->nodes[i], &b->nodes[i], offsetof(mmk_bvh_node, child_count));
}

static void check_trees(mmk_task *task, const mmk_bvh_box *boxes, size_t count) {
    const mmk_bvh_options all[] = {{1, false}, {4, false}, {8, true}, {255, true}};
    for (size_t i = 0; i < MMK_COUNT(all); i++) {
        audit check = {mmk_bvh_build(task, boxes, count, &all[i]), boxes, all[i].leaf_size, 0,
                       mmk_alloc_zeroed(task, count, 1)};
        audit_node(&check, 0, 1);
        assert_int_equal(check.nodes, check.tree->node_count);
        for (size_t k = 0; k < count; k++)
            assert_int_equal(check.seen[k], 1);
        mmk_task *plain = new_task(1, MMK_ISA_BASELINE);
        assert_same_tree(check.tree, mmk_bvh_build(plain, boxes, count, &all[i]));
        mmk_task_destroy(plain);
    }
}

static mmk_bvh_box cube_at(mmk_vec3 at, double side) {
    return (mmk_bvh_box){{at.x, at.y, at.z}, {at.x + side, at.y + side, at.z + side}};
}

static void random_boxes_of_any_count(void **state) {
    static mmk_bvh_box boxes[30000];
    uint64_t seed = 1;
    for (size_t i = 0; i < MMK_COUNT(boxes); i++)
        boxes[i] = cube_at(random_point(&seed, -1, 1), random_between(&seed, 0, 0.05));
    for (size_t count = 1; count <= MMK_COUNT(boxes); count += count / 2 + 1)
        check_trees(*state, boxes, count);
}

static void awkward_boxes_stay_shallow(void **state) {
    static mmk_bvh_box boxes[6000];
    for (int shape = 0; shape < 4; shape++) {
        uint64_t seed = 2;
        for (int i = 0; i < 6000; i++) {
            mmk_vec3 rising = {0};
            rising.at[i % 3] = ldexp(1, i / 3 % 250 - 125);
            const mmk_bvh_box shapes[] = {cube_at(mmk_vec(1, 2, 3), 1),
                                          cube_at(random_point(&seed, 0, 1), i == 77 ? 1e30 : 0),
                                          cube_at(rising, 0),
                                          cube_at(random_point(&seed, 0, 1), INFINITY)};
            boxes[i] = shapes[shape];
        }
        check_trees(*state, boxes, MMK_COUNT(boxes));
    }
}

static void a_far_mesh_lies_within_its_leaves(void **state) {
    static mmk_vec3 corners[3000];
    uint64_t seed = 3;
    for (size_t i = 0; i < MMK_COUNT(corners); i++)
        corners[i] = mmk_add(random_point(&seed, 0, 1), mmk_vec(5e6, -4e6, 0));
    const mmk_mesh *mesh = mesh_of_corners(*state, corners, 1000);
    const mmk_bvh *tree = mmk_bvh_of_mesh(*state, mesh, &(mmk_bvh_options){.leaf_size = 1});
    for (const mmk_bvh_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++)
        for (int lane = 0; lane < MMK_BVH_WIDTH; lane++) {
            if (!node->leaf_size[lane])
                continue;
            mmk_box box = mmk_box_empty();
            for (int i = 0; i < 3; i++)
                box = mmk_box_grow(
                    box, mmk_sub(corners[3 * tree->order[node->child[lane]] + i], tree->origin));
            for (int axis = 0; axis < 3; axis++) {
                assert_near(box.min.at[axis] - node->min[axis][lane], 1e-7, 1e-7);
                assert_near(node->max[axis][lane] - box.max.at[axis], 1e-7, 1e-7);
            }
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        task_test(random_boxes_of_any_count),
        task_test(awkward_boxes_stay_shallow),
        task_test(a_far_mesh_lies_within_its_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
