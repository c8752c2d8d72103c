#include "bvh/facet.h"

static mmk_vec3 any_perpendicular(mmk_vec3 axis) {
    mmk_vec3 other = {0};
    other.at[(mmk_dominant_axis(axis) + 1) % 3] = 1;
    return mmk_normalize(mmk_cross(axis, other));
}

mmk_facet mmk_facet_of(const mmk_vec3 corners[3]) {
    double squares[3];
    for (int i = 0; i < 3; i++) {
        mmk_vec3 edge = mmk_sub(corners[(i + 1) % 3], corners[i]);
        squares[i] = mmk_dot(edge, edge);
    }
    int first = mmk_dominant_axis(mmk_vec(squares[0], squares[1], squares[2]));
    mmk_vec3 origin = corners[first], apex = mmk_sub(corners[(first + 2) % 3], origin), axes[3];
    double base = sqrt(squares[first]);
    axes[0] = base > 0 ? mmk_scale(mmk_sub(corners[(first + 1) % 3], origin), 1 / base)
                       : mmk_vec(1, 0, 0);
    // A sliver's normal is noise, and need not be square to its base.
    mmk_vec3 normal = mmk_cross(axes[0], apex);
    double x = mmk_dot(axes[0], apex), y = mmk_length(normal);
    axes[2] = y > 1e-9 * base ? mmk_scale(normal, 1 / y) : any_perpendicular(axes[0]);
    axes[1] = mmk_cross(axes[2], axes[0]);

    mmk_facet facet = {.base = (float)base};
    for (int i = 0; i < 3; i++) {
        facet.origin[i] = (float)origin.at[i];
        for (int axis = 0; axis < 3; axis++)
            facet.axes[i][axis] = (float)axes[i].at[axis];
    }
    for (int i = 0; i < 2; i++) {
        double length = sqrt(squares[(first + 2 - i) % 3]), inverse = 1 / length;
        bool has_direction = length > 1e-9 * base;
        facet.legs[i].x = has_direction ? (float)((i ? base - x : x) * inverse) : 1;
        facet.legs[i].y = has_direction ? (float)(y * inverse) : 0;
        facet.legs[i].length = (float)length;
    }
    return facet;
}

double mmk_triangle_distance_squared(const mmk_vec3 corners[3], mmk_vec3 point) {
    mmk_vec3 normal = mmk_normal(corners[0], corners[1], corners[2]);
    double least = INFINITY, longest = 0;
    bool is_over = true;
    for (int i = 0; i < 3; i++) {
        mmk_vec3 edge = mmk_sub(corners[(i + 1) % 3], corners[i]);
        mmk_vec3 offset = mmk_sub(point, corners[i]);
        double square = mmk_dot(edge, edge);
        double share = square > 0 ? mmk_clamp(mmk_dot(offset, edge) / square, 0, 1) : 0;
        mmk_vec3 gap = mmk_sub(offset, mmk_scale(edge, share));
        least = mmk_min(least, mmk_dot(gap, gap));
        longest = mmk_max(longest, square);
        is_over &= mmk_dot(mmk_cross(edge, offset), normal) > 0;
    }
    if (!is_over || mmk_length(normal) <= 1e-11 * longest)
        return least;
    double height = mmk_dot(mmk_sub(point, corners[0]), mmk_normalize(normal));
    return height * height;
}
