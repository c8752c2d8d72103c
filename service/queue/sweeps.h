// Runs the sweeps that wait in the store, one at a time. Jobs get their turn between its samples.
#pragma once

#include "queue/queue.h"

typedef struct sweeper sweeper;

sweeper *sweeper_start(queue *jobs, const queue_options *options, problem *trouble);
void sweeper_stop(sweeper *runs);

cJSON *sweeper_submit(sweeper *runs, const cJSON *request, problem *trouble);
bool sweeper_cancel(sweeper *runs, int64_t id, problem *trouble);
