// Reads the Neutral File Format of Haines's Standard Procedural Databases. It is a stream of words,
// in which line ends mean nothing.
#include "core/text.h"
#include "mesh/polygon.h"
#include "ray/scene.h"

#include <meshmark/render.h>

typedef struct reader {
    mmk_task *task;
    mmk_source source;
    const char *at, *item; // `item` is where the one being read starts
    mmk_scene *scene;
    mmk_material material;
    mmk_array points, normals, corners, triangles, scratch; // of the polygon being read
} reader;

// Moves to the next word, past comments; false at the end.
static bool find_word(reader *in) {
    for (; in->at < in->source.end; in->at = mmk_next_line(in->at)) {
        in->at = mmk_skip_blanks(in->at);
        if (!mmk_ends_line(*in->at))
            return true;
    }
    return false;
}

static bool expected(reader *in, const char *what) {
    if (!find_word(in))
        return mmk_fail_at_line(in->task, &in->source, in->item, "the file ends before %s", what);
    return mmk_fail_at_line(in->task, &in->source, in->at, "expected %s, not %s", what,
                            mmk_quote_word(in->at).text);
}

static bool take_word(reader *in, const char *word) {
    const char *end = find_word(in) ? mmk_scan_keyword(in->at, word) : NULL;
    in->at = end ? end : in->at;
    return end;
}

static bool read_between(reader *in, const char *what, double low, double high, double *value) {
    const char *end = find_word(in) ? mmk_scan_real(in->at, value) : NULL;
    if (!end || !(*value >= low && *value <= high))
        return expected(in, what);
    in->at = end;
    return true;
}

static bool read_number(reader *in, const char *what, double *value) {
    return read_between(in, what, -MMK_MAX_SCENE_COORDINATE, MMK_MAX_SCENE_COORDINATE, value);
}

static bool read_vector(reader *in, const char *what, mmk_vec3 *vector) {
    return read_number(in, what, &vector->x) && read_number(in, what, &vector->y) &&
           read_number(in, what, &vector->z);
}

static bool read_view(reader *in) {
    mmk_staging *staging = &in->scene->staging;
    mmk_camera *camera = &staging->camera;
    const char *side = "a resolution from 1 to 16384";
    double width = 0, height = 0, hither;
    while (mmk_ok(in->task))
        if (take_word(in, "from"))
            camera->has_eye = read_vector(in, "the eye's x, y and z", &camera->eye);
        else if (take_word(in, "at"))
            camera->has_look_at = read_vector(in, "the target's x, y and z", &camera->look_at);
        else if (take_word(in, "up"))
            read_vector(in, "up's x, y and z", &camera->up);
        else if (take_word(in, "angle"))
            read_between(in, "an angle above 0 and below 180", 1e-6, 179.9, &camera->fov);
        else if (take_word(in, "hither") || take_word(in, "yon"))
            read_number(in, "a distance", &hither);
        else if (!take_word(in, "resolution"))
            break;
        else if (read_between(in, side, 1, MMK_MAX_IMAGE_SIDE, &width))
            read_between(in, side, 1, MMK_MAX_IMAGE_SIDE, &height);
    if (!mmk_ok(in->task) || !camera->has_eye || !camera->has_look_at)
        return expected(in, "the view's \"from\" and \"at\"");
    staging->width = (int)width;
    staging->height = (int)height;
    // NFF's angle spans the centres of the outer rows of pixels, and ours their edges.
    if (height >= 2)
        camera->fov = atan(tan(camera->fov * M_PI / 360) * height / (height - 1)) * 360 / M_PI;
    return true;
}

static bool read_background(reader *in) {
    in->scene->staging.has_background = true;
    return read_vector(in, "the background's red, green and blue", &in->scene->staging.background);
}

// A light with no colour is marked, until it is known how many share the work.
static bool read_light(reader *in) {
    mmk_light light = {.color = mmk_vec(NAN, 0, 0), .casts_shadows = true};
    double next;
    if (!read_vector(in, "the light's x, y and z", &light.place))
        return false;
    bool has_color = find_word(in) && mmk_scan_real(in->at, &next);
    return (!has_color || read_vector(in, "the light's red, green and blue", &light.color)) &&
           mmk_scene_add_light(in->scene, light);
}

static bool read_material(reader *in) {
    mmk_material *material = &in->material;
    bool done = read_vector(in, "the material's red, green and blue", &material->color) &&
                read_between(in, "Kd, from 0 up", 0, 1e6, &material->diffuse) &&
                read_between(in, "Ks, from 0 up", 0, 1e6, &material->specular) &&
                read_between(in, "the shine, from 0 up", 0, 1e30, &material->shininess) &&
                read_between(in, "the transmittance, from 0 up", 0, 1e6, &material->transmit) &&
                read_between(in, "the index of refraction", 0, 1e6, &material->ior);
    material->reflect = material->specular;
    material->ior = material->ior > 0 ? material->ior : 1;
    return done;
}

static bool read_sphere(reader *in) {
    mmk_vec3 centre;
    double radius;
    return read_vector(in, "the sphere's x, y and z", &centre) &&
           read_number(in, "the sphere's radius", &radius) &&
           mmk_scene_add_sphere(in->scene, centre, radius, in->material);
}

static bool read_cone(reader *in) {
    mmk_vec3 ends[2];
    double radii[2];
    for (int i = 0; i < 2; i++)
        if (!read_vector(in, "the x, y and z of the cone's end", &ends[i]) ||
            !read_number(in, "the cone's radius", &radii[i]))
            return false;
    if (mmk_length(mmk_sub(ends[0], ends[1])) == 0)
        return mmk_fail_at_line(in->task, &in->source, in->item, "the cone's ends are one point");
    return mmk_scene_add_cone(in->scene, ends, radii, in->material);
}

// The arrays grow as corners are read, so a count that the file does not back costs nothing.
static bool read_corners(reader *in, bool with_normals) {
    double count = 0;
    if (!read_between(in, "a count of 3 or more corners", 3, 1e9, &count))
        return false;
    in->points.count = in->normals.count = in->corners.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        mmk_vec3 *point = mmk_array_push(in->task, &in->points, 1, sizeof *point);
        mmk_vec3 *normal = mmk_array_push(in->task, &in->normals, 1, sizeof *normal);
        uint32_t *corner = mmk_array_push(in->task, &in->corners, 1, sizeof *corner);
        if (!point || !normal || !corner || !read_vector(in, "a corner's x, y and z", point) ||
            (with_normals && !read_vector(in, "a normal's x, y and z", normal)))
            return false;
        *corner = i;
    }
    return true;
}

static bool add_polygon(reader *in, bool with_normals) {
    if (!read_corners(in, with_normals) ||
        !mmk_array_reserve(in->task, &in->triangles, in->points.count, sizeof(mmk_triangle)) ||
        !mmk_triangulate_polygon(in->task, in->points.items, in->corners.items,
                                 (uint32_t)in->points.count, &in->scratch, in->triangles.items))
        return false;
    for (size_t t = 0; t + 2 < in->points.count; t++) {
        mmk_vec3 corners[3], normals[3];
        for (int i = 0; i < 3; i++) {
            uint32_t corner = ((const mmk_triangle *)in->triangles.items)[t].corner[i];
            corners[i] = ((const mmk_vec3 *)in->points.items)[corner];
            normals[i] = ((const mmk_vec3 *)in->normals.items)[corner];
        }
        if (!mmk_scene_add_triangle(in->scene, corners, with_normals ? normals : NULL,
                                    in->material))
            return false;
    }
    return true;
}

static bool read_polygon(reader *in) {
    return add_polygon(in, false);
}

static bool read_patch(reader *in) {
    return add_polygon(in, true);
}

static bool read_item(reader *in) {
    static const struct {
        const char *word;
        bool (*read)(reader *in);
    } items[] = {{"s", read_sphere}, {"p", read_polygon},   {"pp", read_patch},
                 {"c", read_cone},   {"f", read_material},  {"l", read_light},
                 {"v", read_view},   {"b", read_background}};
    in->item = in->at;
    for (size_t i = 0; i < MMK_COUNT(items); i++)
        if (take_word(in, items[i].word))
            return items[i].read(in);
    return expected(in, "one of v, b, l, f, s, c, p and pp");
}

mmk_scene *mmk_scene_load_nff(mmk_task *task, const char *path, const char *name) {
    reader in = {task, .scene = mmk_scene_create(task), .material = mmk_default_material()};
    if (!in.scene || !mmk_source_read(task, path, name, &in.source) ||
        !(in.at = mmk_text_start(task, &in.source)))
        return NULL;
    while (find_word(&in))
        if (!read_item(&in))
            return NULL;
    if (in.scene->primitives.count == 0)
        mmk_set_error(task, MMK_BAD_INPUT, "%s: the scene has no objects", name);

    mmk_light *lights = in.scene->lights.items;
    double share = 1 / sqrt((double)in.scene->lights.count);
    for (size_t i = 0; i < in.scene->lights.count; i++)
        if (isnan(lights[i].color.x))
            lights[i].color = mmk_vec(share, share, share);
    void *held[] = {in.source.bytes,  in.points.items,    in.normals.items,
                    in.corners.items, in.triangles.items, in.scratch.items};
    for (size_t i = 0; i < MMK_COUNT(held); i++)
        mmk_free(held[i]);
    return mmk_ok(task) ? in.scene : NULL;
}
