// Reading a job's result.
#pragma once

#include "base/json.h"

#define WRONG_RESULT "the answer differs from the reference's"

// Whether `verify` found fault with a method that is meant to be exact.
static inline bool result_is_wrong(const cJSON *result) {
    const cJSON *findings = json_get(result, "verify");
    return findings && !json_flag(findings, "ok") && !json_flag(findings, "approximate");
}
