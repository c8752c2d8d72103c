// From a request to a row of the store, and from that row to an order for the runner.
#pragma once

#include "jobs/runner.h"
#include "queue/queue.h"

// Checks the request and stores its job.
cJSON *request_enqueue(const queue_options *service, const cJSON *request, problem *trouble);

typedef struct stored_order {
    job_order order;
    cJSON *params;
    path input_paths[MAX_INPUTS], output_paths[MAX_OUTPUTS + 1];
} stored_order;

// Also makes the folder for its artifacts. The row must outlive the order; delete `params` after.
bool order_from_row(const queue_options *service, const cJSON *row, stored_order *made,
                    problem *trouble);
