#include "db/query.h"

#include <stddef.h>

#define JOB_COLUMNS                                                                                \
    "id AS 'id:id', kind, state, label, machine, host,"                                            \
    " (SELECT json_group_object(key, value ->> 'id') FROM json_each(sources)) AS 'inputs:json',"   \
    " sources AS 'sources:json', params AS 'params:json', outputs AS 'outputs:json',"              \
    " iif(state = 'done', json_insert(outputs, '$[#]', 'preview.png'), '[]') AS 'artifacts:json'," \
    " result AS 'result:json', error, bad_input AS 'bad_input:bool',"                              \
    " series_id AS 'series:id', disturbed AS 'disturbed:bool', created_at, started_at, "           \
    "finished_at"

cJSON *store_add_job(store *db, const store_new_job *job, int max_queued) {
    return query_row(db,
                     "INSERT INTO jobs (kind, label, machine, sources, params, outputs, timed)"
                     " SELECT ?, ?, ?, ?, ?, ?, ?"
                     " WHERE (SELECT count(*) FROM jobs WHERE state = 'queued') < ?"
                     " RETURNING id AS 'id:id', state",
                     "ssssssii", job->kind, job->label, job->machine, job->sources, job->params,
                     job->outputs, job->timed, max_queued);
}

cJSON *store_job(store *db, int64_t id) {
    return query_row(db, "SELECT " JOB_COLUMNS " FROM jobs WHERE id = ?", "l", id);
}

cJSON *store_jobs(store *db, store_page page) {
    return query_rows(db, "SELECT " JOB_COLUMNS " FROM jobs WHERE id < ? ORDER BY id DESC LIMIT ?",
                      "li", page.before, page.limit);
}

cJSON *store_next_job(store *db, bool timed) {
    return query_row(db,
                     "SELECT " JOB_COLUMNS ", alone AS 'alone:bool' FROM jobs"
                     " WHERE state = 'queued' AND timed = ? ORDER BY id LIMIT 1",
                     "i", timed);
}

bool store_start_job(store *db, int64_t id, const char *host) {
    return query_run(db,
                     "UPDATE jobs SET state = 'running', host = ?, attempts = attempts + 1,"
                     " started_at = " SQL_NOW " WHERE id = ?",
                     "sl", host, id);
}

bool store_finish_job(store *db, int64_t id, const char *result, int64_t series, bool disturbed) {
    return query_run(db,
                     "UPDATE jobs SET state = 'done', result = ?, series_id = ?, disturbed = ?,"
                     " finished_at = " SQL_NOW " WHERE id = ?",
                     "slil", result, series, disturbed, id);
}

bool store_end_job(store *db, int64_t id, const char *state, const char *error, bool bad_input) {
    return query_run(db,
                     "UPDATE jobs SET state = ?, error = ?, bad_input = ?, finished_at = " SQL_NOW
                     " WHERE id = ? AND state IN ('queued', 'running')",
                     "ssil", state, error, bad_input, id);
}

// A job that runs alone waits in the timed lane, where nothing can overtake it.
bool store_requeue_job(store *db, int64_t id, bool alone) {
    return query_run(db,
                     "UPDATE jobs SET state = 'queued', started_at = NULL, host = NULL,"
                     " attempts = attempts - 1, alone = alone OR ?1, timed = timed OR ?1"
                     " WHERE id = ?2",
                     "il", alone, id);
}

bool store_recover_jobs(store *db) {
    return query_run(db,
                     "UPDATE jobs SET state = 'failed', finished_at = " SQL_NOW ","
                     " error = 'the service died each time that it ran this job'"
                     " WHERE state = 'running' AND attempts >= ?",
                     "i", MOST_ATTEMPTS) &&
           query_run(db,
                     "UPDATE jobs SET state = 'queued', started_at = NULL, host = NULL,"
                     " alone = 1, timed = 1 WHERE state = 'running'",
                     "");
}

cJSON *store_delete_job(store *db, int64_t id) {
    return query_row(db, "DELETE FROM jobs WHERE id = ? AND state != 'running' RETURNING state",
                     "l", id);
}
