#include "history/series.h"

#include "history/statistics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

phrase default_machine_name(void) {
    struct utsname system;
    uname(&system);
    char line[256], model[128];
    snprintf(model, sizeof model, "%s", system.machine);
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) &&
           sscanf(line, "model name : %127[^\n]", model) != 1) {
    }
    if (file)
        fclose(file);
    int cores = mmk_usable_cores();
    return phrase_of("%s, %d core%s", model, cores, cores == 1 ? "" : "s");
}

// An advanced parameter counts only when it is changed, so that adding one splits no history.
static cJSON *work_params(const job_kind *kind, const cJSON *params) {
    cJSON *kept = cJSON_CreateObject();
    FOR_EACH_PARAM (spec, KIND_PARAMS(kind)) {
        const cJSON *value = json_get(params, spec->name);
        cJSON *fallback = param_default(spec);
        if (value && !spec->untimed && !(spec->advanced && cJSON_Compare(value, fallback, true)))
            json_add_copy(kept, spec->name, value);
        cJSON_Delete(fallback);
    }
    return kept;
}

static char *series_key(const cJSON *row, const cJSON *params) {
    cJSON *key = cJSON_CreateObject();
    json_add_copy(key, "kind", json_get(row, "kind"));
    json_add_copy(key, "machine", json_get(row, "machine"));
    json_add_copy(key, "params", params);
    cJSON *inputs = cJSON_AddObjectToObject(key, "inputs");
    const cJSON *source;
    cJSON_ArrayForEach (source, json_get(row, "sources"))
        json_add_copy(inputs, source->string,
                      json_get(source, json_get(source, "sha256") ? "sha256" : "id"));
    char *text = json_print(key);
    cJSON_Delete(key);
    return text;
}

static phrase series_name(const cJSON *row, const cJSON *params) {
    phrase name = phrase_of("%s", json_text(row, "kind"));
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(row, "sources"))
        phrase_add(&name, " %.64s", json_text(item, "name"));
    cJSON_ArrayForEach (item, params)
        phrase_add(&name, " %s=%s", item->string, param_to_text(item).text);
    repair_utf8(name.text);
    return name;
}

// A point's time is build + run: the work itself, without the reading and writing around it.
static cJSON *work_samples(const cJSON *timings, double *median) {
    const cJSON *builds = json_get(json_get(timings, "build"), "samples_s");
    const cJSON *runs = json_get(json_get(timings, "run"), "samples_s");
    double *sums = calloc((size_t)cJSON_GetArraySize(runs), sizeof *sums);
    if (!sums)
        return NULL;
    int count = 0;
    for (const cJSON *build = builds->child, *run = runs->child; build && run;
         build = build->next, run = run->next)
        sums[count++] = build->valuedouble + run->valuedouble;
    cJSON *samples = cJSON_CreateDoubleArray(sums, count);
    *median = sort_for_median(sums, (size_t)count);
    free(sums);
    return samples;
}

bool record_result(store *db, const cJSON *row, const cJSON *result, bool disturbed) {
    store_timing timing = {.digest = json_text(result, "digest"), .disturbed = disturbed};
    cJSON *params = work_params(kind_named(json_text(row, "kind")), json_get(result, "params"));
    cJSON *samples = work_samples(json_get(result, "timings"), &timing.median_s);
    phrase name = series_name(row, params);
    char *texts[] = {json_print(result), series_key(row, params), json_print(params),
                     json_print(samples), json_print(json_get(result, "timings"))};
    timing.name = name.text;
    timing.key = texts[1];
    timing.params = texts[2];
    timing.samples = texts[3];
    timing.timings = texts[4];
    bool done = store_finish_job(db, parse_id(json_text(row, "id")), texts[0], &timing);
    for (size_t i = 0; i < COUNT(texts); i++)
        free(texts[i]);
    cJSON_Delete(samples);
    cJSON_Delete(params);
    return done;
}
