#include <meshmark/image.h>

#include <errno.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

mmk_image *mmk_image_create(mmk_task *task, int width, int height) {
    mmk_image *image = mmk_alloc(task, 1, sizeof *image + (size_t)width * height * 3);
    if (image)
        *image = (mmk_image){width, height};
    return image;
}

static void png_failed(png_structp png, png_const_charp message) {
    mmk_set_error(png_get_error_ptr(png), MMK_FAILED, "cannot write the picture: %s (%s)", message,
                  strerror(errno));
    png_longjmp(png, 1);
}

static void write_rows(png_structp png, png_infop info, const mmk_image *image) {
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    // Several times quicker than libpng's defaults, for a slightly larger file.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (int y = 0; y < image->height; y++)
        png_write_row(png, image->pixels[(size_t)y * image->width]);
    png_write_end(png, info);
}

bool mmk_image_write_png(mmk_task *task, const mmk_image *image, FILE *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, task, png_failed, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        mmk_set_error(task, MMK_NO_MEMORY, "out of memory for the picture");
    } else if (setjmp(png_jmpbuf(png)) == 0) {
        png_init_io(png, file);
        write_rows(png, info, image);
    }
    png_destroy_write_struct(&png, &info);
    return mmk_task_status(task) == MMK_OK;
}
