// The `columns` method: sets each column's range of depths (outline.h) with one mask.
//
// Triangles are taken eight at a time. Small ones are drawn side by side, a triangle a lane; larger
// ones one after another, a column a lane. Both ways evaluate the same expressions.
#include "voxel/outline.h"
#include "voxel/surface.h"

// The most columns, and rows, in the boxes of triangles that are drawn side by side.
enum { SMALL_COLUMNS = 25, SMALL_ROWS = 8 };

// The voxels of the even lanes' columns, and of the odd lanes'.
MMK_INLINE void masks_of(columns row, u64x4 masks[2]) {
    const u64x4 all = ~(u64x4){0};
    i32x8 below = f32x8_truncate(row.depths.low) | ~row.touched;
    i32x8 above = f32x8_truncate((float)MMK_TILE - row.depths.high);
    for (int parity = 0; parity < 2; parity++)
        masks[parity] = u64x4_shift_left(all, i32x8_widen(below, parity)) &
                        u64x4_shift_right(all, i32x8_widen(above, parity));
}

MMK_INLINE void draw_row(void *canvas, int x, int y, columns row) {
    uint64_t *at = ((mmk_canvas *)canvas)->columns + y * MMK_TILE + x;
    u64x4 masks[2];
    masks_of(row, masks);
    u64x4_store(at, u64x4_load(at) | masks[0]);
    u64x4_store(at + 4, u64x4_load(at + 4) | masks[1]);
}

MMK_INLINE void draw_side_by_side(const outlines *shape, f32x8 first_x, f32x8 first_y, int width,
                                  int height, mmk_canvas *canvas) {
    range depths_of_y[SMALL_ROWS];
    for (int j = 0; j < height; j++)
        depths_of_y[j] = edges_range(shape->z_of_y, EVERY_LANE, first_y + (float)j);
    i32x8 first = f32x8_truncate(first_y * (float)MMK_TILE + first_x);
    for (int i = 0; i < width; i++) {
        slab part = slab_at(shape, EVERY_LANE, first_x + (float)i);
        f32x8 y = first_y;
        for (int j = 0; j < height; j++, y += 1) {
            union {
                u64x4 vectors[2];
                uint64_t lanes[2][4];
            } masks;
            masks_of(columns_at(&part, y, depths_of_y[j]), masks.vectors);
            // Lanes beyond their triangle's box have empty masks, and may land anywhere.
            union {
                i32x8 vector;
                uint32_t lanes[8];
            } at = {(first + (j * MMK_TILE + i)) & (MMK_TILE * MMK_TILE - 1)};
            MMK_KEEP_IN_MEMORY(masks);
            MMK_KEEP_IN_MEMORY(at);
            for (int lane = 0; lane < 8; lane++)
                canvas->columns[at.lanes[lane]] |= masks.lanes[lane & 1][lane >> 1];
        }
    }
}

MMK_INLINE void draw_batch(const outlines *shape, int count, mmk_canvas *canvas) {
    f32x8 first_x = i32x8_to_float(f32x8_truncate(shape->box[0].low));
    f32x8 first_y = i32x8_to_float(f32x8_truncate(shape->box[1].low));
    int width = (int)f32x8_greatest(shape->box[0].high - first_x) + 1;
    int height = (int)f32x8_greatest(shape->box[1].high - first_y) + 1;
    if (width * height <= SMALL_COLUMNS && height <= SMALL_ROWS)
        draw_side_by_side(shape, first_x, first_y, width, height, canvas);
    else
        for (int lane = 0; lane < count; lane++)
            sweep_triangle(shape, lane, draw_row, canvas);
}

void MMK_KERNEL(mmk_draw_columns)(const mmk_drawing *drawing, mmk_canvas *canvas) {
    cell_frame frame = frame_of(drawing->lattice, 1, drawing->corner, drawing->size);
    for (size_t first = 0; first < drawing->count; first += 8) {
        int count = (int)MMK_MIN(drawing->count - first, 8);
        const uint32_t *batch = drawing->triangles + first;
        uint32_t padded[8];
        if (count < 8) {
            for (int lane = 0; lane < 8; lane++)
                padded[lane] = batch[MMK_MIN(lane, count - 1)];
            batch = padded;
        }
        outlines shape;
        for (int half = 0; half < 2; half++)
            outline_four(&shape, half, drawing->mesh, batch + 4 * half, &frame);
        draw_batch(&shape, count, canvas);
    }
}
