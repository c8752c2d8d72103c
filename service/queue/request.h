// From a request to a row of the store, and from that row to an order for the runner.
#pragma once

#include "jobs/order.h"
#include "queue/queue.h"

// Returns the row that the request's job would have.
cJSON *request_check(const queue_options *service, const cJSON *request, problem *trouble);
// Checks the request and stores its job.
cJSON *request_enqueue(const queue_options *service, const cJSON *request, bool is_sample,
                       problem *trouble);

// The outputs go into `folder`, which is made; there are none if it is NULL. The row must outlive
// the order.
bool order_from_row(const queue_options *service, const cJSON *row, const char *folder,
                    stored_order *made, problem *trouble);
