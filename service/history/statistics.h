#pragma once

#include <stddef.h>

// Sorts the values, of which there is at least one.
double sort_for_median(double *values, size_t count);
