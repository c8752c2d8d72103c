// The store: files, jobs and timings in SQLite. Any thread may call it.
//
// Rows come back as JSON objects in the shape that the API shows, and the caller deletes them. A
// call for one row gives JSON null where there is none. NULL or false means that the store itself
// failed; store_error() then says why.
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct store store;

// Creates or migrates the database.
store *store_open(const char *path);
void store_close(store *db);
const char *store_error(void); // of this thread's last failure

// A page of a list, newest first.
typedef struct store_page {
    int64_t before; // only rows with a lower id
    int limit;
} store_page;

// ---- Files

// The same content under the same name is the same row.
cJSON *store_add_file(store *db, const char *name, const char *sha256, int64_t bytes);
cJSON *store_file(store *db, int64_t id);
cJSON *store_files(store *db, store_page page);
// Gives `sha256`, and `shared`: whether another row has that content. Null if a queued or running
// job needs the file.
cJSON *store_delete_file(store *db, int64_t id);

// ---- Jobs

typedef struct store_new_job {
    const char *kind, *label, *machine;
    const char *sources, *params, *outputs; // JSON
    bool timed;
} store_new_job;

typedef struct store_timing {
    const char *key, *name, *params; // of its series
    double median_s;
    const char *samples, *timings; // JSON
    const char *digest;
    bool disturbed;
} store_timing;

// Null if `max_queued` jobs are waiting already.
cJSON *store_add_job(store *db, const store_new_job *job, int max_queued);
cJSON *store_job(store *db, int64_t id);
cJSON *store_jobs(store *db, store_page page);
// The oldest queued job of a lane, with `alone` too.
cJSON *store_next_job(store *db, bool timed);
bool store_start_job(store *db, int64_t id, const char *host);
// Stores the result and adds the point to its series, or does neither.
bool store_finish_job(store *db, int64_t id, const char *result, const store_timing *timing);
// `state` is "failed" or "cancelled". A job that has ended already stays as it is.
bool store_end_job(store *db, int64_t id, const char *state, const char *error, bool bad_input);
// For a job that was stopped through no fault of its own.
bool store_requeue_job(store *db, int64_t id, bool alone);
// After a crash: jobs that were running are queued to run alone, or fail if they keep doing this.
bool store_recover_jobs(store *db);
// Null if the job is running.
cJSON *store_delete_job(store *db, int64_t id);

// ---- Series

cJSON *store_series(store *db, int64_t id);
cJSON *store_series_list(store *db, store_page page);
// The latest `limit` points, or all if it is negative; oldest first.
cJSON *store_points(store *db, int64_t series, int limit);
