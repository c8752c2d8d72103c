// Generated shapes, so that a new user needs no file. All are closed and face outwards.
#include "core/task.h"

#include <meshmark/mesh.h>

#include <string.h>

// A surface over the unit square. Its seams and poles are closed by welding.
typedef mmk_vec3 surface_fn(double u, double v);

typedef struct sample {
    const char *name;
    surface_fn *surface;
    uint32_t columns, rows;
} sample;

static const double turn = 2 * M_PI;

// The point `radius` from the y axis, a fraction `u` of the way round it.
static mmk_vec3 around_y(double u, double radius, double y) {
    return mmk_vec(radius * sin(turn * u), y, radius * cos(turn * u));
}

static mmk_vec3 sphere(double u, double v) {
    return around_y(u, v > 0 && v < 1 ? sin(M_PI * v) : 0, -cos(M_PI * v));
}

static mmk_vec3 torus(double u, double v) {
    return around_y(u, 1 + 0.4 * cos(turn * v), 0.4 * sin(turn * v));
}

static mmk_vec3 trefoil(double u) {
    double t = turn * u;
    return mmk_vec(sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -1.2 * sin(3 * t));
}

static mmk_vec3 knot(double u, double v) {
    u = fmod(u, 1);
    mmk_vec3 along = mmk_sub(trefoil(u + 1e-3), trefoil(u - 1e-3));
    mmk_vec3 across = mmk_normalize(mmk_cross(along, mmk_vec(0, 0, 1)));
    mmk_vec3 over = mmk_normalize(mmk_cross(across, along));
    return mmk_add(trefoil(u), mmk_add(mmk_scale(across, 0.55 * cos(turn * v)),
                                       mmk_scale(over, 0.55 * sin(turn * v))));
}

// A spur gear with a hub and a bore: flat faces and long thin triangles, as CAD exports have.
enum { GEAR_TEETH = 20, GEAR_STEPS = 8, GEAR_ROWS = 10 };
static mmk_vec3 gear(double u, double v) {
    static const double tooth[GEAR_STEPS] = {0, 0, 0.65, 1, 1, 0.65, 0, 0};
    static const double profile[GEAR_ROWS][2] = {
        {1, -0.14},   {1, 0.14},   {0.72, 0.14}, {0.68, 0.04}, {0.36, 0.04},
        {0.34, 0.32}, {0.2, 0.32}, {0.2, -0.14}, {0.5, -0.14}, {0.8, -0.14}};
    const double *point = profile[lround(v * GEAR_ROWS) % GEAR_ROWS];
    double height = tooth[lround(u * GEAR_TEETH * GEAR_STEPS) % GEAR_STEPS];
    return around_y(u, point[0] == 1 ? 0.86 + 0.16 * height : point[0], point[1]);
}

// A peg and a socket for it, with 0.05 to spare all round. Both are turned about the y axis.
enum { PEG_ROWS = 7, SOCKET_ROWS = 6 };
static mmk_vec3 peg(double u, double v) {
    static const double profile[PEG_ROWS + 1][2] = {{0, 0},      {0.2, 0},    {0.25, 0.05},
                                                    {0.25, 1.1}, {0.45, 1.1}, {0.45, 1.25},
                                                    {0.4, 1.3},  {0, 1.3}};
    const double *point = profile[lround(v * PEG_ROWS)];
    return around_y(u, point[0], point[1]);
}

static mmk_vec3 socket_of_peg(double u, double v) {
    static const double profile[SOCKET_ROWS + 1][2] = {
        {0, -0.3}, {0.8, -0.3}, {0.8, 0.7}, {0.36, 0.7}, {0.3, 0.64}, {0.3, 0}, {0, 0}};
    const double *point = profile[lround(v * SOCKET_ROWS)];
    return around_y(u, point[0], point[1]);
}

// A shape that morphs: the bud fits through the torus, and the bloom does not.
static mmk_vec3 flower(double u, double v, double opening) {
    mmk_vec3 point = sphere(u, v);
    double width = 0.3 + opening * (0.7 + 0.3 * cos(5 * turn * u) * sin(M_PI * v));
    return mmk_vec(width * point.x, (0.5 - 0.2 * opening) * point.y, width * point.z);
}

static mmk_vec3 bud(double u, double v) {
    return flower(u, v, 0);
}

static mmk_vec3 bloom(double u, double v) {
    return flower(u, v, 1);
}

static const sample samples[] = {
    {"knot", knot, 512, 48},
    {"gear", gear, GEAR_TEETH *GEAR_STEPS, GEAR_ROWS},
    {"torus", torus, 128, 64},
    {"sphere", sphere, 128, 64},
    {"cube", NULL},
    {"socket", socket_of_peg, 96, SOCKET_ROWS},
    {"peg", peg, 96, PEG_ROWS},
    {"bud", bud, 80, 32},
    {"bloom", bloom, 80, 32},
};

static mmk_mesh *unit_cube(mmk_task *task) {
    static const mmk_triangle triangles[] = {{{0, 2, 3}}, {{0, 3, 1}}, {{4, 5, 7}}, {{4, 7, 6}},
                                             {{0, 1, 5}}, {{0, 5, 4}}, {{2, 6, 7}}, {{2, 7, 3}},
                                             {{0, 4, 6}}, {{0, 6, 2}}, {{1, 3, 7}}, {{1, 7, 5}}};
    mmk_vec3 vertices[8];
    for (int i = 0; i < 8; i++)
        vertices[i] = mmk_vec(i & 1, i >> 1 & 1, i >> 2);
    return mmk_mesh_create(task, vertices, 8, triangles, MMK_COUNT(triangles));
}

static mmk_mesh *tessellate(mmk_task *task, const sample *shape) {
    uint32_t stride = shape->columns + 1, vertex_count = stride * (shape->rows + 1);
    mmk_vec3 *vertices = mmk_alloc(task, vertex_count, sizeof *vertices);
    mmk_triangle *triangles = mmk_alloc(task, 2 * (size_t)vertex_count, sizeof *triangles);
    if (!vertices || !triangles)
        return NULL;
    for (uint32_t row = 0; row <= shape->rows; row++)
        for (uint32_t column = 0; column <= shape->columns; column++)
            vertices[row * stride + column] =
                shape->surface((double)column / shape->columns, (double)row / shape->rows);

    size_t count = 0;
    for (uint32_t a = 0; a < stride * shape->rows; a++) {
        uint32_t b = a + 1, c = b + stride, d = a + stride;
        if (b % stride == 0)
            continue;
        // At a pole, one side of the cell has no length.
        if (mmk_length(mmk_sub(vertices[a], vertices[b])) > 0)
            triangles[count++] = (mmk_triangle){{a, b, c}};
        if (mmk_length(mmk_sub(vertices[c], vertices[d])) > 0)
            triangles[count++] = (mmk_triangle){{a, c, d}};
    }
    mmk_mesh *mesh = mmk_mesh_create(task, vertices, vertex_count, triangles, count);
    mmk_free(triangles);
    mmk_free(vertices);
    if (mesh)
        mesh->unused_vertices = mesh->welded_vertices = 0;
    return mesh;
}

const char *mmk_mesh_sample_name(size_t index) {
    return index < MMK_COUNT(samples) ? samples[index].name : NULL;
}

mmk_mesh *mmk_mesh_sample(mmk_task *task, const char *name) {
    for (size_t i = 0; i < MMK_COUNT(samples); i++)
        if (strcmp(name, samples[i].name) == 0)
            return samples[i].surface ? tessellate(task, &samples[i]) : unit_cube(task);
    mmk_set_error(task, MMK_BAD_INPUT, "there is no sample mesh called \"%s\"", name);
    return NULL;
}
