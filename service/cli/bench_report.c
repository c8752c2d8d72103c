// A sweep's report, as a table.
#include "cli/bench.h"

#include <string.h>

enum { FIXED_COLUMNS = 7, MOST_COUNTERS = 3 };

// Work counters are known by their names: nodes_per_ray, mean_lookups, voxmap_bytes.
static bool is_counter(const cJSON *figure) {
    for (const char *const *part = (const char *const[]){"_per_", "mean_", "_bytes", "_at_", NULL};
         *part; part++)
        if (cJSON_IsNumber(figure) && strstr(figure->string, *part))
            return true;
    return false;
}

static int list_counters(const cJSON *cases, const char *names[MOST_COUNTERS]) {
    int count = 0;
    for (const cJSON *one = cases->child, *figure; one && count == 0; one = one->next)
        cJSON_ArrayForEach (figure, json_get(json_get(one, "result"), "summary"))
            if (count < MOST_COUNTERS && is_counter(figure))
                names[count++] = figure->string;
    return count;
}

static phrase verdict_of(const cJSON *one) {
    const char *error = json_text(one, "error");
    if (!json_get(one, "median_s"))
        return phrase_of("%s: %s",
                         same_text(json_text(one, "status"), "cut_off") ? "cut off"
                                                                        : json_text(one, "status"),
                         error ? error : "");
    if (!json_flag(one, "correct"))
        return phrase_of("WRONG ANSWER%s%s", error ? ": " : "", error ? error : "");
    return phrase_of("%s", json_flag(one, "best") ? "fastest" : "");
}

static void add_case(cJSON *table, const cJSON *one, const char *const *counters,
                     int counter_count) {
    phrase cells[FIXED_COLUMNS + MOST_COUNTERS + 1] = {case_name(one, NULL)};
    const cJSON *result = json_get(one, "result"), *interval = json_get(one, "interval_s");
    if (result) {
        cells[1] = format_seconds(json_number(one, "median_s"));
        cells[2] = phrase_of("%s to %s (%d)", format_seconds(interval->child->valuedouble).text,
                             format_seconds(json_last(interval)->valuedouble).text,
                             cJSON_GetArraySize(json_get(one, "samples_s")));
        cells[3] =
            json_get(one, "ratio") ? phrase_of("%.2fx", json_number(one, "ratio")) : phrase_of("-");
        cells[4] = format_seconds(json_number(one, "build_s"));
        cells[5] = format_seconds(json_number(one, "run_s"));
        cells[6] = format_bytes(json_number(result, "peak_memory_bytes"));
        for (int i = 0; i < counter_count; i++) {
            double value = json_number(json_get(result, "summary"), counters[i]);
            cells[FIXED_COLUMNS + i] = phrase_of("%.*f", value < 1000, value);
        }
    }
    cells[FIXED_COLUMNS + counter_count] = verdict_of(one);
    add_row(table, cells, FIXED_COLUMNS + counter_count + 1);
}

void print_report(const cJSON *report, bool as_markdown) {
    const cJSON *cases = json_get(report, "cases"), *item;
    const char *counters[MOST_COUNTERS];
    int counter_count = list_counters(cases, counters);
    phrase heading[FIXED_COLUMNS + MOST_COUNTERS + 1] = {
        {"case"}, {"median"}, {"95% interval (samples)"}, {"ratio"}, {"build"},
        {"run"},  {"memory"}};
    for (int i = 0; i < counter_count; i++)
        heading[FIXED_COLUMNS + i] = phrase_of("%s", counters[i]);
    cJSON *table = cJSON_CreateArray();
    add_row(table, heading, FIXED_COLUMNS + counter_count + 1);
    cJSON_ArrayForEach (item, cases)
        add_case(table, item, counters, counter_count);

    printf("%s%s, on %s\n\n", as_markdown ? "### " : "", json_text(report, "title"),
           json_text(report, "machine"));
    print_table(table, as_markdown);
    putchar('\n');
    cJSON_ArrayForEach (item, json_get(report, "growth"))
        printf("- %s%stime grows as %s^%.2f\n", json_text(item, "name"),
               *json_text(item, "name") ? ": " : "", json_text(item, "along"),
               json_number(item, "exponent"));
    puts(!json_get(report, "agreed")   ? "- No case was timed: give a larger --budget.\n"
         : json_flag(report, "agreed") ? "- Every case that was timed agrees with the reference.\n"
                                       : "- Not every case agrees with the reference.\n");
    fflush(stdout);
}
