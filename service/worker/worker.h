// A worker: takes jobs from a service, one at a time, and runs them through the usual runner.
#pragma once

#include "cli/client.h"
#include "queue/queue.h"

typedef struct worker_options {
    const char *nats_url, *server_url, *token;
    const char *name, *machine;
    const char *cache; // a folder; its files/ may be shared with other workers
    double max_cache_bytes;
    int cores;
    job_limits limits;
    bool (*should_stop)(void);
} worker_options;

// Returns once it should stop, after handing back the job in hand.
bool worker_run(const worker_options *options, problem *trouble);

// ---- Within worker/

// Fetches the sources of the job's row that the cache lacks.
bool cache_fetch(client *link, const data_folder *cache, const char *desk, const cJSON *row,
                 problem *trouble);
// Removes the files that were used longest ago.
void cache_trim(const data_folder *cache, double max_bytes);
// Makes and locks a folder for this worker's unfinished files, and removes those beside it whose
// workers have died. Returns the descriptor that holds the lock, or -1.
int cache_claim_desk(const char *desk, problem *trouble);
