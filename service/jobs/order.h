#pragma once

#include "base/files.h"
#include "jobs/runner.h"

// An order, with room for what it points to.
typedef struct stored_order {
    job_order order;
    cJSON *params; // the order's; delete them afterwards
    path input_paths[MAX_INPUTS], output_paths[MAX_OUTPUTS + 1];
} stored_order;
