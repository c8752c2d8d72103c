// From the states at places along a path to the stretches and the verdict that users see.
#pragma once

#include "core/task.h"

#include <meshmark/collide.h>

// Runs of places with one state, clear ones too. All zeros is an empty one.
typedef struct mmk_timeline {
    mmk_array runs;        // of mmk_contact
    mmk_proximity closest; // valid once there is a run
} mmk_timeline;

// Places come in rising order.
bool mmk_timeline_add(mmk_task *task, mmk_timeline *timeline, const mmk_proximity *sample);
// Moves a later timeline onto the end of this one.
bool mmk_timeline_join(mmk_task *task, mmk_timeline *timeline, mmk_timeline *later);

// Whether a run is only the way into or out of a deeper contact beside it.
typedef bool mmk_brief_fn(const void *context, const mmk_contact *run);

mmk_collision *mmk_collision_create(mmk_task *task, size_t pose_count);
// Fills in the contacts and the verdict, and takes over the timeline. `is_brief` may be NULL.
void mmk_collision_conclude(mmk_collision *collision, mmk_timeline *timeline,
                            const mmk_collide_options *options, mmk_brief_fn *is_brief,
                            const void *context);
