// Scenes for rays: meshes and simple shapes, with materials, lights and a camera.
//
//     mmk_scene *scene = mmk_scene_create(task);
//     mmk_scene_add_mesh(scene, mesh, NULL, mmk_plastic(mmk_hex_color(0x7aa6d6)));
//     mmk_scene_add_sphere(scene, point, radius, mmk_plastic(mmk_hex_color(0xe5484d)));
//     mmk_image *image = mmk_scene_picture(task, scene, 720); // in render.h
//
// Primitives are numbered in the order in which they are added, a mesh's triangles in its own.
#pragma once

#include <meshmark/mesh.h>
#include <meshmark/pose.h>

#define MMK_MAX_PRIMITIVES 250000000u
#define MMK_MAX_SCENE_COORDINATE 1e30

// Colours are linear, with red, green and blue in x, y and z.
mmk_vec3 mmk_hex_color(uint32_t srgb); // 0xRRGGBB

typedef struct mmk_material {
    mmk_vec3 color;
    double diffuse;   // the share of `color` that is scattered
    double specular;  // the strength of highlights
    double shininess; // their Phong exponent
    double reflect;   // the share that is mirrored
    double transmit;  // the share that passes through
    double ior;       // the index of refraction behind the front face
} mmk_material;

mmk_material mmk_plastic(mmk_vec3 color);
mmk_material mmk_default_material(void);

// Lights do not fade with distance.
typedef struct mmk_light {
    mmk_vec3 place; // a point; or, if distant, the direction towards the light
    mmk_vec3 color;
    bool distant, casts_shadows;
} mmk_light;

// Whatever is not given is chosen so as to frame the scene.
typedef struct mmk_camera {
    mmk_vec3 eye, look_at;
    bool has_eye, has_look_at;
    mmk_vec3 up; // zero if not given
    double fov;  // vertical, in degrees; 0 if not given
} mmk_camera;

// How a scene asks to be pictured.
typedef struct mmk_staging {
    mmk_camera camera;
    int up_axis;       // 0 to 2; y at first
    int width, height; // 0 if not given
    bool has_background;
    mmk_vec3 background;
} mmk_staging;

typedef struct mmk_scene mmk_scene;

// A scene with no lights is lit as in a studio.
mmk_scene *mmk_scene_create(mmk_task *task);
void mmk_scene_free(mmk_scene *scene);
mmk_staging *mmk_scene_staging(mmk_scene *scene);
size_t mmk_scene_primitive_count(const mmk_scene *scene);

// `placement` may be NULL. The mesh must outlive the scene.
bool mmk_scene_add_mesh(mmk_scene *scene, const mmk_mesh *mesh, const mmk_transform *placement,
                        mmk_material material);
// `normals`, one a corner, may be NULL.
bool mmk_scene_add_triangle(mmk_scene *scene, const mmk_vec3 corners[3], const mmk_vec3 *normals,
                            mmk_material material);
bool mmk_scene_add_sphere(mmk_scene *scene, mmk_vec3 centre, double radius, mmk_material material);
bool mmk_scene_add_plane(mmk_scene *scene, mmk_vec3 point, mmk_vec3 normal, mmk_material material);
// Open at both ends. With equal radii it is a tube.
bool mmk_scene_add_cone(mmk_scene *scene, const mmk_vec3 ends[2], const double radii[2],
                        mmk_material material);
bool mmk_scene_add_light(mmk_scene *scene, mmk_light light);

// The mesh alone, in the default material, standing the way of its format.
mmk_scene *mmk_scene_of_mesh(mmk_task *task, const mmk_mesh *mesh);
// Haines's Neutral File Format. `name` is what errors call the file.
mmk_scene *mmk_scene_load_nff(mmk_task *task, const char *path, const char *name);

// Random shapes in the cube from -1 to 1, the same for one seed on every machine.
typedef struct mmk_scatter {
    size_t count;
    uint64_t seed;
    bool triangles; // or else spheres
    bool clustered; // in a few tight groups, or else evenly spread
} mmk_scatter;

mmk_scene *mmk_scene_scatter(mmk_task *task, const mmk_scatter *options);
