// A triangle in axes of its own, which make the distance from it a matter of few operations.
#pragma once

#include "core/simd.h"

#include <meshmark/vec.h>

// The longest edge runs from the origin along axis 0, and the third corner lies towards axis 1.
typedef struct mmk_facet {
    float origin[3], axes[3][3];
    float base;
    struct {
        float x, y, length; // a direction from that end of the base to the third corner
    } legs[2];
    uint32_t triangle;
} mmk_facet;

// The corners of a unit cube by axis, z changing fastest.
static const f32x8 mmk_octants[3] = {
    {0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 1, 0, 1, 0, 1, 0, 1}};

// Where eight points lie.
typedef struct mmk_facet_view {
    f32x8 height;      // above the plane
    f32x8 rim_squared; // the distance from the nearest edge, within the plane
    i32x8 is_beside;   // rather than above or below the triangle
} mmk_facet_view;

mmk_facet mmk_facet_of(const mmk_vec3 corners[3]);
// In double precision, and sharing no arithmetic with facets.
double mmk_triangle_distance_squared(const mmk_vec3 corners[3], mmk_vec3 point);

MMK_INLINE f32x8 mmk_dot_lanes(const float axis[3], const f32x8 vectors[3]) {
    return axis[0] * vectors[0] + axis[1] * vectors[1] + axis[2] * vectors[2];
}

MMK_INLINE f32x8 mmk_segment_squared(f32x8 along, f32x8 across, float length) {
    f32x8 beyond = along - f32x8_clamp(along, 0, length);
    return beyond * beyond + across * across;
}

MMK_INLINE mmk_facet_view mmk_view_facet(const mmk_facet *facet, const f32x8 points[3]) {
    const f32x8 offset[3] = {points[0] - facet->origin[0], points[1] - facet->origin[1],
                             points[2] - facet->origin[2]};
    f32x8 x = mmk_dot_lanes(facet->axes[0], offset), y = mmk_dot_lanes(facet->axes[1], offset);
    f32x8 rim = mmk_segment_squared(x, y, facet->base), depth = y;
    for (int i = 0; i < 2; i++) {
        f32x8 from_end = i ? facet->base - x : x;
        f32x8 along = from_end * facet->legs[i].x + y * facet->legs[i].y;
        f32x8 across = from_end * facet->legs[i].y - y * facet->legs[i].x;
        rim = f32x8_min(rim, mmk_segment_squared(along, across, facet->legs[i].length));
        depth = f32x8_min(depth, across);
    }
    return (mmk_facet_view){mmk_dot_lanes(facet->axes[2], offset), rim,
                            f32x8_at_most(depth, (f32x8){0})};
}

MMK_INLINE f32x8 mmk_facet_distance_squared(mmk_facet_view view) {
    return view.height * view.height + (f32x8)((i32x8)view.rim_squared & view.is_beside);
}
