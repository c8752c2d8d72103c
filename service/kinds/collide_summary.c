#include "kinds/collide_outputs.h"

static void add_number(cJSON *object, const char *key, double value, bool known) {
    cJSON_AddItemToObject(object, key, known ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

static void add_count(cJSON *object, const char *key, uint64_t count) {
    cJSON_AddNumberToObject(object, key, (double)count);
}

static void add_part(cJSON *object, const char *key, const mmk_mesh *mesh, uint32_t triangle) {
    const char *name = mmk_mesh_part_name(mesh, triangle);
    cJSON_AddItemToObject(object, key, name ? cJSON_CreateString(name) : cJSON_CreateNull());
}

static cJSON *describe_contact(const collision_job *state, const mmk_contact *contact) {
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "state", mmk_contact_state_name(contact->state));
    if (contact->state == MMK_NEAR)
        cJSON_AddTrueToObject(entry, "within_margin");
    cJSON_AddNumberToObject(entry, "start_t", mmk_path_time(state->path, contact->start.place));
    cJSON_AddNumberToObject(entry, "end_t", mmk_path_time(state->path, contact->end));
    if (contact->state == MMK_UNPROVED)
        return entry;
    json_add_vector(entry, "point", contact->start.on_static);
    add_part(entry, "part", state->fixed, contact->start.static_triangle);
    if (state->moving->part_count > 1)
        add_part(entry, "moving_part", state->moving, contact->start.moving_triangle);
    return entry;
}

static void report_clearance(job *work) {
    const collision_job *state = work->state;
    const mmk_proximity *closest = &state->collision->closest;
    bool known = !isnan(closest->distance);
    add_number(work->summary, "min_clearance", closest->distance, known);
    add_number(work->summary, "min_clearance_t", mmk_path_time(state->path, closest->place), known);
    if (!known)
        return;
    json_add_vector(work->summary, "closest_static", closest->on_static);
    json_add_vector(work->summary, "closest_moving", closest->on_moving);
    add_part(work->summary, "closest_part", state->fixed, closest->static_triangle);
}

static void report_voxels(job *work) {
    const collision_job *state = work->state;
    const mmk_collision *collision = state->collision;
    const mmk_lattice *lattice = mmk_grid_lattice(collision->overlap);
    uint64_t voxels = mmk_grid_count(collision->overlap), missed = 0;
    add_count(work->summary, "colliding_voxels", voxels);
    cJSON_AddNumberToObject(work->summary, "overlap_volume",
                            (double)voxels * pow(lattice->voxel_size, 3));
    add_number(work->summary, "overlap_t", mmk_path_time(state->path, collision->overlap_place),
               voxels > 0);
    cJSON_AddItemToObject(work->summary, "dims", cJSON_CreateIntArray(lattice->dims, 3));
    json_add_vector(work->summary, "origin", lattice->origin);
    cJSON_AddNumberToObject(work->summary, "voxel_size", lattice->voxel_size);
    for (size_t i = 0; i < collision->pose_count; i++)
        missed += collision->overlaps[i].missed;
    if (job_chose(work, "voxels", "raster"))
        add_count(work->summary, "missed_poses", missed);
}

static void warn_of_doubts(job *work) {
    const collision_job *state = work->state;
    size_t unproved = 0;
    for (size_t i = 0; i < state->collision->contact_count; i++)
        unproved += state->collision->contacts[i].state == MMK_UNPROVED;
    if (unproved > 0)
        job_warn(work, "%zu stretches are unproved, and count as collisions; raise --budget",
                 unproved);
    for (int moving = 0; moving < 2; moving++)
        if (state->collision->open[moving])
            job_warn(work, "the %s mesh has an open surface, which contains nothing",
                     moving ? "moving" : "static");
}

bool report_collision(job *work) {
    const collision_job *state = work->state;
    const mmk_collision *collision = state->collision;
    cJSON *summary = work->summary;
    cJSON_AddBoolToObject(summary, "collides", collision->collides);
    add_count(summary, "poses", collision->pose_count);
    add_count(summary, "colliding_poses", collision->colliding_poses);
    add_number(summary, "first_contact_t", mmk_path_time(state->path, collision->first.place),
               collision->collides);
    report_clearance(work);
    cJSON *contacts = cJSON_AddArrayToObject(summary, "contacts");
    for (size_t i = 0; i < collision->contact_count; i++)
        cJSON_AddItemToArray(contacts, describe_contact(state, &collision->contacts[i]));
    if (collision->overlap) {
        report_voxels(work);
    } else {
        add_count(summary, "box_tests", collision->box_tests);
        add_count(summary, "triangle_tests", collision->triangle_tests);
    }
    add_count(summary, "samples", collision->samples);
    warn_of_doubts(work);
    work->digest = mmk_collision_digest(collision);
    work->gate_tripped = collision->collides && json_flag(work->params, "fail_on_contact");
    return true;
}
