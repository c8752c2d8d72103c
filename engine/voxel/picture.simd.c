// Walks eight parallel rays through a grid, stepping over empty tiles and bricks whole.
#include "voxel/picture.h"

typedef struct rays {
    f32x8 origin[3], t;
    f32x8 voxel[3];
    i32x8 entered_by[2]; // whether that was through a face across x; else across y; else it was z
} rays;

typedef union lanes {
    i32x8 vector;
    int32_t at[8];
} lanes;

// Stands in for a tile that is not there.
static const union {
    mmk_tile tile;
    char with_its_empty_brick[sizeof(mmk_tile) + sizeof(mmk_brick)];
} absent;

// The side of the empty cube that each voxel lies in; 0 where the voxel is set.
MMK_INLINE i32x8 empty_around(const mmk_grid *grid, const i32x8 at[3]) {
    const int *tiles = grid->tiling.tiles;
    lanes tile = {((at[0] >> 6) * tiles[1] + (at[1] >> 6)) * tiles[2] + (at[2] >> 6)};
    lanes slot = {(at[0] & 56) << 3 | (at[1] & 56) | (at[2] & 56) >> 3};
    lanes byte = {(at[0] & 7) << 3 | (at[1] & 7)};
    MMK_KEEP_IN_MEMORY(tile);
    MMK_KEEP_IN_MEMORY(slot);
    MMK_KEEP_IN_MEMORY(byte);
    i32x8 found; // the voxels along z, under the brick's slot, under whether there is a tile
    for (int lane = 0; lane < 8; lane++) {
        const mmk_tile *there = grid->tiles[tile.at[lane]], *read = there ? there : &absent.tile;
        int brick = read->slots[slot.at[lane]];
        found[lane] =
            ((const uint8_t *)&read->bricks[brick])[byte.at[lane]] | brick << 8 | !there << 24;
    }
    i32x8 is_clear = ~found >> (at[2] & 7) & 1;
    i32x8 in_no_brick = (((found & 0xffff00) - 1) >> 31) & (MMK_BRICK - 1);
    return is_clear + in_no_brick + (found >> 24) * (MMK_TILE - MMK_BRICK);
}

// Moves the `moving` rays to `t`, and below `ceiling`. No coordinate ever rises, so every walk ends
// whatever the rounding.
MMK_INLINE void advance(rays *r, mmk_vec3 forward, i32x8 moving, f32x8 t, const f32x8 ceiling[3],
                        const i32x8 crosses[3]) {
    r->t = f32x8_select(moving, t, r->t);
    for (int axis = 0; axis < 3; axis++) {
        f32x8 at = f32x8_max(r->origin[axis] + t * (float)forward.at[axis] + 1, f32x8_splat(0));
        at = f32x8_min(i32x8_to_float(f32x8_truncate(at)), ceiling[axis]) - 1;
        r->voxel[axis] = f32x8_select(moving, at, r->voxel[axis]);
    }
    for (int axis = 0; axis < 2; axis++)
        r->entered_by[axis] = (moving & crosses[axis]) | (~moving & r->entered_by[axis]);
}

MMK_INLINE void enter_lattice(rays *r, const mmk_grid *grid, mmk_vec3 forward, float near) {
    f32x8 walls[3], times[3];
    for (int axis = 0; axis < 3; axis++) {
        walls[axis] = f32x8_splat((float)grid->tiling.lattice.dims[axis]);
        times[axis] = (walls[axis] - r->origin[axis]) * (float)(1 / forward.at[axis]);
    }
    f32x8 t = f32x8_max(f32x8_max(times[0], times[1]), times[2]);
    i32x8 crosses[3] = {f32x8_at_most(t, times[0]), f32x8_at_most(t, times[1])};
    advance(r, forward, i32x8_splat(-1), f32x8_max(t, f32x8_splat(near - 0.05f)), walls, crosses);
}

// Returns which rays hit a voxel.
MMK_INLINE i32x8 march(rays *r, const mmk_grid *grid, mmk_vec3 forward, float far) {
    for (;;) {
        i32x8 at[3], crosses[3], alive = f32x8_at_most(r->t, f32x8_splat(far));
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = f32x8_truncate(r->voxel[axis]);
            alive &= ~(at[axis] >> 31);
        }
        i32x8 side = empty_around(grid, (i32x8[3]){at[0] & alive, at[1] & alive, at[2] & alive});
        i32x8 moving = alive & -side >> 31;
        if (!i32x8_bits(moving))
            return alive;

        f32x8 floors[3], times[3];
        for (int axis = 0; axis < 3; axis++) {
            floors[axis] = i32x8_to_float(at[axis] & -side);
            times[axis] = (floors[axis] - r->origin[axis]) * (float)(1 / forward.at[axis]);
        }
        f32x8 t = f32x8_min(f32x8_min(times[0], times[1]), times[2]);
        for (int axis = 0; axis < 3; axis++) {
            crosses[axis] = f32x8_at_most(times[axis], t);
            floors[axis] = f32x8_select(crosses[axis], floors[axis], r->voxel[axis] + 1);
        }
        advance(r, forward, moving, t, floors, crosses);
    }
}

// Voxels large enough to tell apart are given dark seams.
MMK_INLINE f32x8 light_at_hits(const rays *r, const mmk_grid_view *camera) {
    const i32x8 faces[3] = {r->entered_by[0], ~r->entered_by[0] & r->entered_by[1],
                            ~(r->entered_by[0] | r->entered_by[1])};
    f32x8 to_seam = f32x8_splat(1), light = {0};
    for (int axis = 0; axis < 3; axis++) {
        f32x8 within = r->origin[axis] + r->t * (float)camera->forward.at[axis] - r->voxel[axis];
        to_seam =
            f32x8_select(faces[axis], to_seam, f32x8_min(to_seam, f32x8_min(within, 1 - within)));
        light = f32x8_select(faces[axis], f32x8_splat(camera->face_light[axis]), light);
    }
    float strength = (float)mmk_clamp((camera->pixels_a_voxel - 4) / 24, 0, 0.22);
    return light *
           (1 - strength * f32x8_clamp(1.3f - to_seam * (float)camera->pixels_a_voxel, 0, 1));
}

void MMK_KERNEL(mmk_trace_patches)(const mmk_grid *grid, const mmk_grid_view *camera,
                                   const mmk_patch *patches, int y, const mmk_relief *relief) {
    const f32x8 lane_x = {0.5f, 1.5f, 2.5f, 3.5f, 0.5f, 1.5f, 2.5f, 3.5f};
    const f32x8 lane_y = {0.5f, 0.5f, 0.5f, 0.5f, 1.5f, 1.5f, 1.5f, 1.5f};
    float scale = (float)camera->pixels_a_voxel;
    f32x8 down = (float)camera->top + ((float)y + lane_y) / scale;
    for (int x = 0; x < relief->size; x += MMK_PATCH_WIDTH, patches++) {
        if (patches->near > patches->far)
            continue;
        rays r = {0};
        f32x8 right = (float)camera->left + ((float)x + lane_x) / scale;
        for (int axis = 0; axis < 3; axis++)
            r.origin[axis] =
                right * (float)camera->right.at[axis] + down * (float)camera->down.at[axis];
        enter_lattice(&r, grid, camera->forward, patches->near);
        i32x8 hit = march(&r, grid, camera->forward, patches->far);

        f32x8 depth = f32x8_select(hit, r.t * scale, f32x8_splat(MMK_RELIEF_FAR));
        f32x8 light = light_at_hits(&r, camera);
        for (int row = 0; row < MMK_PATCH_HEIGHT; row++) {
            size_t at = mmk_relief_index(relief, x, y + row);
            memcpy(relief->depth + at, (float *)&depth + row * MMK_PATCH_WIDTH, sizeof(f32x4));
            memcpy(relief->facet + at, (float *)&light + row * MMK_PATCH_WIDTH, sizeof(f32x4));
        }
    }
}
