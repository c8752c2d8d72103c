// Runs the sweeps that wait in the store, one at a time. Jobs get their turn between its samples.
#pragma once

#include "queue/fleet.h"

typedef struct sweeper sweeper;

// `workers` may be NULL.
sweeper *sweeper_start(queue *jobs, fleet *workers, const queue_options *options, problem *trouble);
void sweeper_stop(sweeper *runs);

cJSON *sweeper_submit(sweeper *runs, const cJSON *request, problem *trouble);
bool sweeper_cancel(sweeper *runs, int64_t id, problem *trouble);
