// Writes a mesh in each dialect that our readers take.
#pragma once

#include <meshmark/mesh.h>

typedef enum dialect {
    OBJ_TEXT,
    STL_TEXT,
    PLY_TEXT_FILE,
    OFF_TEXT,
    STL_BINARY,
    PLY_LITTLE,
    PLY_BIG,
    OFF_BINARY,
    DIALECT_COUNT,
} dialect;

typedef struct mesh_file {
    const char *name;
    char *bytes; // free() it
    size_t size;
} mesh_file;

// Coordinates are rounded to floats in every dialect, so all of them hold the same mesh.
mesh_file write_mesh(const mmk_mesh *mesh, dialect form);
