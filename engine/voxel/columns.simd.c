// The `columns` method: sets each column's range of depths (outline.h) with one mask.
//
// Triangles are taken eight at a time. Small ones are drawn side by side, a triangle a lane; larger
// ones one after another, a column a lane. Both ways evaluate the same expressions.
#include "voxel/outline.h"
#include "voxel/surface.h"

// The most columns, and rows, in the boxes of triangles that are drawn side by side.
enum { SMALL_COLUMNS = 25, SMALL_ROWS = 8 };
enum { SIFTED_AT_ONCE = 512 };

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

// Triangles smaller than a voxel mostly need no outline. One whose box is one or two voxels touches
// them all, and is drawn here; one whose box is drawn already can add nothing. Returns whether the
// triangle is dealt with, without a branch between those cases, which could not be predicted.
MMK_INLINE bool sift(mmk_voxel_box box, i16x8 corner, i16x8 size, mmk_canvas *canvas) {
    i16x8 local = (box ^ MMK_LAST_LANES) - corner;
    u64x2 outside = (u64x2)((local | (size - 1 - local)) >> 15);
    uint64_t first = ((u64x2)local)[0], spans = ((u64x2)local)[1] - first; // 16 bits an axis
    if (outside[0] | outside[1] | (spans & ~(uint64_t)0x100010001))
        return false;
    size_t wide = spans & 1;
    uint64_t *near = canvas->columns + (uint16_t)(first >> 16) * MMK_TILE + (uint16_t)first;
    uint64_t *far = near + (spans >> 16 & 1) * MMK_TILE + wide;
    uint64_t voxels = (1 + 2 * (spans >> 32)) << (first >> 32);
    uint64_t certain = voxels & -(uint64_t)((spans & (spans - 1)) == 0);
    uint64_t drawn = *near & *far & *(near + wide) & *(far - wide);
    *near |= certain;
    *far |= certain;
    return !(voxels & ~(drawn | certain));
}

static void draw_outlined(const mmk_mesh *mesh, const uint32_t *triangles, size_t total,
                          const cell_frame *frame, mmk_canvas *canvas) {
    for (size_t first = 0; first < total; first += 8) {
        int count = (int)MMK_MIN(total - first, 8);
        const uint32_t *batch = triangles + first;
        uint32_t padded[8];
        if (count < 8) {
            for (int lane = 0; lane < 8; lane++)
                padded[lane] = batch[MMK_MIN(lane, count - 1)];
            batch = padded;
        }
        outlines shape;
        for (int half = 0; half < 2; half++)
            outline_four(&shape, half, mesh, batch + 4 * half, frame);
        draw_batch(&shape, count, canvas);
    }
}

void MMK_KERNEL(mmk_draw_columns)(const mmk_drawing *drawing, mmk_canvas *canvas) {
    const mmk_mesh mesh = *drawing->mesh;
    const cell_frame frame = frame_of(drawing->lattice, 1, drawing->corner, drawing->size);
    if (!drawing->is_fine) {
        draw_outlined(&mesh, drawing->triangles, drawing->count, &frame, canvas);
        return;
    }
    const int *at = drawing->corner, *extent = drawing->size;
    const i16x8 corner = {at[0], at[1], at[2], 0, at[0], at[1], at[2], 0};
    const i16x8 size = {extent[0], extent[1], extent[2], 1, extent[0], extent[1], extent[2], 1};
    for (size_t first = 0; first < drawing->count; first += SIFTED_AT_ONCE) {
        const uint32_t *triangles = drawing->triangles + first;
        size_t count = 0, total = MMK_MIN(drawing->count - first, SIFTED_AT_ONCE);
        // Gathered in a loop of their own, the boxes' cache misses overlap.
        mmk_voxel_box boxes[SIFTED_AT_ONCE];
        for (size_t i = 0; i < total; i++)
            boxes[i] = mmk_triangle_box(drawing->vertex_boxes, mesh.triangles[triangles[i]]);
        uint32_t left[SIFTED_AT_ONCE];
        uint8_t dealt_with[SIFTED_AT_ONCE];
        for (size_t i = 0; i < total; i++)
            dealt_with[i] = sift(boxes[i], corner, size, canvas);
        for (size_t i = 0; i < total; count += !dealt_with[i++])
            left[count] = triangles[i];
        draw_outlined(&mesh, left, count, &frame, canvas);
    }
}
