#include "history/changes.h"

#include "base/text.h"
#include "history/steps.h"

#include <stdlib.h>

static cJSON *add_change(cJSON *changes, const cJSON *point) {
    cJSON *change = cJSON_CreateObject();
    json_add_copy(change, "label", json_get(point, "label"));
    json_add_copy(change, "point", json_get(point, "id"));
    cJSON_AddItemToArray(changes, change);
    return change;
}

cJSON *find_changes(const cJSON *points) {
    size_t room = (size_t)cJSON_GetArraySize(points) + 1, count = 0;
    const cJSON **trusted = calloc(room, sizeof *trusted), *point;
    double *times = calloc(room, sizeof *times);
    step *steps = calloc(room, sizeof *steps);
    cJSON *changes = cJSON_CreateArray();
    if (trusted && times && steps) {
        cJSON_ArrayForEach (point, points)
            if (is_trusted(point)) {
                trusted[count] = point;
                times[count++] = json_number(point, "median_s");
            }
        for (size_t i = 0, found = find_steps(times, count, steps); i < found; i++) {
            cJSON *change = add_change(changes, trusted[steps[i].at]);
            cJSON_AddStringToObject(change, "direction", steps[i].ratio > 1 ? "slower" : "faster");
            cJSON_AddNumberToObject(change, "ratio", steps[i].ratio);
        }
    }
    free(steps);
    free(times);
    free(trusted);
    return changes;
}

cJSON *find_answer_changes(const cJSON *points) {
    cJSON *changes = cJSON_CreateArray();
    const char *before = NULL;
    const cJSON *point;
    cJSON_ArrayForEach (point, points) {
        const char *digest = json_text(point, "digest");
        if (!digest || json_flag(point, "excluded"))
            continue;
        if (before && !same_text(before, digest))
            add_change(changes, point);
        before = digest;
    }
    return changes;
}
