// One kind of job on every mesh of a folder tree.
#pragma once

#include "base/files.h"
#include "jobs/runner.h"

#define MANIFEST_NAME "manifest.json"

typedef struct batch_item {
    char *input;     // relative to the source folder
    int stem_length; // of the part of `input` that its outputs are named after
    int64_t bytes;
    const cJSON *earlier; // its entry in the last run's manifest
    cJSON *entry;         // this run's, once it has one
} batch_item;

typedef struct batch {
    job_order order; // the kind, parameters and limits; `progress` is told of the whole batch
    const char *source, *target;
    const output_spec *formats[MAX_OUTPUTS];
    size_t format_count;

    batch_item *items; // by name
    size_t item_count, ignored_count;
    cJSON *earlier_manifest;
} batch;

// Returns the manifest, which is also written to the target folder. A file that fails does not make
// this fail; a batch that is interrupted does.
cJSON *batch_run(batch *work, problem *trouble);

// ---- Within batch/

bool batch_list(batch *work, problem *trouble);
path batch_output(const batch *work, const batch_item *item,
                  size_t format); // relative to the target

void manifest_read(batch *work);
cJSON *manifest_make(const batch *work);
bool manifest_write(const batch *work, const cJSON *manifest, problem *trouble);

// Hashes all that decides the outputs; empty if the input cannot be read or draws on other files.
phrase recipe_hash(const batch *work, const char *input);
// Whether the item's outputs are still the very files that the last run wrote.
bool outputs_are_ours(const batch *work, const batch_item *item);

cJSON *entry_of_result(const batch *work, const batch_item *item, const cJSON *result,
                       const char *recipe);
cJSON *entry_of(const batch_item *item, const char *status, const char *error);
