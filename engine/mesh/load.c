// From a file to a mesh: choose the format, read, triangulate, weld.
#include "mesh/formats.h"
#include "mesh/lines.h"

static const mmk_format *const formats[] = {
    &mmk_format_ply,
    &mmk_format_off,
    &mmk_format_stl,
    &mmk_format_obj,
};

const char *mmk_first_content(const mmk_source *source) {
    return mmk_skip_empty_lines(source, mmk_skip_byte_order_mark(source->bytes));
}

bool mmk_has_extension(const char *name, const char *extension) {
    size_t length = strlen(name), tail = strlen(extension);
    return length >= tail && strcasecmp(name + length - tail, extension) == 0;
}

static const mmk_format *choose_format(mmk_task *task, const mmk_source *source) {
    for (size_t i = 0; i < MMK_COUNT(formats); i++)
        if (formats[i]->recognizes(source))
            return formats[i];
    for (size_t i = 0; i < MMK_COUNT(formats); i++)
        if (mmk_has_extension(source->name, formats[i]->extension))
            return formats[i];
    mmk_set_error(task, MMK_BAD_INPUT, "%s: not a mesh in a known format (OBJ, STL, PLY or OFF)",
                  source->name);
    return NULL;
}

mmk_mesh *mmk_mesh_load(mmk_task *task, const char *path, const char *name) {
    mmk_source source;
    mmk_progress_span(task, 0, 0.1);
    if (!mmk_source_read(task, path, name, &source))
        return NULL;

    const mmk_format *format = choose_format(task, &source);
    mmk_soup soup = {.task = task, .source = &source};
    mmk_progress_span(task, 0.1, 0.7);
    if (!format || !format->read(&soup))
        return NULL;
    mmk_free(source.bytes);

    mmk_progress_span(task, 0.7, 0.75);
    if (!mmk_soup_triangulate(&soup))
        return NULL;
    if (soup.face_count == 0) {
        mmk_set_error(task, MMK_BAD_INPUT, "%s: the file has no faces (and %zu vertices)", name,
                      soup.vertex_count);
        return NULL;
    }
    mmk_mesh *mesh = mmk_soup_weld(&soup);
    if (mesh) {
        mesh->format = format->name;
        mesh->up_axis = format->up_axis;
    }
    return mesh;
}
