// The distance follows Larsen, Gottschalk, Lin and Manocha, "Fast proximity queries with swept
// sphere volumes" (1999): the closest points lie on two edges, or are a corner and its foot.
#include "collide/triangles.h"

double mmk_separation(const mmk_corners *a, const mmk_corners *b, double enough) {
    double widest = mmk_gap_along(a, b, mmk_corners_normal(b));
    if (widest <= enough)
        widest = mmk_max(widest, mmk_gap_along(a, b, mmk_corners_normal(a)));
    for (int i = 0; i < 9 && widest <= enough; i++)
        widest =
            mmk_max(widest, mmk_gap_along(a, b, mmk_cross(mmk_side(a, i / 3), mmk_side(b, i % 3))));
    return isinf(widest) ? 0 : widest; // points and parallel lines cannot cross
}

typedef struct nearest {
    double square;
    mmk_vec3 points[2];
} nearest;

static inline bool offer(nearest *best, mmk_vec3 first, mmk_vec3 second) {
    mmk_vec3 between = mmk_sub(second, first);
    double square = mmk_dot(between, between);
    if (square > best->square)
        return false;
    *best = (nearest){square, {first, second}};
    return true;
}

static inline double share_of(double part, double whole) {
    return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

// Of the segments from p along u, and from q along v.
static inline bool offer_segments(nearest *best, mmk_vec3 p, mmk_vec3 u, mmk_vec3 q, mmk_vec3 v) {
    mmk_vec3 r = mmk_sub(q, p), normal = mmk_cross(u, v);
    double uv = mmk_dot(u, v);
    // Cross products keep their digits when the segments are nearly parallel.
    double s = share_of(mmk_dot(mmk_cross(r, v), normal), mmk_dot(normal, normal));
    double t = share_of(s * uv - mmk_dot(r, v), mmk_dot(v, v));
    s = share_of(t * uv + mmk_dot(r, u), mmk_dot(u, u));
    return offer(best, mmk_add(p, mmk_scale(u, s)), mmk_add(q, mmk_scale(v, t)));
}

// True if the closest points of two edges are those of the triangles, since both third corners lie
// behind them.
static bool offer_edges(nearest *best, const mmk_corners *a, const mmk_corners *b) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            if (!offer_segments(best, a->at[i], mmk_side(a, i), b->at[j], mmk_side(b, j)))
                continue;
            mmk_vec3 between = mmk_sub(best->points[1], best->points[0]);
            if (mmk_dot(mmk_sub(a->at[(i + 2) % 3], best->points[0]), between) <= 0 &&
                mmk_dot(mmk_sub(b->at[(j + 2) % 3], best->points[1]), between) >= 0)
                return true;
        }
    return false;
}

static inline bool is_over(const mmk_corners *face, mmk_vec3 normal, mmk_vec3 point) {
    for (int i = 0; i < 3; i++)
        if (mmk_dot(mmk_cross(mmk_side(face, i), mmk_sub(point, face->at[i])), normal) < 0)
            return false;
    return true;
}

// The other triangle's corners over the face, and its edges through it.
static void offer_face(nearest *best, const mmk_corners *face, const mmk_corners *other,
                       bool face_first) {
    mmk_vec3 normal = mmk_corners_normal(face), side = mmk_side(face, 0);
    double square = mmk_dot(normal, normal), heights[3];
    // The normal of a triangle that is a line but for rounding points anywhere.
    if (!(square > 1e-24 * mmk_dot(side, side) * mmk_dot(mmk_side(face, 1), mmk_side(face, 1))))
        return;
    for (int i = 0; i < 3; i++)
        heights[i] = mmk_dot(mmk_sub(other->at[i], face->at[0]), normal);
    for (int i = 0; i < 3; i++) {
        mmk_vec3 corner = other->at[i];
        double here = heights[i], next = heights[(i + 1) % 3];
        if (here * here < best->square * square && is_over(face, normal, corner)) {
            mmk_vec3 foot = mmk_sub(corner, mmk_scale(normal, here / square));
            offer(best, face_first ? foot : corner, face_first ? corner : foot);
        }
        if ((here < 0) != (next < 0)) {
            mmk_vec3 through = mmk_add(corner, mmk_scale(mmk_side(other, i), here / (here - next)));
            if (is_over(face, normal, through))
                offer(best, through, through);
        }
    }
}

double mmk_closest_points(const mmk_corners *a, const mmk_corners *b, mmk_vec3 points[2]) {
    nearest best = {INFINITY};
    if (!offer_edges(&best, a, b)) {
        offer_face(&best, a, b, true);
        offer_face(&best, b, a, false);
    }
    points[0] = best.points[0];
    points[1] = best.points[1];
    return sqrt(best.square);
}
