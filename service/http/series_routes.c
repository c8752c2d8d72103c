#include "http/request.h"

#include "history/changes.h"
#include "history/chart.h"
#include "history/compare.h"
#include "history/google_benchmark.h"
#include "history/series.h"

#include <stdlib.h>
#include <string.h>

enum {
    LISTED_POINTS = 1000,
    CHARTED_POINTS = 200,
    MOST_POINTS = 2000,
    CSV_PAGE = 500,
    LISTED_LABELS = 200
};

static cJSON *find_series(request *call) {
    return found(store_series(call->service->data->db, parse_id(call->id.text)), "series",
                 call->id.text, &call->trouble);
}

// The series with the points that `limit` and `skip` pick, and the changes among them.
static cJSON *find_history(request *call, int64_t limit) {
    int64_t skip = 0;
    if (!request_count(call, "limit", 1, MOST_POINTS, &limit) ||
        !request_count(call, "skip", 0, INT32_MAX, &skip))
        return NULL;
    cJSON *series = find_series(call);
    cJSON *points = series ? stored(store_points(call->service->data->db, parse_id(call->id.text),
                                                 (int)limit, (int)skip),
                                    &call->trouble)
                           : NULL;
    if (!points) {
        cJSON_Delete(series);
        return NULL;
    }
    cJSON_AddItemToObject(series, "points", points);
    cJSON_AddItemToObject(series, "changes", find_changes(points));
    cJSON_AddItemToObject(series, "answer_changes", find_answer_changes(points));
    return series;
}

static bool list_series(request *call) {
    return reply_list(call, store_series_list, NULL);
}

static bool get_series(request *call) {
    return reply_json(call, find_history(call, LISTED_POINTS));
}

static bool draw_chart(request *call, const cJSON *series, FILE *out) {
    const char *type = request_query(call, "type");
    if (type && !same_text(type, "history") && !same_text(type, "distribution"))
        return refuse(&call->trouble, PROBLEM_BAD_INPUT, "type must be history or distribution");
    (same_text(type, "distribution") ? write_distribution_chart : write_history_chart)(out, series);
    return true;
}

static bool get_chart(request *call) {
    return reply_written(call, find_history(call, CHARTED_POINTS), draw_chart, "image/svg+xml");
}

static void write_csv_row(FILE *out, const cJSON *point) {
    fprintf(out, "%s,", json_text(point, "time"));
    write_csv_text(out, json_text(point, "label"));
    fprintf(out, ",%s,%d,", format_exact(json_number(point, "median_s")).text,
            cJSON_GetArraySize(json_get(point, "samples_s")));
    static const char *const texts[] = {"digest", "compiler", "isa"}, *const flags[] = {"disturbed",
                                                                                        "excluded",
                                                                                        "wrong"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        write_csv_text(out, json_text(point, texts[i]));
        fputc(',', out);
    }
    for (size_t i = 0; i < COUNT(flags); i++)
        fprintf(out, "%s%s", json_flag(point, flags[i]) ? "true" : "false",
                i + 1 < COUNT(flags) ? "," : "\r\n");
}

// A page at a time, so that the store is never held for long.
static bool write_csv(request *call, const cJSON *series, FILE *out) {
    fputs("time,label,median_s,samples,digest,compiler,isa,disturbed,excluded,wrong\r\n", out);
    phrase time = {""};
    for (int64_t last = 0, count = CSV_PAGE; count == CSV_PAGE;) {
        cJSON *points =
                  store_points_after(call->service->data->db, parse_id(json_text(series, "id")),
                                     time.text, last, CSV_PAGE),
              *point;
        if (!points)
            return store_failed(&call->trouble);
        cJSON_ArrayForEach (point, points) {
            write_csv_row(out, point);
            time = phrase_of("%s", json_text(point, "time"));
            last = parse_id(json_text(point, "id"));
        }
        count = cJSON_GetArraySize(points);
        cJSON_Delete(points);
    }
    return true;
}

static bool get_csv(request *call) {
    return reply_written(call, find_series(call), write_csv, "text/csv; charset=utf-8");
}

static bool amend_point(request *call) {
    store *db = call->service->data->db;
    int64_t series = parse_id(call->id.text);
    cJSON *body = request_json(call), *point = NULL;
    if (body && (cJSON_GetArraySize(body) != 1 || !cJSON_IsBool(json_get(body, "excluded"))))
        set_problem(&call->trouble, PROBLEM_BAD_INPUT,
                    "the body must be {\"excluded\": true or false}");
    else if (body)
        point = found(
            store_exclude_point(db, series, parse_id(call->name.text), json_flag(body, "excluded")),
            "point", call->name.text, &call->trouble);
    if (point)
        summarize_series(db, series);
    cJSON_Delete(body);
    return reply_json(call, point);
}

static bool post_results(request *call) {
    return reply_json(call, import_google_benchmark(
                                call->service->data->db, call->body ? call->body : (char[]){""},
                                request_query(call, "label"), request_query(call, "machine"),
                                &call->trouble));
}

static bool list_labels(request *call) {
    cJSON *labels = stored(store_labels(call->service->data->db, LISTED_LABELS), &call->trouble);
    return labels && reply_items(call, labels);
}

static bool get_comparison(request *call) {
    const char *base = request_query(call, "base"), *fresh = request_query(call, "new");
    if (!base || !fresh)
        return refuse(&call->trouble, PROBLEM_BAD_INPUT, "give two labels, as base and new");
    return reply_json(call, compare_labels(call->service->data->db, base, fresh, &call->trouble));
}

const route series_routes[] = {
    {"GET", "/series", list_series, "List the series of timings, newest first", 200, "SeriesList",
     QUERIES("cursor", "limit", "search", "regressed"), .access = FOR_READERS},
    {"GET", "/series/{id}", get_series, "Get a series, its latest points and its changes", 200,
     "Series", QUERIES("points", "skip"), .access = FOR_READERS},
    {"GET", "/series/{id}/chart.svg", get_chart, "Chart the latest runs of a series", 200,
     "image/svg+xml", QUERIES("points", "skip", "type"), .access = FOR_READERS},
    {"GET", "/series/{id}/points.csv", get_csv, "Export every point of a series", 200, "text/csv",
     .access = FOR_READERS},
    {"PATCH", "/series/{id}/points/{name}", amend_point, "Exclude a point, or include it again",
     200, "Point", BODY_JSON, "PointChange"},
    {"POST", "/results", post_results, "Store timings from Google Benchmark's JSON", 201,
     "PostedResults", BODY_JSON, "GoogleBenchmark", QUERIES("label", "machine")},
    {"GET", "/labels", list_labels, "List the labels that were used lately, newest first", 200,
     "LabelList", .access = FOR_READERS},
    {"GET", "/compare", get_comparison, "Compare the timings of two labels", 200, "Comparison",
     QUERIES("base", "new"), .access = FOR_READERS},
    {0},
};
