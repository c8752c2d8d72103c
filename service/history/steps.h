#pragma once

#include <stddef.h>

// A lasting change of level.
typedef struct step {
    size_t at;    // the first value at the new level
    double ratio; // of the new level to the old
} step;

// Finds the steps in a history of positive times. `steps` has room for count / 3; returns how many.
size_t find_steps(const double *times, size_t count, step *steps);
