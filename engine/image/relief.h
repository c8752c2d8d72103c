// Lights a depth buffer: the slope of each pixel comes from its neighbours, and hollows are shaded.
#pragma once

#include "core/simd.h"

#include <meshmark/image.h>
#include <meshmark/vec.h>

enum { MMK_RELIEF_BORDER = 32 };
#define MMK_RELIEF_FAR 1e6f // the depth of the background

// Both planes have a border of background all round, so shading may read past the picture's edge.
typedef struct mmk_relief {
    int size, stride;
    float *depth;     // in pixels, away from the viewer
    float *facet;     // the light on the pixel's own flat face; see mmk_relief_light()
    float smoothness; // from 0, lit by `facet` alone, to 1, lit by the slope alone
} mmk_relief;

static inline size_t mmk_relief_index(const mmk_relief *relief, int x, int y) {
    return (size_t)(y + MMK_RELIEF_BORDER) * relief->stride + x + MMK_RELIEF_BORDER;
}

// The light on unit normals; x is right, y up and z towards the viewer. A key light from the upper
// left, a weak one from the right, and the sky.
MMK_INLINE f32x8 mmk_relief_light(f32x8 x, f32x8 y, f32x8 z) {
    f32x8 key = f32x8_max(-0.56f * x + 0.56f * y + 0.61f * z, f32x8_splat(0));
    f32x8 fill = f32x8_max(0.8f * x + 0.6f * z, f32x8_splat(0));
    return 0.22f + 0.1f * y + 0.7f * key + 0.1f * fill;
}

typedef void mmk_shade_fn(const mmk_relief *relief, int y, mmk_image *image);
MMK_DECLARE_KERNEL(mmk_shade_fn, mmk_shade_relief_row);
