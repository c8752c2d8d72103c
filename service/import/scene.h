// The flattened scene that a reader fills. This program reads one file and ends, so it frees
// nothing, and an error ends it at once.
#pragma once

#include <cjson/cJSON.h>
#include <meshmark/mesh.h>

#include <stdio.h>

// A point p goes to rows * (p, 1).
typedef struct transform {
    double rows[3][4];
} transform;

#define IDENTITY ((transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
transform compose(const transform *outer, const transform *inner);

// Bytes that grow as `file` is written to.
typedef struct buffer {
    FILE *file;
    char *bytes;
    size_t size;
} buffer;

void buffer_open(buffer *growing);
void buffer_add(buffer *growing, const void *bytes, size_t count);
void buffer_close(buffer *growing);

typedef struct scene {
    buffer vertices, faces;
    size_t vertex_count, face_count, triangle_count;
    cJSON *report, *parts;
    void *names; // how often each was used

    // The mesh in hand.
    transform placement;
    bool mirrored;
    size_t first_vertex;
} scene;

void scene_begin(scene *flat);
// A name that was used before gets a number, so that each instance can be told apart.
void scene_add_part(scene *flat, const char *name);
// Vertices and faces follow; corners count from the mesh's own first vertex.
void scene_add_mesh(scene *flat, const transform *placement);
void scene_add_vertex(scene *flat, mmk_vec3 point);
void scene_add_face(scene *flat, const uint32_t *corners, uint32_t count);
void scene_set_unit(scene *flat, double metres);
void scene_finish(scene *flat);

__attribute__((format(printf, 1, 2))) _Noreturn void give_up(const char *format, ...);
void *allocated(void *memory); // gives up if it is NULL

// The readers. `folder` may be NULL.
void read_3mf(scene *flat);
void read_with_assimp(scene *flat, const char *format, const char *folder);
