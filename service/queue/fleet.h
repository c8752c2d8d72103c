// The service's side of remote workers. It offers queued jobs through NATS, and a worker claims one
// over HTTP. The job is then that worker's for as long as its heartbeats name it; after that it is
// queued again, and whatever the worker sends late is refused. So a job is recorded once.
//
// What a worker says is a JSON object: `instance` (one process's), `name`, `machine`, `cores`, and
// of the job in hand `job`, `phase` and `progress`.
#pragma once

#include "queue/queue.h"

typedef struct fleet fleet;

fleet *fleet_start(const queue_options *options, const char *nats_url, problem *trouble);
void fleet_stop(fleet *workers);
void fleet_wake(fleet *workers); // a job was queued

cJSON *fleet_list(fleet *workers);
bool fleet_has(fleet *workers, const char *name);
// Sets `phase` and `progress` in the row, if a worker is on that job.
void fleet_add_progress(fleet *workers, cJSON *row);

// Returns whether the worker should `keep_going` with its job.
cJSON *fleet_heartbeat(fleet *workers, const cJSON *said, problem *trouble);
// Returns the job's row.
cJSON *fleet_claim(fleet *workers, int64_t id, const cJSON *said, problem *trouble);
// Commits the draft as the job's artifact.
bool fleet_add_artifact(fleet *workers, int64_t id, const char *instance, const char *name,
                        draft *content, problem *trouble);
// `said` also has the `result`; or the `error` and `bad_input`; or neither, to hand the job back.
bool fleet_finish(fleet *workers, int64_t id, const cJSON *said, problem *trouble);
