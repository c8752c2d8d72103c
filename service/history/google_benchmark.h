#pragma once

#include "base/json.h"
#include "db/store.h"

// Stores a point for each benchmark in Google Benchmark's JSON, or none on failure. `text` is
// changed. `label` and `machine` may be NULL. Returns `points` and `warnings`.
cJSON *import_google_benchmark(store *db, char *text, const char *label, const char *machine,
                               problem *trouble);
