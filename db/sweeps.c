#include "db/query.h"

#define BRIEF_COLUMNS                                                                              \
    "id AS 'id:id', state, request AS 'request:json', error, created_at, finished_at"

cJSON *store_add_sweep(store *db, const char *request, int max_queued) {
    return query_row(db,
                     "INSERT INTO sweeps (request) SELECT ?"
                     " WHERE (SELECT count(*) FROM sweeps WHERE state = 'queued') < ?"
                     " RETURNING id AS 'id:id', state",
                     "si", request, max_queued);
}

cJSON *store_sweep(store *db, int64_t id) {
    return query_row(
        db, "SELECT " BRIEF_COLUMNS ", report AS 'report:json' FROM sweeps WHERE id = ?", "l", id);
}

cJSON *store_sweeps(store *db, store_page page) {
    return query_rows(db,
                      "SELECT " BRIEF_COLUMNS " FROM sweeps WHERE id < ? ORDER BY id DESC LIMIT ?",
                      "li", page.before, page.limit);
}

// One that is marked as running was interrupted, since only one runs at a time.
cJSON *store_start_next_sweep(store *db) {
    if (!query_run(db,
                   "UPDATE sweeps SET state = 'failed', finished_at = " SQL_NOW ","
                   " error = 'the service died each time that it ran this sweep'"
                   " WHERE state = 'running' AND attempts >= ?",
                   "i", MOST_ATTEMPTS))
        return NULL;
    return query_row(db,
                     "UPDATE sweeps SET state = 'running', attempts = attempts + 1 WHERE id ="
                     " (SELECT min(id) FROM sweeps WHERE state IN ('queued', 'running'))"
                     " RETURNING " BRIEF_COLUMNS,
                     "");
}

bool store_update_sweep(store *db, int64_t id, const char *state, const char *report,
                        const char *error) {
    return query_run(db,
                     "UPDATE sweeps SET state = ?1, report = coalesce(?2, report), error = ?3,"
                     " attempts = attempts - (?1 = 'queued'),"
                     " finished_at = iif(?1 IN ('queued', 'running'), NULL, " SQL_NOW ")"
                     " WHERE id = ?4 AND state IN ('queued', 'running')",
                     "sssl", state, report, error, id);
}

cJSON *store_delete_sweep(store *db, int64_t id) {
    return query_row(db, "DELETE FROM sweeps WHERE id = ? AND state != 'running' RETURNING state",
                     "l", id);
}
