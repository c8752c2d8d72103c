// Proves that a moving triangle keeps its distance from a fixed one.
//
// Let a separating axis run linearly from n0 to n1 while a corner runs along its chord. Their dot
// product is a quadratic in time, which its three Bezier coefficients bound. The corner's arc adds
// an error of second order in the length of the stretch, and none along the axis of the turn. So a
// slide, or a spin on a plane, is settled in one step however close the surfaces are.
#include "collide/triangles.h"

// How much of a unit vector lies at right angles to the axis of the turn.
static double across(const mmk_swept *a, mmk_vec3 direction) {
    return mmk_length(mmk_cross(a->axis, direction));
}

static double least_of_quadratic(double first, double middle, double last) {
    double end = mmk_min(first, last);
    return mmk_min(end, (end + middle) / 2);
}

static bool separates(const mmk_swept *a, const mmk_corners *b, mmk_vec3 n0, mmk_vec3 n1,
                      double least) {
    n0 = mmk_normalize(n0);
    n1 = mmk_normalize(n1);
    if (!(mmk_dot(n0, n1) > 0))
        return false;
    mmk_vec3 mean = mmk_point_between(n0, n1, 0.5);
    double first[2], middle[2], last[2], above = INFINITY, below = INFINITY;
    mmk_corners_span(b, n0, first);
    mmk_corners_span(b, mean, middle);
    mmk_corners_span(b, n1, last);
    double exposed = mmk_max(across(a, n0), across(a, n1));
    for (int i = 0; i < 3; i++) {
        mmk_vec3 from = a->from.at[i], to = a->to.at[i];
        double c0 = mmk_dot(n0, from), c1 = (mmk_dot(n0, to) + mmk_dot(n1, from)) / 2,
               c2 = mmk_dot(n1, to), stray = a->bend[i] * exposed;
        above =
            mmk_min(above, least_of_quadratic(c0 - first[1], c1 - middle[1], c2 - last[1]) - stray);
        below =
            mmk_min(below, least_of_quadratic(first[0] - c0, middle[0] - c1, last[0] - c2) - stray);
    }
    // The axis is shortest halfway, where it makes an overlap look smaller than it is.
    return mmk_max(above, below) > (least < 0 ? least * mmk_length(mean) : least);
}

static bool separates_fixed(const mmk_swept *a, const mmk_corners *b, mmk_vec3 axis, double least) {
    return separates(a, b, axis, axis, least);
}

static bool edges_separate(const mmk_swept *a, const mmk_corners *b, double least) {
    for (int i = 0; i < 9; i++) {
        mmk_vec3 side = mmk_side(b, i % 3);
        if (separates(a, b, mmk_cross(mmk_side(&a->from, i / 3), side),
                      mmk_cross(mmk_side(&a->to, i / 3), side), least))
            return true;
    }
    mmk_vec3 move = mmk_sub(mmk_corners_centre(&a->to), mmk_corners_centre(&a->from));
    for (int i = 0; i < 6; i++)
        if (separates_fixed(a, b, mmk_cross(mmk_side(i < 3 ? b : &a->from, i % 3), move), least))
            return true;
    return false;
}

bool mmk_stays_separated(const mmk_swept *a, const mmk_corners *b, double least) {
    mmk_vec3 centre = mmk_corners_centre(b);
    if (separates_fixed(a, b, mmk_corners_normal(b), least) ||
        separates(a, b, mmk_corners_normal(&a->from), mmk_corners_normal(&a->to), least) ||
        separates(a, b, mmk_sub(mmk_corners_centre(&a->from), centre),
                  mmk_sub(mmk_corners_centre(&a->to), centre), least))
        return true;
    if (least < 0 && edges_separate(a, b, least))
        return true;

    mmk_vec3 from[2], to[2];
    if (mmk_closest_points(&a->from, b, from) <= least ||
        mmk_closest_points(&a->to, b, to) <= least)
        return false;
    mmk_vec3 n0 = mmk_sub(from[0], from[1]), n1 = mmk_sub(to[0], to[1]);
    return separates(a, b, n0, n1, least) || separates_fixed(a, b, n0, least) ||
           separates_fixed(a, b, n1, least) || (least >= 0 && edges_separate(a, b, least));
}
