#pragma once

#include <meshmark/collide.h>

// How far a morph has come: it keeps pace with the path's time.
static inline double mmk_morph_share(const mmk_path *path, double place) {
    double start = path->times[0], span = path->times[path->count - 1] - start;
    return span > 0          ? (mmk_path_time(path, place) - start) / span
           : path->count > 1 ? place / (double)(path->count - 1)
                             : 0;
}
