// `.view`: what the page shows in 3D, at a bounded size. It is no format for other programs.
//
// The file is the length of a JSON header as 32 bits, the header, and then arrays of 32-bit numbers
// or bytes, each given in the header as [offset, bytes]. web/src/scene/view.ts reads it.
#pragma once

#include "jobs/kind.h"

#include <meshmark/pose.h>
#include <meshmark/voxel_files.h>

#define VIEW_OUTPUT(write)                                                                         \
    { ".view", "What the page shows in 3D", write }

typedef struct view {
    job *work;
    mmk_vec3 origin; // places in the world are relative to this, so that floats do
    cJSON *header;
    FILE *arrays;
    char *bytes;
    size_t size;
} view;

// One moment of a moving mesh. NaN stands for what there is not.
typedef struct view_frame {
    double time;
    mmk_pose pose;
    mmk_vec3 points[2]; // the closest ones, or a contact
    mmk_vec3 force;
    bool in_contact;
} view_frame;

typedef struct view_contact {
    mmk_vec3 place;
    double time;
} view_contact;

typedef view_frame frame_fn(const job *work, size_t index);

// A failure is left in the task, and view_finish() returns it. The first mesh centres the view.
void view_begin(view *scene, job *work, const mmk_mesh *fixed);
// `morph_to` may be NULL. Frames carry the mesh by `pivot`.
void view_add_moving(view *scene, const mmk_mesh *mesh, mmk_vec3 pivot, const mmk_vec3 *morph_to,
                     size_t frame_count, frame_fn *frame_at);
void view_add_volume(view *scene, const mmk_volume *volume);
// After the moving mesh, in order of time. The page opens at the time `focus`.
void view_add_contacts(view *scene, const view_contact *contacts, size_t count, double focus);
bool view_finish(view *scene, FILE *file);
