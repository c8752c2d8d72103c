// What changed within a series' points, which come oldest first.
#pragma once

#include "base/json.h"

// Whether a point's time counts.
static inline bool is_trusted(const cJSON *point) {
    return !json_flag(point, "excluded") && !json_flag(point, "disturbed") &&
           !json_flag(point, "wrong") && json_number(point, "median_s") > 0;
}

// Each has the `label` and `point` that first show it, a `direction` and a `ratio`.
cJSON *find_changes(const cJSON *points);
// Each has the `label` and `point` whose digest differs from the one before.
cJSON *find_answer_changes(const cJSON *points);
