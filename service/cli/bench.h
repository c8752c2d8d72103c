// `meshmark bench`.
#pragma once

#include "cli/cli.h"
#include "sweep/sweep.h"

// The request's inputs are paths or samples. Each returns the report.
cJSON *sweep_here(const cJSON *request, const cJSON *settings, problem *trouble);
cJSON *sweep_on_server(const cJSON *request, const cJSON *settings, problem *trouble);

void print_report(const cJSON *report, bool as_markdown);
