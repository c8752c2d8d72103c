#pragma once

#include "base/json.h"
#include "db/store.h"

// Compares the series that both labels have points in. Gives `rows`, the `missing` series that only
// the base has, and an `outcome`: "passed", "failed" or "unsure".
cJSON *compare_labels(store *db, const char *base, const char *fresh, problem *trouble);
