// The header of a PLY file: its elements, their properties, and which of those we need.
#pragma once

#include "core/source.h"

typedef enum ply_type {
    PLY_NONE,
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_INT64,
    PLY_UINT64,
    PLY_FLOAT32,
    PLY_FLOAT64,
} ply_type;

typedef enum ply_role { PLY_X, PLY_Y, PLY_Z, PLY_CORNERS, PLY_UNUSED } ply_role;
typedef enum ply_content { PLY_OTHER, PLY_VERTICES, PLY_FACES, PLY_STRIPS } ply_content;
typedef enum ply_encoding { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } ply_encoding;

typedef struct ply_property {
    ply_type type;
    ply_type count_type; // PLY_NONE unless it is a list
    ply_role role;
} ply_property;

enum { PLY_MAX_ELEMENTS = 32, PLY_MAX_PROPERTIES = 128 };

typedef struct ply_element {
    const char *line; // where the header declares it
    ply_content content;
    size_t count;
    size_t first_face; // faces and strips are numbered together
    int property_count;
    ply_property properties[PLY_MAX_PROPERTIES];
} ply_element;

typedef struct ply_header {
    ply_encoding encoding;
    const char *body;
    size_t vertex_count, face_count;
    int element_count;
    ply_element elements[PLY_MAX_ELEMENTS];
} ply_header;

static inline size_t ply_type_bytes(ply_type type) {
    static const uint8_t bytes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return bytes[type];
}

bool mmk_read_ply_header(mmk_task *task, mmk_source *source, ply_header *header);
