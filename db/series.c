#include "db/query.h"

#define SERIES_COLUMNS "id AS 'id:id', name, kind, machine, params AS 'params:json'"

cJSON *store_series(store *db, int64_t id) {
    return query_row(db, "SELECT " SERIES_COLUMNS " FROM series WHERE id = ?", "l", id);
}

cJSON *store_series_list(store *db, store_page page) {
    return query_rows(db,
                      "SELECT " SERIES_COLUMNS " FROM series WHERE id < ? ORDER BY id DESC LIMIT ?",
                      "li", page.before, page.limit);
}

cJSON *store_points(store *db, int64_t series, int limit) {
    return query_rows(db,
                      "SELECT label, time, median_s, samples AS 'samples_s:json',"
                      " timings AS 'timings:json', digest, disturbed AS 'disturbed:bool',"
                      " job_id AS 'job:id' FROM ("
                      "  SELECT * FROM points WHERE series_id = ?"
                      "  ORDER BY time DESC, id DESC LIMIT ?)"
                      " ORDER BY time, id",
                      "li", series, limit);
}
