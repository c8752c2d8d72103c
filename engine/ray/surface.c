// Points and normals on a scene's surfaces.
#include "ray/shade.h"

// A vertex is smooth if none of its faces leans further than this from their mean.
static const double cos_crease = 0.85;

static mmk_vec3 face_normal(const mmk_scene *scene, size_t primitive) {
    return mmk_normal(*mmk_scene_corner(scene, primitive, 0),
                      *mmk_scene_corner(scene, primitive, 1),
                      *mmk_scene_corner(scene, primitive, 2));
}

static mmk_vec3 widen(const float values[3]) {
    return mmk_vec(values[0], values[1], values[2]);
}

static void narrow(float values[3], mmk_vec3 from) {
    for (int axis = 0; axis < 3; axis++)
        values[axis] = (float)from.at[axis];
}

// Adds up each vertex's faces, and then clears the sums that some face disagrees with.
static void smooth_mesh(const mmk_scene *scene, size_t first, size_t end, float (*normals)[3]) {
    for (int pass = 0; pass < 2; pass++)
        for (size_t t = first; t < end; t++) {
            mmk_vec3 face = mmk_normalize(face_normal(scene, t));
            for (int i = 0; i < 3; i++) {
                float *normal = normals[mmk_scene_primitive(scene, t)->corner[i]];
                mmk_vec3 sum = widen(normal);
                double agreement = mmk_dot(sum, face);
                if (pass == 0)
                    narrow(normal, mmk_add(sum, face));
                else if (agreement * fabs(agreement) <
                         cos_crease * cos_crease * mmk_dot(sum, sum) * mmk_dot(face, face))
                    narrow(normal, mmk_vec(0, 0, 0));
            }
        }
}

void *mmk_vertex_normals(mmk_task *task, const mmk_scene *scene) {
    float(*normals)[3] = mmk_alloc_zeroed(task, scene->vertices.count, sizeof *normals);
    const mmk_object *objects = scene->objects.items;
    for (size_t i = 0; normals && i < scene->objects.count; i++)
        if (objects[i].smooth)
            smooth_mesh(scene, objects[i].first,
                        i + 1 < scene->objects.count ? objects[i + 1].first
                                                     : scene->primitives.count,
                        normals);
    const mmk_given_normal *given = scene->given_normals.items;
    for (size_t i = 0; normals && i < scene->given_normals.count; i++)
        narrow(normals[given[i].vertex], given[i].normal);
    return normals;
}

static double magnitude(mmk_vec3 a) {
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

// These two set the outward normals, and return the size of the primitive.
static double on_triangle(const mmk_scene *scene, const float (*normals)[3], uint32_t primitive,
                          mmk_surface *at) {
    mmk_vec3 to[3], blend = {0};
    for (int i = 0; i < 3; i++)
        to[i] = mmk_sub(*mmk_scene_corner(scene, primitive, i), at->point);
    at->normal = mmk_normalize(face_normal(scene, primitive));
    for (int i = 0; normals && i < 3; i++) {
        mmk_vec3 own =
            mmk_normalize(widen(normals[mmk_scene_primitive(scene, primitive)->corner[i]]));
        double weight = mmk_dot(mmk_cross(to[(i + 1) % 3], to[(i + 2) % 3]), at->normal);
        double agreement = mmk_dot(own, at->normal);
        blend = mmk_add(blend, agreement == 0 ? mmk_scale(at->normal, weight)
                                              : mmk_scale(own, copysign(weight, agreement)));
    }
    at->shading_normal = magnitude(blend) > 0 ? mmk_normalize(blend) : at->normal;
    return magnitude(to[0]) + magnitude(to[1]) + magnitude(to[2]);
}

static double on_shape(const mmk_shape *shape, mmk_surface *at) {
    mmk_vec3 outward = mmk_sub(at->point, shape->point), axis = shape->axis;
    double size = magnitude(outward);
    if (shape->kind == MMK_PLANE)
        outward = axis;
    if (shape->kind == MMK_CONE) {
        double length2 = mmk_dot(axis, axis);
        outward =
            mmk_normalize(mmk_sub(outward, mmk_scale(axis, mmk_dot(outward, axis) / length2)));
        outward = mmk_add(outward, mmk_scale(axis, (shape->radii[0] - shape->radii[1]) / length2));
    }
    at->normal = at->shading_normal = mmk_normalize(outward);
    return size;
}

mmk_surface mmk_surface_at(const mmk_scene *scene, const float (*normals)[3],
                           const mmk_search *hit) {
    mmk_vec3 travel = mmk_scale(hit->ray.direction, hit->t);
    mmk_surface at = {.point = mmk_add(hit->ray.origin, travel)};
    const mmk_shape *shape = mmk_scene_shape(scene, hit->primitive);
    double size = shape ? on_shape(shape, &at) : on_triangle(scene, normals, hit->primitive, &at);
    at.clearance = 0x1p-50 * magnitude(at.point) + 0x1p-36 * (magnitude(travel) + size);
    at.from_front = mmk_dot(at.normal, travel) < 0;
    if (!at.from_front) {
        at.normal = mmk_scale(at.normal, -1);
        at.shading_normal = mmk_scale(at.shading_normal, -1);
    }
    return at;
}
