// Whitted's shading ("An improved illumination model for shaded display", 1980) and ambient
// occlusion. Each kind of secondary ray is gathered from a whole batch and traced as one.
#include "ray/shade.h"
#include "core/random.h"

enum { MAX_BOUNCES = 6, AO_RAYS = 4 };

static const double least_weight = 1.0 / 512, ao_background = 0.04;
static const mmk_vec3 usual_background = {{0.885, 0.905, 0.935}};

// Rays, and for each the pixel's colour that it adds to, and with what weight.
typedef struct paths {
    mmk_search searches[MMK_RAY_BATCH];
    mmk_vec3 weights[MMK_RAY_BATCH];
    mmk_vec3 *colors[MMK_RAY_BATCH];
    size_t count;
} paths;

// What a batch of paths met.
typedef struct meetings {
    struct meeting {
        mmk_surface at;
        mmk_vec3 incoming, weight, *color;
        const mmk_material *material;
    } items[MMK_RAY_BATCH];
    size_t count;
} meetings;

static mmk_vec3 tint(mmk_vec3 a, mmk_vec3 b) {
    return mmk_vec(a.x * b.x, a.y * b.y, a.z * b.z);
}

static mmk_vec3 grey(double level) {
    return mmk_vec(level, level, level);
}

static void add_light(mmk_vec3 *color, mmk_vec3 weight, mmk_vec3 light) {
    *color = mmk_add(*color, tint(weight, light));
}

static mmk_light studio_light(const mmk_lens *lens, mmk_vec3 towards, mmk_vec3 color, bool is_key) {
    mmk_vec3 place = mmk_add(mmk_scale(lens->right, towards.x), mmk_scale(lens->up, towards.y));
    return (mmk_light){mmk_sub(place, mmk_scale(lens->forward, towards.z)), color, true, is_key};
}

bool mmk_shader_start(mmk_task *task, const mmk_tracer *tracer, const mmk_render_options *options,
                      mmk_shader *shader) {
    mmk_lens lens = mmk_lens_of(options);
    // A warm key from the upper left, a cool fill from the right, and a weak light at the eye.
    *shader = (mmk_shader){
        tracer, options->shade, lens, NULL,
        .studio = {studio_light(&lens, mmk_vec(-0.5, 0.62, 0.6), mmk_vec(0.86, 0.8, 0.72), true),
                   studio_light(&lens, mmk_vec(0.9, 0.1, 0.1), mmk_vec(0.16, 0.18, 0.21), false),
                   studio_light(&lens, mmk_vec(0.1, 0, 1), grey(0.14), false)}};
    if (options->shade == MMK_SHADE_WHITTED)
        shader->normals = mmk_vertex_normals(task, tracer->scene);
    return mmk_ok(task);
}

// The ray starts just clear of the surface, on the side that it leaves by.
static void add_path(paths *list, const mmk_surface *from, mmk_vec3 direction, double limit,
                     mmk_vec3 weight, mmk_vec3 *color) {
    double lift = copysign(from->clearance, mmk_dot(direction, from->normal));
    mmk_ray ray = {mmk_add(from->point, mmk_scale(from->normal, lift)), direction};
    list->searches[list->count] = mmk_search_along(ray, limit);
    list->weights[list->count] = weight;
    list->colors[list->count++] = color;
}

// Adds the weight of each path that nothing blocks, and empties the list.
static void add_unblocked(const mmk_shader *shader, paths *list, mmk_ray_work *work) {
    mmk_trace(shader->tracer, &(mmk_batch){list->searches, list->count, MMK_QUERY_ANY}, work);
    for (size_t i = 0; i < list->count; i++)
        if (list->searches[i].primitive == MMK_NO_PRIMITIVE)
            *list->colors[i] = mmk_add(*list->colors[i], list->weights[i]);
    list->count = 0;
}

static void shine(const mmk_shader *shader, const mmk_light *light, const meetings *met,
                  paths *shadows, mmk_ray_work *work) {
    for (const struct meeting *hit = met->items; hit < met->items + met->count; hit++) {
        const mmk_material *material = hit->material;
        mmk_vec3 to = light->distant ? light->place : mmk_sub(light->place, hit->at.point);
        mmk_vec3 towards = mmk_normalize(to);
        double facing = mmk_dot(towards, hit->at.shading_normal);
        if (facing <= 0 || (light->casts_shadows && mmk_dot(towards, hit->at.normal) <= 0))
            continue;
        double glint = mmk_dot(towards, hit->incoming) -
                       2 * facing * mmk_dot(hit->incoming, hit->at.shading_normal);
        // Far from its middle a highlight is too faint to be worth a power.
        glint = glint > 0 && material->shininess * (1 - glint) < 9
                    ? material->specular * pow(glint, material->shininess)
                    : 0;
        mmk_vec3 sent =
            mmk_add(mmk_scale(material->color, material->diffuse * facing), grey(glint));
        sent = tint(tint(sent, light->color), hit->weight);
        // A light may lie on a surface, which must not hide it.
        double distance = light->distant ? INFINITY : mmk_length(to) * (1 - 0x1p-20);
        if (light->casts_shadows)
            add_path(shadows, &hit->at, towards, distance, sent, hit->color);
        else
            *hit->color = mmk_add(*hit->color, sent);
    }
    add_unblocked(shader, shadows, work);
}

// Snell's law. False if all the light is reflected.
static bool refract(const struct meeting *hit, mmk_vec3 *direction) {
    double ratio = hit->at.from_front ? 1 / hit->material->ior : hit->material->ior;
    double cos_in = -mmk_dot(hit->incoming, hit->at.shading_normal);
    double cos2_out = 1 - ratio * ratio * (1 - cos_in * cos_in);
    if (!(cos2_out > 0))
        return false;
    *direction = mmk_add(mmk_scale(hit->incoming, ratio),
                         mmk_scale(hit->at.shading_normal, ratio * cos_in - sqrt(cos2_out)));
    return true;
}

// Lists the mirrored rays, or else the refracted ones.
static void bounce(const meetings *met, bool mirrored, paths *list) {
    list->count = 0;
    for (const struct meeting *hit = met->items; hit < met->items + met->count; hit++) {
        mmk_vec3 direction = hit->incoming, normal = hit->at.shading_normal;
        double passing = hit->material->transmit;
        passing = passing > 0 && refract(hit, &direction) ? passing : 0;
        double share =
            mirrored ? hit->material->reflect + hit->material->transmit - passing : passing;
        if (share * mmk_max(hit->weight.x, mmk_max(hit->weight.y, hit->weight.z)) < least_weight)
            continue;
        if (mirrored)
            direction =
                mmk_sub(hit->incoming, mmk_scale(normal, 2 * mmk_dot(hit->incoming, normal)));
        add_path(list, &hit->at, direction, INFINITY, mmk_scale(hit->weight, share), hit->color);
    }
}

// The paths are traced already. Their list is used again for the rays that they lead to.
static void shade_whitted(const mmk_shader *shader, paths *list, int bounces, mmk_ray_work *work) {
    const mmk_scene *scene = shader->tracer->scene;
    mmk_vec3 background =
        scene->staging.has_background ? scene->staging.background : usual_background;
    meetings met;
    met.count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const mmk_search *search = &list->searches[i];
        if (search->primitive == MMK_NO_PRIMITIVE) {
            add_light(list->colors[i], list->weights[i], background);
            continue;
        }
        struct meeting *hit = &met.items[met.count++];
        *hit = (struct meeting){
            mmk_surface_at(scene, shader->normals, search), mmk_normalize(search->ray.direction),
            list->weights[i], list->colors[i], &mmk_object_of(scene, search->primitive)->material};
        double ambient = 0.12 + 0.07 * mmk_dot(hit->at.shading_normal, shader->lens.up);
        add_light(hit->color, hit->weight,
                  mmk_scale(hit->material->color, ambient * hit->material->diffuse));
    }
    list->count = 0;
    const mmk_light *lights = scene->lights.count ? scene->lights.items : shader->studio;
    for (size_t i = 0; i < (scene->lights.count ? scene->lights.count : MMK_STUDIO_LIGHTS); i++)
        shine(shader, &lights[i], &met, list, work);
    for (int mirrored = 0; mirrored < 2 && bounces < MAX_BOUNCES; mirrored++) {
        bounce(&met, mirrored, list);
        if (list->count == 0)
            continue;
        mmk_trace(shader->tracer, &(mmk_batch){list->searches, list->count}, work);
        shade_whitted(shader, list, bounces + 1, work);
    }
}

// A point of the unit sphere, added to the normal, is a direction weighted by its cosine. The
// points lie on a golden spiral, turned and lifted at random for each camera ray.
static mmk_vec3 scattered(mmk_vec3 normal, uint64_t seed, int index) {
    double height = 2 * (index + mmk_next_random(&seed)) / AO_RAYS - 1;
    double angle = 2 * M_PI * (mmk_next_random(&seed) + 0.6180339887498949 * index);
    double ring = sqrt(1 - height * height);
    mmk_vec3 point = mmk_vec(ring * cos(angle), height, ring * sin(angle));
    return mmk_normalize(mmk_add(mmk_scale(normal, 1.001), point));
}

static void shade_occlusion(const mmk_shader *shader, const mmk_batch *batch, const uint64_t *seeds,
                            mmk_vec3 *colors, mmk_ray_work *work) {
    paths list;
    list.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->searches[i].primitive == MMK_NO_PRIMITIVE) {
            colors[i] = mmk_add(colors[i], grey(ao_background));
            continue;
        }
        mmk_surface at = mmk_surface_at(shader->tracer->scene, NULL, &batch->searches[i]);
        for (int k = 0; k < AO_RAYS; k++)
            add_path(&list, &at, scattered(at.normal, seeds[i], k), shader->tracer->extent.radius,
                     grey(1.0 / AO_RAYS), &colors[i]);
        if (list.count + AO_RAYS > MMK_RAY_BATCH)
            add_unblocked(shader, &list, work);
    }
    add_unblocked(shader, &list, work);
}

void mmk_shade_batch(const mmk_shader *shader, const mmk_batch *batch, const uint64_t *seeds,
                     mmk_vec3 *colors, mmk_ray_work *work) {
    if (shader->shade == MMK_SHADE_AO) {
        shade_occlusion(shader, batch, seeds, colors, work);
        return;
    }
    paths list;
    list.count = batch->count;
    for (size_t i = 0; i < batch->count; i++) {
        const mmk_search *search = &batch->searches[i];
        if (shader->shade == MMK_SHADE_WHITTED) {
            list.searches[i] = *search;
            list.weights[i] = grey(1);
            list.colors[i] = &colors[i];
        } else if (search->primitive != MMK_NO_PRIMITIVE) {
            mmk_vec3 normal = mmk_surface_at(shader->tracer->scene, NULL, search).normal;
            add_light(&colors[i], grey(0.5), mmk_add(normal, grey(1)));
        }
    }
    if (shader->shade == MMK_SHADE_WHITTED)
        shade_whitted(shader, &list, 0, work);
}
