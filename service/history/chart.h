#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

// The `points` of a series in order, each one's median and the range of its repeats, with its
// `changes` and `answer_changes` marked. Each point is a group with the attribute data-point.
void write_history_chart(FILE *out, const cJSON *series);

// How the latest points' repeats are distributed, a row for each.
void write_distribution_chart(FILE *out, const cJSON *series);
