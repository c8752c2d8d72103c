#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

enum { CHART_POINTS = 200 };

// The runs of a series, in order: each one's median, and the range of its repeats.
void write_history_chart(FILE *out, const cJSON *series, const cJSON *points);
