// Reading a job's result.
#pragma once

#include "base/json.h"

#define WRONG_RESULT "the answer differs from the reference's"

// Whether `verify` found fault with a method that is meant to be exact.
static inline bool result_is_wrong(const cJSON *result) {
    const cJSON *findings = json_get(result, "verify");
    return findings && !json_flag(findings, "ok") && !json_flag(findings, "approximate");
}

// Whether a result from elsewhere has all that is read from one.
static inline bool is_whole_result(const cJSON *result) {
    const cJSON *timings = json_get(result, "timings");
    const cJSON *build = json_get(json_get(timings, "build"), "samples_s"),
                *run = json_get(json_get(timings, "run"), "samples_s");
    return json_text(result, "digest") && cJSON_IsObject(json_get(result, "params")) &&
           json_last(build) && json_last(run);
}
