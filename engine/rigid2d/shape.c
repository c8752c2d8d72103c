// Checks a polygon, and works out its mass and edges.
#include "rigid2d/world.h"

// A corner this close to straight, in radians, is no corner: its digits may have been rounded.
static const double straight = 1e-5;
static const double least_size = 1e-6, greatest_size = 1e7, least_thickness = 1e-6;

static mmk_vec2 between(mmk_vec2 from, mmk_vec2 to) {
    return (mmk_vec2){to.x - from.x, to.y - from.y};
}

static double cross(mmk_vec2 a, mmk_vec2 b) {
    return a.x * b.y - a.y * b.x;
}

static double dot(mmk_vec2 a, mmk_vec2 b) {
    return a.x * b.x + a.y * b.y;
}

typedef struct ring {
    mmk_vec2 points[MMK_MAX_CORNERS]; // relative to the first vertex
    size_t count;
    double size, area; // how far they reach; and negative if they run clockwise
} ring;

static mmk_vec2 edge_after(const ring *outline, size_t i) {
    return between(outline->points[i % outline->count], outline->points[(i + 1) % outline->count]);
}

static double turn_at(const ring *outline, size_t i) {
    mmk_vec2 in = edge_after(outline, i + outline->count - 1), out = edge_after(outline, i);
    return atan2(cross(in, out), dot(in, out));
}

// Leaves out a vertex that repeats the one before, as the last of a closed ring does.
static void make_ring(const mmk_vec2 *vertices, size_t count, ring *outline) {
    outline->count = 0;
    outline->size = outline->area = 0;
    for (size_t i = 0; i < count; i++) {
        mmk_vec2 point = between(vertices[0], vertices[i]);
        outline->size = mmk_max(outline->size, sqrt(dot(point, point)));
    }
    for (size_t i = 0; i < count; i++) {
        mmk_vec2 edge = between(vertices[i], vertices[(i + 1) % count]);
        if (sqrt(dot(edge, edge)) > 1e-9 * outline->size)
            outline->points[outline->count++] = between(vertices[0], vertices[i]);
    }
    for (size_t i = 0; i < outline->count; i++)
        outline->area += cross(outline->points[i], edge_after(outline, i)) / 2;
}

static const char *convexity_fault(const ring *outline) {
    double total = 0, least = 0, most = 0;
    for (size_t i = 0; i < outline->count; i++) {
        double turn = turn_at(outline, i);
        total += turn;
        least = mmk_min(least, turn);
        most = mmk_max(most, turn);
    }
    if (fabs(fabs(total) - 2 * M_PI) > 1)
        return "is not convex: its edges cross";
    return least < -straight && most > straight ? "is concave; split it into convex parts" : NULL;
}

const char *mmk_polygon_fault(const mmk_vec2 *vertices, size_t count) {
    if (count < 3)
        return "is degenerate: it has fewer than 3 vertices";
    if (count > MMK_MAX_CORNERS)
        return "has more than 256 vertices";
    for (size_t i = 0; i < count; i++)
        if (!isfinite(vertices[i].x + vertices[i].y))
            return "has a vertex that is not finite";
    ring outline;
    make_ring(vertices, count, &outline);
    double spread = 0;
    for (size_t i = 0; i < outline.count; i++)
        spread += fabs(cross(outline.points[i], edge_after(&outline, i))) / 2;
    if (spread <= least_thickness * outline.size * outline.size)
        return "is degenerate: it has no area, or next to none";
    if (outline.size < least_size || outline.size > greatest_size)
        return "must be from 1e-6 to 1e7 across";
    return convexity_fault(&outline);
}

// Anticlockwise, and without straight corners.
static void tidy_ring(ring *outline) {
    ring whole = *outline;
    outline->count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        size_t at = whole.area > 0 ? i : (whole.count - i) % whole.count;
        if (fabs(turn_at(&whole, at)) > straight)
            outline->points[outline->count++] = whole.points[at];
    }
    if (outline->count < 3) // a lens so flat that only its tips turn
        for (outline->count = 0; outline->count < whole.count; outline->count++)
            outline->points[outline->count] =
                whole.points[whole.area > 0 ? outline->count : whole.count - 1 - outline->count];
}

static mmk_vec2 centre_of(const ring *outline) {
    mmk_vec2 sum = {0, 0};
    for (size_t i = 0; i < outline->count; i++) {
        mmk_vec2 a = outline->points[i], b = outline->points[(i + 1) % outline->count];
        sum.x += (a.x + b.x) * cross(a, b);
        sum.y += (a.y + b.y) * cross(a, b);
    }
    return (mmk_vec2){sum.x / (6 * outline->area), sum.y / (6 * outline->area)};
}

mmk_vec2 mmk_shape_body(const mmk_rigid_body *body, mmk_rigid *rigid, mmk_corner *corners) {
    ring outline;
    make_ring(body->vertices, body->vertex_count, &outline);
    mmk_vec2 centre = centre_of(&outline);
    tidy_ring(&outline);
    double area = fabs(outline.area), moment = 0, perimeter = 0, radius = 0;
    for (size_t i = 0; i < outline.count; i++) {
        mmk_vec2 a = between(centre, outline.points[i]), edge = edge_after(&outline, i);
        mmk_vec2 b = {a.x + edge.x, a.y + edge.y};
        double length = sqrt(dot(edge, edge));
        moment += cross(a, b) * (dot(a, a) + dot(a, b) + dot(b, b)) / 12;
        perimeter += length;
        radius = mmk_max(radius, sqrt(dot(a, a)));
        corners[i] = (mmk_corner){(float)a.x, (float)a.y, (float)(edge.y / length),
                                  (float)(-edge.x / length)};
    }
    corners[outline.count] = corners[0];
    rigid->count = (uint32_t)outline.count;
    rigid->radius = (float)radius;
    rigid->thickness = (float)(2 * area / perimeter);
    rigid->inverse_mass = body->is_static ? 0 : (float)(1 / (body->density * area));
    rigid->inverse_inertia = body->is_static ? 0 : (float)(1 / (body->density * moment));
    return (mmk_vec2){body->vertices[0].x + centre.x, body->vertices[0].y + centre.y};
}
