// A user's file, held in memory.
#pragma once

#include "core/task.h"

typedef struct mmk_source {
    const char *name; // for messages
    char *bytes;      // free with mmk_free()
    const char *end;  // a newline stands here, then 63 zeros, so scanners need no bounds checks
} mmk_source;

bool mmk_source_read(mmk_task *task, const char *path, const char *name, mmk_source *source);

static inline size_t mmk_source_size(const mmk_source *source) {
    return (size_t)(source->end - source->bytes);
}
