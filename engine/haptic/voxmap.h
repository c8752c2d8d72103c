// The voxmap: a tree of three levels (hyperchunk, chunk, voxel) under a dense table. A voxel's
// layer is the number of steps between 26-neighbours that lead from it to the scene.
#pragma once

#include "haptic/shell.h"

#include <meshmark/voxel.h>

enum { MMK_FAR_LAYER = 10, MMK_PLAIN_FORCE_LAYER = 2 };

// The 2-bit voxel. A 4-bit one is its layer, and a 16-bit one its layers from the scene's surface,
// edges and vertices: what a point on a vertex, an edge or a face can touch first.
enum { MMK_VOXEL_FREE, MMK_VOXEL_INTERIOR, MMK_VOXEL_SURFACE, MMK_VOXEL_PROXIMITY };

// No pointer is NULL: all that is far, or all inside, shares its chunk.
typedef struct mmk_voxmap {
    int dims[3], spans[3];  // in voxels, and in hyperchunks
    int shift, bits;        // a node has 1 << shift children a side; a voxel has 2, 4 or 16 bits
    const uint8_t ***table; // of hyperchunks, which are arrays of chunks
    mmk_arena arena;
    size_t bytes;
} mmk_voxmap;

// Fills in a voxmap that has its shift and bits.
bool mmk_voxmap_build(mmk_task *task, const mmk_solid *scene, const mmk_lattice *lattice,
                      mmk_voxmap *map);
void mmk_voxmap_free(mmk_voxmap *map);

static inline size_t mmk_child_index(int shift, int x, int y, int z) {
    int mask = (1 << shift) - 1;
    return (size_t)(((x & mask) << shift | (y & mask)) << shift | (z & mask));
}

static inline const uint8_t ***mmk_hyperchunk_at(const mmk_voxmap *map, int x, int y, int z) {
    int shift = 2 * map->shift;
    return &map->table[((size_t)(x >> shift) * map->spans[1] + (y >> shift)) * map->spans[2] +
                       (z >> shift)];
}

// A 2-bit voxel gives the last layer of its kind, and a free one the first.
static inline int mmk_voxmap_layer(const mmk_voxmap *map, mmk_vec3 place, mmk_feature feature) {
    static const int layers[] = {MMK_PLAIN_FORCE_LAYER + 2, 0, MMK_PLAIN_FORCE_LAYER,
                                 MMK_PLAIN_FORCE_LAYER + 1};
    if (!(place.x >= 0 && place.y >= 0 && place.z >= 0 && place.x < map->dims[0] &&
          place.y < map->dims[1] && place.z < map->dims[2]))
        return MMK_FAR_LAYER;
    int x = (int)place.x, y = (int)place.y, z = (int)place.z, shift = map->shift;
    const uint8_t *chunk = (*mmk_hyperchunk_at(
        map, x, y, z))[mmk_child_index(shift, x >> shift, y >> shift, z >> shift)];
    size_t bit = mmk_child_index(shift, x, y, z) * map->bits + (map->bits == 16 ? 4 * feature : 0);
    int value = chunk[bit / 8] >> bit % 8;
    return map->bits == 2 ? layers[value & 3] : value & 15;
}
