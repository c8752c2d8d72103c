// Which series a finished job belongs to, and the point that it adds.
#pragma once

#include "db/store.h"
#include "jobs/kind.h"

// Names this machine by its processor, which outlasts reboots and containers.
phrase default_machine_name(void);

// Stores the result of the job in `row`, together with its timing.
bool record_result(store *db, const cJSON *row, const cJSON *result, bool disturbed);
