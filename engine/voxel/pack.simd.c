// From a canvas to a tile.
#include "voxel/grid.h"

// A stack is the 8 x 8 columns that make up eight bricks, one above the other.
enum { STACKS = 64 };

MMK_INLINE uint64_t *stack_at(mmk_canvas *canvas, int stack) {
    return canvas->columns + (stack & 7) * MMK_BRICK * MMK_TILE + (stack & 56);
}

// Sets the top bit of each byte that is not zero.
MMK_INLINE uint64_t nonzero_bytes(uint64_t bytes) {
    const uint64_t low = 0x7f7f7f7f7f7f7f7f;
    return (bytes | ((bytes & low) + low)) & ~low;
}

// Flags, in the top bit of a byte each, the stack's bricks that have a voxel and that have a gap.
MMK_INLINE void survey_stack(const uint64_t *columns, uint64_t *has_voxel, uint64_t *has_gap) {
    u64x4 any = {0}, all = ~any;
    for (int y = 0; y < MMK_BRICK; y++)
        for (int x = 0; x < MMK_BRICK; x += 4) {
            any |= u64x4_load(columns + y * MMK_TILE + x);
            all &= u64x4_load(columns + y * MMK_TILE + x);
        }
    *has_voxel = nonzero_bytes(any[0] | any[1] | any[2] | any[3]);
    *has_gap = nonzero_bytes(~(all[0] & all[1] & all[2] & all[3]));
}

MMK_INLINE uint32_t cut_brick(const uint64_t *columns, int level, mmk_brick *brick) {
    for (int x = 0; x < MMK_BRICK; x += 4) {
        u64x4 slices = {0};
        for (int y = 0; y < MMK_BRICK; y++)
            slices |= (u64x4_load(columns + y * MMK_TILE + x) >> 8 * level & 0xff) << 8 * y;
        u64x4_store(brick->slices + x, slices);
    }
    uint32_t voxels = 0;
    for (int x = 0; x < MMK_BRICK; x++)
        voxels += (uint32_t)__builtin_popcountll(brick->slices[x]);
    return voxels;
}

MMK_INLINE void pack_stack(mmk_tile *tile, int stack, uint64_t *columns, uint64_t has_voxel,
                           uint64_t has_gap) {
    for (; has_voxel; has_voxel &= has_voxel - 1) {
        int flag = __builtin_ctzll(has_voxel), level = flag / 8;
        bool full = !(has_gap >> flag & 1);
        uint32_t slot = full ? MMK_FULL_BRICK : tile->brick_count++;
        tile->slots[8 * stack + level] = (uint16_t)slot;
        tile->voxel_count += full ? 512 : cut_brick(columns, level, &tile->bricks[slot]);
    }
    for (int y = 0; y < MMK_BRICK; y++)
        for (int x = 0; x < MMK_BRICK; x += 4)
            u64x4_store(columns + y * MMK_TILE + x, (u64x4){0});
}

const mmk_tile *MMK_KERNEL(mmk_pack_tile)(mmk_task *task, mmk_arena *arena, mmk_canvas *canvas) {
    uint64_t has_voxel[STACKS], has_gap[STACKS], occupied = 0;
    size_t bricks = MMK_FIRST_MIXED_BRICK;
    for (int stack = 0; stack < STACKS; stack++) {
        survey_stack(stack_at(canvas, stack), &has_voxel[stack], &has_gap[stack]);
        bricks += (size_t)__builtin_popcountll(has_voxel[stack] & has_gap[stack]);
        occupied |= (uint64_t)(has_voxel[stack] != 0) << stack;
    }
    if (!occupied)
        return NULL;

    mmk_tile *tile = mmk_arena_take(task, arena, sizeof *tile + bricks * sizeof *tile->bricks);
    if (!tile)
        return NULL;
    memset(tile, 0, sizeof *tile + sizeof *tile->bricks);
    memset(&tile->bricks[MMK_FULL_BRICK], 0xff, sizeof *tile->bricks);
    tile->brick_count = MMK_FIRST_MIXED_BRICK;
    for (; occupied; occupied &= occupied - 1) {
        int stack = __builtin_ctzll(occupied);
        pack_stack(tile, stack, stack_at(canvas, stack), has_voxel[stack], has_gap[stack]);
    }
    return tile;
}

void MMK_KERNEL(mmk_unpack_tile)(const mmk_tile *tile, mmk_canvas *canvas) {
    for (int slot = 0; slot < MMK_TILE_BRICKS; slot++) {
        if (tile->slots[slot] == MMK_EMPTY_BRICK)
            continue;
        uint64_t *columns = stack_at(canvas, slot / 8);
        for (int x = 0; x < MMK_BRICK; x += 4) {
            u64x4 slices = u64x4_load(tile->bricks[tile->slots[slot]].slices + x);
            for (int y = 0; y < MMK_BRICK; y++) {
                uint64_t *at = columns + y * MMK_TILE + x;
                u64x4_store(at, u64x4_load(at) | (slices >> 8 * y & 0xff) << 8 * (slot & 7));
            }
        }
    }
}
