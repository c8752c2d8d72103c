// Random polygons in a box.
#include "core/random.h"
#include "rigid2d/world.h"

static const double spacing = 1.4, wall = 2;

static double random_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * mmk_next_random(seed);
}

// To a ten-thousandth, so that the last bit of a sine makes no difference.
static double rounded(double value) {
    return rint(value * 1e4) / 1e4;
}

mmk_rigid_body mmk_random_body(uint64_t *seed, mmk_vec2 vertices[8]) {
    mmk_rigid_body body = mmk_rigid_body_defaults();
    body.vertices = vertices;
    body.vertex_count = (size_t)random_between(seed, 3, 9);
    body.angle = rounded(random_between(seed, -M_PI, M_PI));
    double radius = random_between(seed, 0.3, 0.6);
    for (size_t i = 0; i < body.vertex_count; i++) {
        double turn = 2 * M_PI * random_between(seed, i - 0.2, i + 0.2) / (double)body.vertex_count;
        vertices[i] = (mmk_vec2){rounded(radius * cos(turn)), rounded(radius * sin(turn))};
    }
    return body;
}

static bool add_wall(mmk_world *world, double left, double bottom, double right, double top) {
    const mmk_vec2 vertices[] = {{left, bottom}, {right, bottom}, {right, top}, {left, top}};
    mmk_rigid_body body = mmk_rigid_body_defaults();
    body.vertices = vertices;
    body.vertex_count = MMK_COUNT(vertices);
    body.is_static = true;
    return mmk_world_add(world, &body);
}

bool mmk_world_scatter(mmk_world *world, size_t count, double static_share, uint64_t seed) {
    size_t columns = (size_t)ceil(sqrt((double)MMK_MAX(count, 1)));
    size_t statics = (size_t)lround(static_share * (double)count);
    double half = spacing * (double)(columns + 1) / 2, height = 2 * half + spacing;
    for (size_t i = 0; i < count; i++) {
        mmk_vec2 vertices[8];
        mmk_rigid_body body = mmk_random_body(&seed, vertices);
        size_t column = i % columns, row = i / columns;
        body.position.x =
            rounded(spacing * (double)(column + 1) - half + random_between(&seed, -0.09, 0.09));
        body.position.y = rounded(spacing * ((double)row + 1.5));
        body.is_static = mmk_next_random(&seed) * (double)(count - i) < (double)statics;
        statics -= body.is_static;
        if (!mmk_world_add(world, &body))
            return false;
    }
    return add_wall(world, -half - wall, -wall, half + wall, 0) &&
           add_wall(world, -half - wall, 0, -half, height) &&
           add_wall(world, half, 0, half + wall, height) &&
           add_wall(world, -half - wall, height, half + wall, height + wall);
}
