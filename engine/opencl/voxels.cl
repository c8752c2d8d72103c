// Surfaces, with a work item for each triangle of each tile; and interiors, from the crossings of
// triangles with the columns of centres.
#include "opencl/common.h"

#include <meshmark/vec.h>

// As in the host's headers, which say more than a device can read.
typedef struct mmk_task mmk_task;
typedef struct mmk_mesh mmk_mesh;

typedef struct mmk_lattice {
    int dims[3];
    mmk_vec3 origin;
    double voxel_size;
} mmk_lattice;

#include "opencl/voxel_layout.h"
#include "voxel/overlap.h"

#define SETTINGS __global const mmk_voxel_settings *settings

// Only the voxels near the triangle's plane are tried, in a column along its dominant axis.
static void draw_column(const mmk_overlap_tests *tests, int up, mmk_voxel_block column,
                        __global uint *canvas) {
    const mmk_axis_test *plane = &tests->axes[0];
    int u = (up + 1) % 3, v = (up + 2) % 3, first = column.first[up], last = column.last[up];
    if (plane->direction.at[up] != 0) {
        double aside = plane->direction.at[u] * (column.first[u] + 0.5) +
                       plane->direction.at[v] * (column.first[v] + 0.5);
        double reach = 0.51 * (plane->magnitude.x + plane->magnitude.y + plane->magnitude.z);
        double a = (plane->low - reach - aside) / plane->direction.at[up] - 0.5;
        double b = (plane->high + reach - aside) / plane->direction.at[up] - 0.5;
        first = (int)mmk_clamp(ceil(mmk_min(a, b)), first, 64);
        last = (int)mmk_clamp(floor(mmk_max(a, b)), -1, last);
    }
    for (int *at = column.first; first <= last; first++) {
        column.first[up] = column.last[up] = first;
        if (mmk_touches_block(tests, &column))
            atomic_or(&canvas[2 * (64 * at[1] + at[0]) + (at[2] >> 5)], 1u << (at[2] & 31));
    }
}

static void draw_triangle(const mmk_vec3 p[3], const int size[3], __global uint *canvas) {
    mmk_overlap_tests tests;
    mmk_voxel_block box;
    if (!mmk_start_overlap(p, size, MMK_OVERLAP_MARGIN, &tests, &box))
        return;
    int up = mmk_dominant_axis(tests.axes[0].direction), u = (up + 1) % 3, v = (up + 2) % 3;
    for (int i = box.first[u]; i <= box.last[u]; i++)
        for (int j = box.first[v]; j <= box.last[v]; j++) {
            mmk_voxel_block column = box;
            column.first[u] = column.last[u] = i;
            column.first[v] = column.last[v] = j;
            draw_column(&tests, up, column, canvas);
        }
}

__kernel void place_on_grid(MMK_ITEMS, SETTINGS, __global mmk_vec3 *vertices) {
    MMK_TAKE_ITEM(i);
    mmk_lattice lattice = settings->lattice;
    vertices[i] = mmk_grid_coordinates(&lattice, vertices[i]);
}

__kernel void draw_surface(MMK_ITEMS, SETTINGS, __global const mmk_vec3 *vertices,
                           __global const uint *triangles, __global const uint *entries,
                           __global const mmk_tile_work *tiles, __global uint *canvases) {
    MMK_TAKE_ITEM(i);
    uint low = 0, high = settings->tile_count - 1;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (tiles[middle].end <= i)
            low = middle + 1;
        else
            high = middle;
    }
    mmk_tile_work tile = tiles[low];
    mmk_vec3 p[3], corner = mmk_vec(tile.corner[0], tile.corner[1], tile.corner[2]);
    for (int k = 0; k < 3; k++)
        p[k] = mmk_sub(vertices[triangles[3 * (ulong)entries[i] + k]], corner);
    draw_triangle(p, tile.size, canvases + (ulong)low * MMK_CANVAS_WORDS);
}

__kernel void place_among_centres(MMK_ITEMS, SETTINGS, __global mmk_vec3 *vertices) {
    MMK_TAKE_ITEM(i);
    mmk_vec3 from_origin = mmk_sub(vertices[i], settings->lattice.origin);
    vertices[i] =
        mmk_sub(mmk_scale(from_origin, 1 / settings->lattice.voxel_size), settings->shift);
}

// The first line of centres beyond the value, from `first` up to `first + size`.
static int next_line(double value, int first, int size) {
    return (int)(mmk_clamp(value, first - 1, first + size - 1) + 1);
}

// Both faces of an edge work this out from the same numbers, so no line slips between them.
static mmk_vec3 edge_at(mmk_vec3 low, mmk_vec3 high, int y) {
    return mmk_add(low, mmk_scale(mmk_sub(high, low), (y - low.y) / (high.y - low.y)));
}

static void cross_row(SETTINGS, mmk_vec3 from, mmk_vec3 to, int y, bool is_turned,
                      __global uint *count, __global mmk_column_step *steps) {
    int a = next_line(from.x, settings->first[0], settings->size[0]);
    int b = next_line(to.x, settings->first[0], settings->size[0]);
    if (a == b || *count > INT_MAX / 2)
        return;
    uint at = atomic_add(count, abs(b - a));
    for (int x = min(a, b); x < max(a, b) && at < settings->capacity; x++) {
        double z = from.z + (x - from.x) * ((to.z - from.z) / (to.x - from.x));
        steps[at++] = (mmk_column_step){
            (y - settings->first[1]) * settings->size[0] + x - settings->first[0],
            next_line(z, 0, settings->lattice.dims[2]), (a > b) != is_turned ? 1 : -1};
    }
}

// Where the steps do not fit, the host makes room and runs this again.
__kernel void cross_columns(MMK_ITEMS, SETTINGS, __global const mmk_vec3 *vertices,
                            __global const uint *triangles, __global uint *count,
                            __global mmk_column_step *steps) {
    MMK_TAKE_ITEM(i);
    uint3 corner = vload3(i, triangles);
    mmk_vec3 p[3] = {vertices[corner.x], vertices[corner.y], vertices[corner.z]};
    bool is_turned = false;
    for (int round = 0; round < 3; round++) {
        int k = round & 1;
        mmk_vec3 lower = p[k];
        if (lower.y > p[k + 1].y) {
            p[k] = p[k + 1];
            p[k + 1] = lower;
            is_turned = !is_turned;
        }
    }
    int rows[3];
    for (int k = 0; k < 3; k++)
        rows[k] = next_line(p[k].y, settings->first[1], settings->size[1]);
    for (int y = rows[0]; y < rows[2]; y++) {
        int part = y >= rows[1];
        cross_row(settings, edge_at(p[0], p[2], y), edge_at(p[part], p[part + 1], y), y, is_turned,
                  count, steps);
    }
}

__kernel void file_steps(MMK_ITEMS, __global mmk_column_step *steps, __global uint *heads) {
    MMK_TAKE_ITEM(i);
    steps[i].link = atomic_xchg(&heads[steps[i].link], i + 1);
}

// Goes up a column from step to step. The canvases are in the order of the grid's tiles.
__kernel void fill_columns(MMK_ITEMS, SETTINGS, __global const mmk_column_step *steps,
                           __global const uint *heads, __global ulong *canvases) {
    MMK_TAKE_ITEM(i);
    int x = i % settings->size[0], y = i / settings->size[0], top = settings->lattice.dims[2];
    ulong stack = (x / 64 * ((settings->size[1] + 63) / 64) + y / 64) * ((top + 63) / 64);
    __global ulong *words = canvases + stack * (MMK_CANVAS_WORDS / 2) + 64 * (y & 63) + (x & 63);
    for (int z = 0; z < top;) {
        int turns = 0, end = top;
        for (uint at = heads[i]; at; at = steps[at - 1].link) {
            turns += steps[at - 1].z <= z ? steps[at - 1].change : 0;
            end = steps[at - 1].z > z ? min(end, steps[at - 1].z) : end;
        }
        for (; turns != 0 && z < end; z = (z | 63) + 1)
            words[z / 64 * (MMK_CANVAS_WORDS / 2)] |= ~0ul >> (64 - min(end - z, 64)) << (z & 63);
        z = end;
    }
}
