// Compares an answer with the naive method's, at places spread along the path.
#include "collide/timeline.h"

enum { MOST_TRIANGLES = 2500, MOST_PLACES = 256, PAIR_BUDGET = 16000000 };

typedef struct audit {
    mmk_task *task;
    const mmk_mesh *fixed, *moving;
    const mmk_vec3 *morph_to;
    const mmk_path *path;
    const mmk_collision *collision;
    mmk_collide_options options;
    mmk_path *still;
    mmk_vec3 *vertices;
    mmk_triangle *samples[2];
} audit;

// Every so many triangles, and the one that the answer names.
static mmk_mesh sample_of(mmk_mesh mesh, uint32_t named, mmk_triangle *triangles) {
    size_t step = (mesh.triangle_count - 1) / MOST_TRIANGLES + 1, count = 0;
    for (size_t t = 0; t < mesh.triangle_count; t += step)
        triangles[count++] = mesh.triangles[named / step == t / step ? named : t];
    mesh.triangles = triangles;
    mesh.triangle_count = count;
    return mesh;
}

static bool find_reference(const audit *job, const mmk_proximity *given, mmk_proximity *found) {
    mmk_mesh placed =
        mmk_place_mesh(job->moving, job->morph_to, job->path, given->place, job->vertices);
    mmk_mesh fixed = sample_of(*job->fixed, given->static_triangle, job->samples[0]);
    mmk_mesh moving = sample_of(placed, given->moving_triangle, job->samples[1]);
    mmk_collider *collider = mmk_collider_create(job->task, &fixed, &moving, true);
    mmk_collision *naive =
        collider ? mmk_collide(job->task, collider, job->still, &job->options) : NULL;
    if (naive)
        *found = naive->poses[0];
    mmk_collision_free(naive);
    mmk_collider_free(collider);
    return mmk_ok(job->task);
}

static bool pose_agrees(const audit *job, const mmk_proximity *given, const mmk_proximity *exact,
                        mmk_collision_check *check) {
    if (job->collision->overlaps)
        return given->state != MMK_CLEAR || exact->state == MMK_CLEAR;
    // A sample of the triangles has no inside, so it cannot tell one contact from another.
    bool whole = MMK_MAX(job->fixed->triangle_count, job->moving->triangle_count) <= MOST_TRIANGLES;
    if (!whole && given->state >= MMK_TOUCHING)
        return true;
    double error = isnan(given->distance) ? 0 : fabs(given->distance - exact->distance);
    check->worst_distance_error = mmk_max(check->worst_distance_error, error);
    return given->state == exact->state && error <= job->options.tolerance;
}

static bool place_agrees(const audit *job, double place, const mmk_proximity *exact) {
    const mmk_collision *collision = job->collision;
    bool listed = exact->state == MMK_CLEAR;
    for (size_t i = 0; i < collision->contact_count && !listed; i++) {
        const mmk_contact *contact = &collision->contacts[i];
        listed = place >= contact->start.place - 1e-3 && place <= contact->end + 1e-3 &&
                 (contact->state > MMK_TOUCHING || !mmk_overlaps(exact->state));
    }
    return listed &&
           !(exact->distance < 0.99 * collision->closest.distance - job->options.tolerance);
}

static bool check_places(const audit *job, bool continuous, mmk_collision_check *check) {
    size_t pairs = MMK_MIN(job->fixed->triangle_count, MOST_TRIANGLES) *
                   MMK_MIN(job->moving->triangle_count, MOST_TRIANGLES);
    size_t most = MMK_MIN(PAIR_BUDGET / pairs, MOST_PLACES), count = job->path->count;
    size_t poses = MMK_MIN(most, count), between = continuous && count > 1 ? most / 2 : 0;
    for (size_t i = 0; i < poses + between; i++) {
        mmk_proximity exact = {0}, given = {.static_triangle = MMK_UNKNOWN_TRIANGLE,
                                            .moving_triangle = MMK_UNKNOWN_TRIANGLE};
        if (i < poses)
            given = job->collision->poses[i * count / poses];
        else
            given.place = ((double)(i - poses) + 0.382) / (double)between * (double)(count - 1);
        if (!find_reference(job, &given, &exact))
            return false;
        check->places++;
        check->wrong += i < poses ? !pose_agrees(job, &given, &exact, check)
                                  : !place_agrees(job, given.place, &exact);
    }
    return true;
}

bool mmk_check_collision(mmk_task *task, const mmk_mesh *fixed, const mmk_mesh *moving,
                         const mmk_vec3 *morph_to, const mmk_path *path,
                         const mmk_collide_options *options, const mmk_collision *collision,
                         mmk_collision_check *check) {
    mmk_triangle *samples = mmk_alloc(task, 2 * MOST_TRIANGLES, sizeof *samples);
    audit job = {task, fixed, moving, morph_to, path, collision, *options};
    job.still = mmk_path_create(task, 1);
    job.vertices = mmk_alloc(task, moving->vertex_count + 1, sizeof *job.vertices);
    if (!samples || !job.still || !job.vertices)
        return false;
    job.samples[0] = samples;
    job.samples[1] = samples + MOST_TRIANGLES;
    job.options.measure = true;
    job.options.tolerance = collision->tolerance;
    *check = (mmk_collision_check){0};
    bool done = check_places(&job, options->continuous, check);
    mmk_free(job.vertices);
    mmk_path_free(job.still);
    mmk_free(samples);
    return done;
}
