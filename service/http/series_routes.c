#include "http/request.h"

#include "history/chart.h"

// The series with its latest `limit` points.
static cJSON *find_series(request *call, int limit) {
    store *db = call->service->data->db;
    int64_t id = parse_id(call->id.text);
    cJSON *series = found(store_series(db, id), "series", call->id.text, &call->trouble);
    cJSON *points = series ? stored(store_points(db, id, limit), &call->trouble) : NULL;
    if (!points) {
        cJSON_Delete(series);
        return NULL;
    }
    cJSON_AddItemToObject(series, "points", points);
    return series;
}

static bool list_series(request *call) {
    return reply_list(call, store_series_list, NULL);
}

static bool get_series(request *call) {
    return reply_json(call, find_series(call, -1));
}

static bool get_chart(request *call) {
    cJSON *series = find_series(call, CHART_POINTS);
    if (!series)
        return false;
    char *svg = NULL;
    size_t length;
    FILE *out = open_memstream(&svg, &length);
    if (out) {
        write_history_chart(out, series, json_get(series, "points"));
        fclose(out);
    }
    cJSON_Delete(series);
    return reply_text(call, svg, "image/svg+xml");
}

const route series_routes[] = {
    {"GET", "/series", list_series, "List the series of timings, newest first", 200, "SeriesList",
     .queries = list_queries},
    {"GET", "/series/{id}", get_series, "Get a series and its points, oldest first", 200, "Series"},
    {"GET", "/series/{id}/chart.svg", get_chart, "Chart the latest runs of a series", 200,
     "image/svg+xml"},
    {0},
};
