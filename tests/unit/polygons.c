// Triangles cover their polygon exactly when their unsigned areas add up to the polygon's.
#include "support/fixtures.h"

#include "mesh/polygon.h"

typedef struct point {
    double x, y;
} point;

static void assert_covered(mmk_task *task, const point *outline, uint32_t count, uint64_t *seed) {
    mmk_vec3 u = mmk_normalize(random_point(seed, -1, 1));
    mmk_vec3 v = mmk_normalize(mmk_cross(u, random_point(seed, -1, 1)));
    if (random_bits(seed) % 2) { // exactly flat, so that collinear corners stay so
        u = mmk_vec(0, 0, 1);
        v = mmk_vec(0, 1, 0);
    }
    mmk_vec3 *vertices = mmk_alloc(task, count, sizeof *vertices);
    uint32_t *corners = mmk_alloc(task, count, sizeof *corners), first = random_bits(seed) % count;
    mmk_triangle *triangles = mmk_alloc(task, count - 2, sizeof *triangles);
    double area = 0, covered = 0;
    for (uint32_t i = 0; i < count; i++) {
        point a = outline[i], b = outline[(i + 1) % count];
        area += (a.x * b.y - a.y * b.x) / 2;
        vertices[i] = mmk_add(mmk_scale(u, a.x), mmk_scale(v, a.y));
        corners[i] = (first + i) % count;
    }
    assert_true(
        mmk_triangulate_polygon(task, vertices, corners, count, &(mmk_array){0}, triangles));
    for (uint32_t t = 0; t < count - 2; t++) {
        const uint32_t *c = triangles[t].corner;
        mmk_vec3 normal = mmk_normal(vertices[c[0]], vertices[c[1]], vertices[c[2]]);
        assert_true(mmk_dot(normal, mmk_cross(u, v)) > -1e-9 * area);
        covered += mmk_length(normal) / 2;
    }
    assert_near(covered, area, 1e-9 * area);
}

static void stars_are_covered(void **state) {
    uint64_t seed = 2;
    static point outline[20000];
    for (int round = 0; round <= 500; round++) {
        uint32_t count = round < 500 ? 4 + round % 60 : MMK_COUNT(outline);
        for (uint32_t i = 0; i < count; i++) {
            double radius = random_between(&seed, 0.1, 1), angle = 2 * M_PI * i / count;
            outline[i] = (point){radius * cos(angle), radius * sin(angle)};
        }
        assert_covered(*state, outline, count, &seed);
    }
}

// Skylines on whole numbers: full of collinear and repeated corners.
static void skylines_are_covered(void **state) {
    uint64_t seed = 3;
    for (int round = 0; round < 3000; round++) {
        point outline[64];
        uint32_t count = 0, width = 2 + round % 12;
        for (uint32_t x = 0; x <= width; x++)
            outline[count++] = (point){x, 0};
        for (uint32_t x = width; x > 0; x--) {
            double height = (double)(1 + random_bits(&seed) % 3);
            outline[count++] = (point){x, height};
            outline[count++] = (point){x - 1, height};
        }
        assert_covered(*state, outline, count, &seed);
    }
}

static void a_hole_reached_by_a_cut_stays_open(void **state) {
    const point outline[] = {{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0},
                             {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}};
    uint64_t seed = 4;
    for (int round = 0; round < 200; round++)
        assert_covered(*state, outline, MMK_COUNT(outline), &seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {task_test(stars_are_covered),
                                       task_test(skylines_are_covered),
                                       task_test(a_hole_reached_by_a_cut_stays_open)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
