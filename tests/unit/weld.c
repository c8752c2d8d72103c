// Welding a mesh that one far vertex squeezes into a corner of its own box.
#include "support/fixtures.h"

static void a_far_outlier_changes_only_the_tolerance(void **state) {
    enum { SIDE = 100, COUNT = SIDE * SIDE };
    static mmk_vec3 corners[3 * COUNT + 3] = {{{0, 0, 0}}, {{1e9, 0, 0}}, {{0, 1e9, 0}}};
    uint64_t seed = 9;
    // The tolerance is 1, and the clusters are 4 apart.
    for (int i = 0; i < COUNT; i++) {
        int row = i / SIDE, column = i % SIDE;
        for (int corner = 0; corner < 3; corner++)
            corners[3 + 3 * i + corner] =
                mmk_add(mmk_vec(10 + 4 * row, 10 + 4 * column, 0), random_point(&seed, 0, 0.99));
    }
    const mmk_mesh *mesh = mesh_of_corners(*state, corners, COUNT + 1);
    assert_int_equal(mesh->vertex_count, COUNT + 3);
    for (size_t t = 1; t <= COUNT; t++)
        for (int corner = 0; corner < 3; corner++)
            assert_int_equal(mesh->triangles[t].corner[corner], t + 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {task_test(a_far_outlier_changes_only_the_tolerance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
