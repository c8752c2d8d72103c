#include "db/query.h"

#define SERIES_COLUMNS                                                                             \
    "id AS 'id:id', name, kind, machine, params AS 'params:json', point_count,"                    \
    " latest AS 'latest:json', regressed AS 'regressed:bool'"

#define BRIEF_COLUMNS                                                                              \
    "id AS 'id:id', label, time, median_s, digest, disturbed AS 'disturbed:bool',"                 \
    " excluded AS 'excluded:bool', wrong AS 'wrong:bool'"
#define POINT_COLUMNS                                                                              \
    BRIEF_COLUMNS ", samples AS 'samples_s:json', compiler, isa, job_id AS 'job:id'"
#define LATEST_POINTS                                                                              \
    " FROM (SELECT * FROM points WHERE series_id = ? ORDER BY time DESC, id DESC LIMIT ? OFFSET "  \
    "?)"                                                                                           \
    " ORDER BY time, id"

int64_t store_add_point(store *db, const store_point *point) {
    cJSON *series = NULL;
    bool done =
        transaction_begin(db) &&
        query_run(db,
                  "INSERT INTO series (key, name, kind, machine, params) SELECT ?1, ?2, ?3, ?4, ?5"
                  " WHERE NOT EXISTS (SELECT 1 FROM series WHERE key = ?1)",
                  "sssss", point->key, point->name, point->kind, point->machine, point->params) &&
        (series = query_row(db, "SELECT id FROM series WHERE key = ?", "s", point->key));
    int64_t id = done && series->child ? (int64_t)series->child->valuedouble : 0;
    cJSON_Delete(series);
    // Results that are posted twice count once.
    done =
        done &&
        query_run(db,
                  "INSERT INTO points (series_id, label, time, samples, job_id, median_s, timings,"
                  "  digest, compiler, isa, disturbed, wrong)"
                  " SELECT ?1, ?2, coalesce(?3, " SQL_NOW
                  "), ?4, nullif(?5, 0), ?6, ?7, ?8, ?9, ?10, ?11, ?12"
                  " WHERE NOT EXISTS (SELECT 1 FROM points"
                  "  WHERE series_id = ?1 AND time = ?3 AND +label IS ?2 AND samples = ?4)",
                  "lsssldssssii", id, point->label, point->time, point->samples, point->job,
                  point->median_s, point->timings, point->digest, point->compiler, point->isa,
                  point->disturbed, point->wrong);
    return transaction_end(db, done) ? id : 0;
}

bool store_summarize_series(store *db, int64_t id, const char *latest, bool regressed) {
    return query_run(db, "UPDATE series SET latest = ?, regressed = ? WHERE id = ?", "sil", latest,
                     regressed, id);
}

cJSON *store_series(store *db, int64_t id) {
    return query_row(db, "SELECT " SERIES_COLUMNS " FROM series WHERE id = ?", "l", id);
}

cJSON *store_series_list(store *db, store_page page) {
    return query_rows(db,
                      "SELECT " SERIES_COLUMNS " FROM series WHERE id < ?1 AND regressed >= ?2"
                      " AND (?3 IS NULL OR instr(lower(name || ' ' || machine), lower(?3)))"
                      " ORDER BY id DESC LIMIT ?4",
                      "lisi", page.before, page.only_regressed, page.search, page.limit);
}

cJSON *store_points(store *db, int64_t series, int limit, int skip) {
    return query_rows(db, "SELECT " POINT_COLUMNS LATEST_POINTS, "lii", series, limit, skip);
}

cJSON *store_brief_points(store *db, int64_t series, int limit) {
    return query_rows(db, "SELECT " BRIEF_COLUMNS LATEST_POINTS, "lii", series, limit, 0);
}

cJSON *store_points_after(store *db, int64_t series, const char *time, int64_t id, int limit) {
    return query_rows(db,
                      "SELECT " POINT_COLUMNS
                      " FROM points WHERE series_id = ? AND (time, id) > (?, ?)"
                      " ORDER BY time, id LIMIT ?",
                      "lsli", series, time, id, limit);
}

cJSON *store_exclude_point(store *db, int64_t series, int64_t point, bool excluded) {
    return query_row(
        db,
        "UPDATE points SET excluded = ? WHERE series_id = ? AND id = ? RETURNING " POINT_COLUMNS,
        "ill", excluded, series, point);
}

cJSON *store_labelled_series(store *db, const char *label) {
    return query_rows(
        db,
        "SELECT " SERIES_COLUMNS " FROM series"
        " WHERE id IN (SELECT series_id FROM points WHERE label = ?) ORDER BY name, machine",
        "s", label);
}

cJSON *store_labelled_points(store *db, int64_t series, const char *label, int limit) {
    return query_rows(
        db,
        "SELECT " POINT_COLUMNS " FROM points INDEXED BY points_by_label"
        " WHERE label = ? AND series_id = ? AND NOT excluded ORDER BY id DESC LIMIT ?",
        "sli", label, series, limit);
}

cJSON *store_labels(store *db, int limit) {
    return query_rows(
        db,
        "SELECT label FROM (SELECT id, label FROM points ORDER BY id DESC LIMIT 50000)"
        " WHERE label IS NOT NULL GROUP BY label ORDER BY max(id) DESC LIMIT ?",
        "i", limit);
}
