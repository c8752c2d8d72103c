// Every method against the naive one, and the naive one against closed forms.
#include "support/fixtures.h"

#include <meshmark/render.h>

#ifdef __SANITIZE_ADDRESS__
enum { RAYS = 300, IMAGE_SIDE = 40 };
#else
enum { RAYS = 1500, IMAGE_SIDE = 75 };
#endif

static const double sizes[] = {1e-6, 1, 1e8};

static mmk_hits *cast(mmk_task *task, const mmk_scene *scene, mmk_tracer_options options,
                      const mmk_ray *rays, size_t count, mmk_query query) {
    mmk_tracer *tracer = mmk_tracer_build(task, scene, &options);
    require(tracer);
    mmk_hits *hits = mmk_cast_rays(task, tracer, rays, count, query);
    mmk_tracer_free(tracer);
    return hits;
}

static void assert_same_hits(const mmk_hits *found, const mmk_hits *expected, const char *method) {
    for (size_t i = 0; i < MMK_MIN(found->count, expected->count); i++) {
        mmk_hit a = found->items[i], b = expected->items[i];
        if (a.t != b.t || a.primitive != b.primitive || a.ray != b.ray)
            fail_msg("%s, query %d: ray %u hits %u at %.17g, but ray %u should hit %u at %.17g",
                     method, found->query, a.ray, a.primitive, a.t, b.ray, b.primitive, b.t);
    }
    assert_int_equal(found->count, expected->count);
}

static void assert_methods_agree(mmk_task *task, const mmk_scene *scene, const mmk_ray *rays,
                                 size_t count) {
    const mmk_tracer_options odd[] = {{"bvh8", .expected_rays = 1000000000, .leaf_size = 1},
                                      {"bvh", .leaf_size = 200},
                                      {"kd-sah", .leaf_size = 1, .max_depth = 60},
                                      {"grid", .grid_resolution = 16},
                                      {"hash", .grid_resolution = 32, .buckets = 1001}};
    mmk_task *plain = new_task(1, MMK_ISA_BASELINE);
    for (mmk_query query = MMK_QUERY_CLOSEST; query <= MMK_QUERY_ALL; query++) {
        mmk_hits *expected = cast(task, scene, (mmk_tracer_options){"naive"}, rays, count, query);
        for (size_t i = 1; mmk_ray_method_name(i + 1); i++) {
            mmk_tracer_options options = {mmk_ray_method_name(i)};
            assert_same_hits(cast(task, scene, options, rays, count, query), expected,
                             options.method);
        }
        for (size_t i = 0; i < MMK_COUNT(odd); i++)
            assert_same_hits(cast(plain, scene, odd[i], rays, count, query), expected,
                             odd[i].method);
    }
    mmk_task_destroy(plain);
}

// Rays from near and very far, along axes, and through points of a lattice that shapes sit on.
static void awkward_rays(mmk_ray *rays, double size, mmk_vec3 offset) {
    uint64_t seed = 7;
    for (size_t i = 0; i < RAYS; i++) {
        mmk_vec3 from = random_point(&seed, -1.5, 1.5), to = random_point(&seed, -1, 1);
        for (int axis = 0; axis < 3 && i % 2; axis++) {
            from.at[axis] = round(2 * from.at[axis]) / 2;
            to.at[axis] = round(2 * to.at[axis]) / 2;
        }
        if (i % 7 == 0)
            from = mmk_scale(from, pow(10, (double)(i % 13)));
        mmk_vec3 along = mmk_sub(to, from);
        if (i % 5 == 0)
            along.at[i % 3] = i % 4 ? 0.0 : -0.0;
        if (mmk_length(along) == 0)
            along = mmk_vec(-0.0, 0, 1);
        rays[i] =
            (mmk_ray){mmk_add(mmk_scale(from, size), offset), mmk_scale(along, i % 3 ? size : 1)};
    }
}

static mmk_transform scaled(double size, mmk_vec3 offset) {
    return (mmk_transform){{{{size, 0, 0}}, {{0, size, 0}}, {{0, 0, size}}}, offset};
}

// Cubes that share faces, and a sliver, a point and a duplicate among random triangles.
static mmk_scene *triangle_scene(mmk_task *task, double size, mmk_vec3 offset) {
    mmk_scene *scene = mmk_scene_create(task);
    const mmk_mesh *cube = mmk_mesh_sample(task, "cube");
    uint64_t seed = 3;
    for (int i = 0; i < 20; i++) {
        mmk_vec3 corner = mmk_vec(i % 4 * 0.5 - 1, (i >> 2) % 3 * 0.5 - 1, i % 3 * 0.5 - 1);
        mmk_transform placement = scaled(size / 2, mmk_add(mmk_scale(corner, size), offset));
        mmk_scene_add_mesh(scene, cube, &placement, mmk_default_material());
    }
    for (int i = 0; i < 300; i++) {
        mmk_vec3 centre = random_point(&seed, -1, 1), corners[3];
        for (int k = 0; k < 3; k++) {
            mmk_vec3 corner =
                mmk_add(centre, mmk_scale(random_point(&seed, -1, 1), i < 9 ? 1 : 0.1));
            corners[k] = k && i % 50 == 0 ? corners[0] : mmk_add(mmk_scale(corner, size), offset);
        }
        if (i % 50 == 1)
            corners[2] = mmk_scale(mmk_add(corners[0], corners[1]), 0.5);
        for (int copy = 0; copy <= (i % 20 == 2); copy++)
            mmk_scene_add_triangle(scene, corners, NULL, mmk_default_material());
    }
    return scene;
}

static void add_shapes(mmk_scene *scene, double size, mmk_vec3 offset) {
    uint64_t seed = 5;
    mmk_material glass = {mmk_vec(1, 1, 1), 0.1, 0.3, 30, 0.2, 0.7, 1.5};
    for (int i = 0; i < 60; i++) {
        mmk_vec3 ends[2];
        for (int k = 0; k < 2; k++)
            ends[k] = mmk_add(mmk_scale(random_point(&seed, -1, 1), size), offset);
        const double radii[2] = {size * random_between(&seed, 0.01, 0.15), size * (i % 3) * 0.05};
        if (i % 10)
            mmk_scene_add_sphere(scene, ends[0], radii[0], glass);
        else
            mmk_scene_add_cone(scene, ends, radii, glass);
    }
    mmk_scene_add_sphere(scene, offset, size / 2, glass);
}

static void every_method_agrees_at_every_size(void **state) {
    static mmk_ray rays[RAYS];
    for (size_t i = 0; i <= MMK_COUNT(sizes); i++) {
        double size = sizes[i % 3] * (i < 3 ? 1 : 1e6);
        mmk_vec3 offset = i < 3 ? mmk_vec(0, 0, 0) : mmk_vec(5e5, 4e6, 0);
        awkward_rays(rays, size, offset);
        mmk_scene *mixed = triangle_scene(*state, size, offset), *shapes = mmk_scene_create(*state);
        assert_methods_agree(*state, mixed, rays, RAYS);
        add_shapes(shapes, size, offset);
        assert_methods_agree(*state, shapes, rays, RAYS);
        add_shapes(mixed, size, offset);
        mmk_scene_add_plane(mixed, offset, mmk_vec(0, 1, 0), mmk_default_material());
        assert_methods_agree(*state, mixed, rays, RAYS);
    }
}

static void flat_lone_and_lopsided_scenes_agree(void **state) {
    static mmk_ray rays[RAYS];
    awkward_rays(rays, 1, mmk_vec(0, 0, 0));
    mmk_scene *scene = mmk_scene_create(*state);
    mmk_scene_add_plane(scene, mmk_vec(0, 0, 0), mmk_vec(1, 1, 0), mmk_default_material());
    assert_methods_agree(*state, scene, rays, RAYS);
    scene = mmk_scene_create(*state);
    for (int copies = 0; copies < 20; copies++)
        mmk_scene_add_triangle(scene, (mmk_vec3[]){{{-1, -1, 0}}, {{1, -1, 0}}, {{0, 1, 0}}}, NULL,
                               mmk_default_material());
    assert_methods_agree(*state, scene, rays, RAYS);

    awkward_rays(rays, 1e-6, mmk_vec(0, 0, 0));
    scene = triangle_scene(*state, 1e-6, mmk_vec(0, 0, 0));
    mmk_scene_add_sphere(scene, mmk_vec(3e8, 0, 0), 1e8, mmk_default_material());
    assert_methods_agree(*state, scene, rays, RAYS / 4);
}

static void hits_match_closed_forms(void **state) {
    mmk_scene *scene = mmk_scene_create(*state);
    mmk_material plain = mmk_default_material();
    mmk_scene_add_sphere(scene, mmk_vec(0, 0, 10), 5, plain);
    mmk_scene_add_plane(scene, mmk_vec(7, 7, 30), mmk_vec(0, 0, -2), plain);
    mmk_scene_add_cone(scene, (mmk_vec3[]){{{0, -1, 20}}, {{0, 1, 20}}}, (double[]){10, 0}, plain);
    mmk_scene_add_triangle(scene, (mmk_vec3[]){{{0, -1, 0}}, {{6, -1, 6}}, {{3, 5, 3}}}, NULL,
                           plain);
    const mmk_ray ray = {{{3, 0, 0}}, {{0, -0.0, 2}}};
    const mmk_hit expected[] = {{1.5, 3}, {3, 0}, {7, 0}, {8, 2}, {12, 2}, {15, 1}};
    mmk_hits *all = cast(*state, scene, (mmk_tracer_options){0}, &ray, 1, MMK_QUERY_ALL);
    assert_int_equal(all->count, MMK_COUNT(expected));
    assert_memory_equal(all->items, expected, sizeof expected);
}

static void a_shared_edge_is_one_hit_and_a_start_is_none(void **state) {
    mmk_scene *cube = mmk_scene_of_mesh(*state, mmk_mesh_sample(*state, "cube"));
    const mmk_ray rays[] = {{{{0.3, 0.3, -1}}, {{0, 0, 1}}},
                            {{{-1, -1, -1}}, {{1, 1, 1}}},
                            {{{0.1, 0.7, 0}}, {{0.1, 0.1, 1}}}};
    for (size_t i = 0; mmk_ray_method_name(i); i++) {
        mmk_hits *all = cast(*state, cube, (mmk_tracer_options){mmk_ray_method_name(i)}, rays, 3,
                             MMK_QUERY_ALL);
        const mmk_hit expected[] = {{1, 0, 0}, {2, 2, 0}, {1, 0, 1}, {2, 2, 1}, {1, 3, 2}};
        assert_int_equal(all->count, MMK_COUNT(expected));
        assert_memory_equal(all->items, expected, sizeof expected);
    }
}

static void assert_none_escapes(mmk_task *task, const mmk_mesh *mesh, mmk_vec3 inside) {
    size_t count = 6 * mesh->triangle_count;
    mmk_ray *rays = mmk_alloc(task, count, sizeof *rays);
    for (size_t i = 0; i < count; i++) {
        mmk_vec3 corners[3];
        mmk_mesh_corners(mesh, i / 6, corners);
        mmk_vec3 target = mmk_scale(mmk_add(corners[i % 3], corners[(i + i % 6 / 3) % 3]), 0.5);
        rays[i] = (mmk_ray){inside, mmk_sub(target, inside)};
    }
    mmk_scene *scene = mmk_scene_of_mesh(task, mesh);
    mmk_hits *first = NULL;
    for (size_t i = 1; mmk_ray_method_name(i + 1); i++) {
        mmk_tracer_options options = {mmk_ray_method_name(i)};
        mmk_hits *hits = cast(task, scene, options, rays, count, MMK_QUERY_CLOSEST);
        first = first ? first : hits;
        assert_same_hits(hits, first, options.method);
        for (size_t k = 0; k < count; k++)
            assert_true(hits->items[k].t < INFINITY);
    }
}

static void no_ray_escapes_a_closed_sample(void **state) {
    assert_none_escapes(*state, mmk_mesh_sample(*state, "sphere"), mmk_vec(0, 0, 0));
    assert_none_escapes(*state, mmk_mesh_sample(*state, "cube"), mmk_vec(0.5, 0.5, 0.5));
}

static void no_ray_escapes_a_closed_model(void **state) {
    assert_none_escapes(*state, load_test_data(*state, "meshes/spot.obj"), mmk_vec(0, 0.1, 0.2));
}

static uint64_t render_digest(mmk_task *task, const mmk_scene *scene, const char *method,
                              mmk_render_options options) {
    assert_true(mmk_frame_scene(task, scene, &options));
    mmk_tracer *tracer =
        mmk_tracer_for_render(task, scene, &(mmk_tracer_options){method}, &options);
    mmk_rendering *made = mmk_render(task, tracer, &options);
    // From very far away, the scene falls between the pixels.
    assert_true(made->primary_hits > 0 || options.shade == MMK_SHADE_DEPTH);
    uint64_t digest = mmk_rendering_digest(made);
    mmk_rendering_free(made);
    mmk_tracer_free(tracer);
    return digest;
}

static void every_method_renders_one_image(void **state) {
    mmk_scene *scene = triangle_scene(*state, 1, mmk_vec(0, 0, 0));
    add_shapes(scene, 1, mmk_vec(0, 0, 0));
    mmk_scene_add_sphere(scene, mmk_vec(0, -2, 0), 1.5, mmk_default_material()); // many cells wide
    mmk_task *plain = new_task(1, MMK_ISA_BASELINE);
    for (mmk_shade shade = MMK_SHADE_WHITTED; shade <= MMK_SHADE_DEPTH; shade++) {
        mmk_render_options options = {.width = IMAGE_SIDE, IMAGE_SIDE - 9, 2, shade};
        uint64_t expected = render_digest(plain, scene, "auto", options);
        for (size_t i = 0; mmk_ray_method_name(i); i++)
            assert_int_equal(render_digest(*state, scene, mmk_ray_method_name(i), options),
                             expected);
    }
    mmk_task_destroy(plain);
}

// Eyes on the lattice lie in the planes of faces, and see edges through the centres of pixels.
static void tiles_give_the_depths_of_a_tree(void **state) {
    mmk_ray rays[RAYS];
    mmk_task *plain = new_task(1, MMK_ISA_BASELINE);
    for (size_t i = 0; i < MMK_COUNT(sizes); i++) {
        mmk_scene *scene = triangle_scene(*state, sizes[i], mmk_vec(0, 0, 0));
        mmk_transform around = scaled(8 * sizes[i], mmk_scale(mmk_vec(-4, -4, -4), sizes[i]));
        mmk_scene_add_mesh(scene, mmk_mesh_sample(*state, "cube"), &around, mmk_default_material());
        awkward_rays(rays, sizes[i], mmk_vec(0, 0, 0));
        for (size_t k = 0; k < RAYS / 8; k++) {
            mmk_camera camera = {rays[k].origin, mmk_add(rays[k].origin, rays[k].direction), true,
                                 true,
                                 .fov = k % 3   ? 90
                                        : k % 2 ? 170
                                                : 5};
            mmk_render_options options = {camera, IMAGE_SIDE | 1, IMAGE_SIDE | 1, 1,
                                          MMK_SHADE_DEPTH};
            assert_int_equal(render_digest(k % 4 ? *state : plain, scene, "auto", options),
                             render_digest(*state, scene, "bvh", options));
        }
    }
    mmk_task_destroy(plain);
}

// Lit from the eye, nothing that is seen lies in shadow: any difference is acne.
static void surfaces_do_not_shadow_themselves(void **state) {
    for (size_t i = 0; i <= MMK_COUNT(sizes); i++) {
        double size = sizes[i % 3] * (i < 3 ? 1 : 1e6);
        mmk_vec3 offset = i < 3 ? mmk_vec(0, 0, 0) : mmk_vec(5e5, 4e6, 0);
        mmk_vec3 eye = mmk_add(offset, mmk_scale(mmk_vec(1.1, 2.3, 4.7), size));
        uint64_t digests[2];
        for (int shadows = 0; shadows < 2; shadows++) {
            mmk_scene *scene = triangle_scene(*state, size, offset);
            mmk_scene_add_sphere(scene, offset, size, mmk_default_material());
            mmk_scene_add_plane(scene, offset, mmk_vec(0.1, 1, 0.2), mmk_default_material());
            mmk_scene_add_light(scene, (mmk_light){eye, mmk_vec(1, 1, 1), false, shadows});
            digests[shadows] =
                render_digest(*state, scene, "auto",
                              (mmk_render_options){{eye, offset, true, true}, 150, 150, 1});
        }
        assert_int_equal(digests[0], digests[1]);
    }
}

static void the_check_notices_a_wrong_answer(void **state) {
    static mmk_ray rays[RAYS];
    awkward_rays(rays, 1, mmk_vec(0, 0, 0));
    mmk_scene *scene = triangle_scene(*state, 1, mmk_vec(0, 0, 0));
    mmk_hits *hits = cast(*state, scene, (mmk_tracer_options){0}, rays, RAYS, MMK_QUERY_ALL);
    mmk_ray_check found;
    hits->items[5].primitive++;
    hits->count--;
    assert_true(mmk_check_hits(*state, scene, rays, hits, &found));
    assert_int_equal(found.wrong, 2);

    mmk_render_options options = {.width = 20, 20, 1};
    assert_true(mmk_frame_scene(*state, scene, &options));
    mmk_tracer *tracer = mmk_tracer_build(*state, scene, &(mmk_tracer_options){0});
    mmk_rendering *made = mmk_render(*state, tracer, &options);
    made->image->pixels[210][1]++;
    assert_true(mmk_check_rendering(*state, tracer, made, &found));
    assert_int_equal(found.wrong, 1);
}

static void a_picture_frames_its_scene_with_smooth_edges(void **state) {
    mmk_scene *scene = mmk_scene_create(*state);
    mmk_scene_add_sphere(scene, mmk_vec(7, 8, 9), 2, (mmk_material){0});
    *mmk_scene_staging(scene) = (mmk_staging){.has_background = true, .background = {{1, 1, 1}}};
    const mmk_image *image = mmk_scene_picture(*state, scene, 100);
    int black = 0, grey = 0;
    for (int i = 0; i < 100 * 100; i++) {
        black += image->pixels[i][0] == 0;
        grey += image->pixels[i][0] % 255 != 0;
    }
    assert_near(black + grey / 2.0, M_PI * 44 * 44, 30);
    assert_in_range(grey, 150, 400);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        task_test(hits_match_closed_forms),
        task_test(a_shared_edge_is_one_hit_and_a_start_is_none),
        task_test(every_method_agrees_at_every_size),
        task_test(flat_lone_and_lopsided_scenes_agree),
        task_test(no_ray_escapes_a_closed_sample),
        task_test(no_ray_escapes_a_closed_model),
        task_test(every_method_renders_one_image),
        task_test(tiles_give_the_depths_of_a_tree),
        task_test(surfaces_do_not_shadow_themselves),
        task_test(a_picture_frames_its_scene_with_smooth_edges),
        task_test(the_check_notices_a_wrong_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
