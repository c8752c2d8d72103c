// Interiors, solids and thin surfaces: known counts, and brute-force winding numbers.
#include "support/shapes.h"

#ifdef __SANITIZE_ADDRESS__
static const double effort = 5e5;
#else
static const double effort = 4e6;
#endif

static mmk_grid *interior_of(mmk_task *task, const mmk_mesh *mesh, const mmk_lattice *lattice) {
    mmk_solid *solid = mmk_solid_create(task, mesh);
    mmk_grid *grid = mmk_voxelize_interior(task, solid, lattice, NULL);
    require(grid);
    mmk_solid_free(solid);
    return grid;
}

static uint64_t count_inside(mmk_task *task, const heap *shape, int resolution) {
    const mmk_mesh *mesh = mesh_of_heap(task, shape);
    mmk_lattice lattice = lattice_over(task, mesh->bounds, resolution);
    return mmk_grid_count(interior_of(task, mesh, &lattice));
}

static mmk_voxel_check assert_interior_right(mmk_task *task, const mmk_mesh *mesh,
                                             const mmk_lattice *lattice, double visits) {
    mmk_grid *grid = interior_of(task, mesh, lattice);
    mmk_voxel_check check;
    assert_true(mmk_check_interior(task, mmk_solid_create(task, mesh), grid, NULL, visits, &check));
    assert_int_equal(check.missed, 0);
    assert_int_equal(check.wrong, 0);
    mmk_grid_free(grid);
    return check;
}

static void a_cube_has_its_known_counts(void **state) {
    const mmk_mesh *cube = mmk_mesh_sample(*state, "cube");
    static const uint64_t sides[] = {1, 8, 63, 64, 65, 200, 2100};
    for (size_t i = 0; i < MMK_COUNT(sides); i++) {
        mmk_lattice own = lattice_over(*state, cube->bounds, (int)sides[i]);
        uint64_t all = sides[i] * sides[i] * sides[i], hollow = sides[i] > 1 ? sides[i] - 2 : 0;
        assert_int_equal(mmk_grid_count(mmk_voxelize_solid(*state, cube, &own)), all);
        mmk_grid *thin = mmk_voxelize_thin(*state, mmk_bin_triangles(*state, cube, &own));
        assert_int_equal(mmk_grid_count(thin), all - hollow * hollow * hollow);
    }
    mmk_lattice wide = lattice_over(*state, (mmk_box){{{-1, -1, -1}}, {{2, 2, 2}}}, 6);
    assert_int_equal(mmk_grid_count(interior_of(*state, cube, &wide)), 8);
    mmk_lattice within = lattice_over(*state, (mmk_box){{{.2, .2, .2}}, {{.3, .3, .3}}}, 130);
    assert_int_equal(mmk_grid_count(mmk_voxelize_solid(*state, cube, &within)), 130 * 130 * 130);
}

static void an_inner_box_is_a_cavity_only_if_it_faces_inwards(void **state) {
    for (int outer = OUTWARDS; outer <= INWARDS; outer++)
        for (int inner = OUTWARDS; inner <= INWARDS; inner++) {
            heap shape = {.count = 0};
            add_cube(&shape, 0, 4, outer);
            add_cube(&shape, 1, 3, inner);
            uint64_t expected = 1000000 - (inner == outer ? 0 : 125000);
            assert_int_equal(count_inside(*state, &shape, 100), expected);
            // Most of each box's area still faces as it did.
            for (size_t face = 0; face < 24; face += 3)
                flip_triangle(&shape, face);
            assert_int_equal(count_inside(*state, &shape, 100), expected);
        }
}

static void coincident_faces_count_once(void **state) {
    for (int first = 0; first < 4; first++)
        for (int second = 0; second < 4; second++) {
            heap shape = {.count = 0};
            add_cube(&shape, 0, 4, first);
            add_cube(&shape, 0, 4, second);
            assert_int_equal(count_inside(*state, &shape, 8), 512);
            // Only an outer box that counts once, and faces outwards, is undone by this one.
            add_cube(&shape, 1, 3, INWARDS);
            assert_int_equal(count_inside(*state, &shape, 8), first & second & INWARDS ? 512 : 448);
        }
}

static void abutting_and_overlapping_boxes_are_full(void **state) {
    static heap blocks, pile;
    for (int i = 0; i < 64; i++) {
        mmk_vec3 low = mmk_vec(i >> 4, i >> 2 & 3, i & 3);
        add_box(&blocks, low, mmk_add(low, mmk_vec(1, 1, 1)), i % 3 ? OUTWARDS : RECUT);
        add_cube(&pile, i * 1e-4, 4 - i * 1e-4, OUTWARDS);
    }
    assert_int_equal(count_inside(*state, &blocks, 80), 80 * 80 * 80);
    assert_int_equal(count_inside(*state, &pile, 80), 80 * 80 * 80);
}

// Caps then run through centres, and the grid's own planes.
static void open_boxes_match_brute_force(void **state) {
    heap whole = {.count = 0};
    add_cube(&whole, 0, 1, OUTWARDS);
    mmk_lattice lattice =
        lattice_over(*state, (mmk_box){{{-.25, -.25, -.25}}, {{1.25, 1.25, 1.25}}}, 15);
    for (unsigned sides = 1; sides < 64; sides++) {
        heap shape = {.count = 0};
        for (int i = 0; i < 36; i++)
            if (sides >> i / 6 & 1)
                shape.corners[shape.count++] = whole.corners[i];
        shape.count /= 3;
        assert_near(
            assert_interior_right(*state, mesh_of_heap(*state, &shape), &lattice, 1e6).share, 1, 0);
    }
}

static void triangle_soups_match_brute_force(void **state) {
    uint64_t seed = 3, expected = 0;
    for (int round = 0; round < 12; round++) {
        heap shape = {.count = 8 << round % 4};
        double reach = round < 8 ? 0.2 : 30;
        for (size_t i = 0; i < 3 * shape.count; i++)
            shape.corners[i] = random_point(&seed, -reach, 1 + reach);
        mmk_lattice lattice = lattice_over(*state, (mmk_box){.max = {{1, 0.8, 1}}}, 30 + 9 * round);
        expected +=
            assert_interior_right(*state, mesh_of_heap(*state, &shape), &lattice, effort / 4)
                .expected;
    }
    assert_true(expected > 1000);
}

static void public_meshes_match_brute_force(void **state) {
    for (const char *const *name = test_meshes; *name; name++) {
        const mmk_mesh *mesh = load_test_data(*state, *name);
        mmk_box middle = {mmk_box_centre(mesh->bounds), mesh->bounds.max};
        middle.min = mmk_box_centre((mmk_box){mesh->bounds.min, middle.min});
        mmk_lattice whole = lattice_over(*state, mesh->bounds, 150);
        mmk_lattice part = lattice_over(*state, middle, 70);
        assert_true(assert_interior_right(*state, mesh, &whole, effort).expected > 0);
        assert_interior_right(*state, mesh, &part, effort / 2);
    }
}

static void the_check_finds_a_wrong_interior(void **state) {
    heap full = {.count = 0}, hollow;
    add_cube(&full, 0, 4, OUTWARDS);
    hollow = full;
    add_cube(&hollow, 1, 3, INWARDS);
    const mmk_mesh *meshes[] = {mesh_of_heap(*state, &full), mesh_of_heap(*state, &hollow)};
    mmk_lattice lattice = lattice_over(*state, meshes[0]->bounds, 8);
    for (int i = 0; i < 2; i++) {
        mmk_voxel_check check;
        assert_true(mmk_check_interior(*state, mmk_solid_create(*state, meshes[i]),
                                       interior_of(*state, meshes[!i], &lattice), NULL, 1e6,
                                       &check));
        assert_int_equal(i ? check.wrong : check.missed, 64);
    }
}

static void no_step_crosses_a_thin_surface(void **state) {
    for (size_t i = 0; mmk_mesh_sample_name(i); i++) {
        const mmk_mesh *mesh = mmk_mesh_sample(*state, mmk_mesh_sample_name(i));
        mmk_lattice lattice = lattice_over(*state, mesh->bounds, 90);
        const mmk_bins *bins = mmk_bin_triangles(*state, mesh, &lattice);
        const mmk_grid *thin = mmk_voxelize_thin(*state, bins);
        const mmk_grid *inside = interior_of(*state, mesh, &lattice);
        for (int at = 0; at < 90 * 90 * 90; at++) {
            int x = at / 8100, y = at / 90 % 90, z = at % 90;
            if (mmk_grid_get(thin, x, y, z) || !mmk_grid_get(inside, x, y, z))
                continue;
            for (int side = 0; side < 6; side++) {
                int next[3] = {x, y, z};
                next[side / 2] += side % 2 ? 1 : -1;
                assert_true(mmk_grid_get(inside, next[0], next[1], next[2]) ||
                            mmk_grid_get(thin, next[0], next[1], next[2]));
            }
        }
        mmk_voxel_check check;
        assert_true(mmk_check_thin(*state, bins, thin, &check));
        assert_int_equal(check.missed + check.wrong, 0);
        assert_true(check.extra < check.expected / 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        task_test(a_cube_has_its_known_counts),
        task_test(an_inner_box_is_a_cavity_only_if_it_faces_inwards),
        task_test(coincident_faces_count_once),
        task_test(abutting_and_overlapping_boxes_are_full),
        task_test(open_boxes_match_brute_force),
        task_test(triangle_soups_match_brute_force),
        task_test(public_meshes_match_brute_force),
        task_test(the_check_finds_a_wrong_interior),
        task_test(no_step_crosses_a_thin_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
