// Records poses, and writes them with the shapes as 32-bit words.
#include "core/stream.h"
#include "rigid2d/world.h"

enum { FORMAT_VERSION = 1 };

struct mmk_frames {
    mmk_world *world;
    mmk_vec2 origin; // taken from every position, so that floats are enough
    size_t count, capacity, frame_floats;
    float values[];
};

uint64_t mmk_frame_bytes(const mmk_world *world) {
    const mmk_rigid *bodies = world->bodies.items;
    uint64_t floats = 1;
    for (size_t i = 0; i < world->bodies.count; i++)
        floats += bodies[i].inverse_mass > 0 ? 3 : 0;
    return floats * sizeof(float);
}

mmk_frames *mmk_frames_create(mmk_world *world, size_t capacity) {
    size_t bytes = mmk_frame_bytes(world);
    mmk_frames *frames = mmk_alloc(world->task, 1, sizeof *frames + capacity * bytes);
    if (!frames)
        return NULL;
    *frames = (mmk_frames){world, .capacity = capacity, .frame_floats = bytes / sizeof(float)};
    const mmk_rigid *first = mmk_world_bodies(world);
    if (world->bodies.count > 0)
        frames->origin = (mmk_vec2){1024 * trunc(first->x / 1024), 1024 * trunc(first->y / 1024)};
    return frames;
}

void mmk_frames_free(mmk_frames *frames) {
    mmk_free(frames);
}

static void put_pose(const mmk_frames *frames, const mmk_rigid *body, float pose[3]) {
    pose[0] = (float)(body->x - frames->origin.x);
    pose[1] = (float)(body->y - frames->origin.y);
    pose[2] = (float)body->angle;
}

void mmk_frames_record(mmk_frames *frames, double time) {
    if (frames->count == frames->capacity)
        return;
    const mmk_rigid *bodies = mmk_world_bodies(frames->world);
    float *out = frames->values + frames->count++ * frames->frame_floats;
    *out++ = (float)time;
    for (size_t i = 0; i < frames->world->bodies.count; i++)
        if (bodies[i].inverse_mass > 0) {
            put_pose(frames, &bodies[i], out);
            out += 3;
        }
}

static bool write_body(const mmk_frames *frames, const mmk_rigid *body, FILE *file) {
    const mmk_corner *shape = (const mmk_corner *)frames->world->shapes.items + body->first;
    struct {
        uint32_t count, is_static;
        float pose[3], corners[MMK_MAX_CORNERS][2];
    } record;
    record.count = body->count;
    record.is_static = body->inverse_mass == 0;
    put_pose(frames, body, record.pose);
    for (size_t i = 0; i < body->count; i++)
        memcpy(record.corners[i], &shape[i], sizeof record.corners[i]);
    return mmk_write_bytes(frames->world->task, file, &record, 4 * (5 + 2 * (size_t)body->count));
}

bool mmk_frames_write(const mmk_frames *frames, FILE *file) {
    mmk_world *world = frames->world;
    const mmk_rigid *bodies = mmk_world_bodies(world);
    const struct {
        char magic[4];
        uint32_t version, bodies, frames;
        mmk_vec2 origin;
    } header = {"MMKF", FORMAT_VERSION, (uint32_t)world->bodies.count, (uint32_t)frames->count,
                frames->origin};
    bool done = mmk_write_bytes(world->task, file, &header, sizeof header);
    for (size_t i = 0; done && i < world->bodies.count; i++)
        done = write_body(frames, &bodies[i], file);
    return done && mmk_write_bytes(world->task, file, frames->values,
                                   frames->count * frames->frame_floats * sizeof(float));
}
