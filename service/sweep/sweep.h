// A sweep: one job, with some of its parameters or inputs varied, timed so that the cases compare.
//
// Its request is a job's, with `vary` (a list of values for each name that varies) and the
// settings in sweep_params. docs/benchmarks.md describes the report.
#pragma once

#include "db/store.h"
#include "jobs/order.h"

enum { MAX_CASES = 4096, DEFAULT_MAX_CASES = 256 };

extern const param_spec sweep_params[];

// Where a sweep runs.
typedef struct sweep_host {
    void *user;
    // Checks one case's job request, and returns its row: kind, params, sources, machine and label.
    cJSON *(*check)(void *user, const cJSON *request, problem *trouble);
    bool (*order)(void *user, const cJSON *row, stored_order *made, problem *trouble);

    // Optional. They bracket each visit to a case, and see to it that nothing else runs meanwhile.
    bool (*take_machine)(void *user);
    void (*release_machine)(void *user);
    job_progress_fn *progress;                        // of the whole sweep
    void (*publish)(void *user, const cJSON *report); // optional; after each round
    // Optional. Stores the last report, in the points' transaction so that no crash doubles them.
    bool (*finish)(void *user, const cJSON *report);
    // Runs a case that is `on` a worker, tells `watch` of its phases, and sets the
    // row's machine.
    cJSON *(*run_remotely)(void *user, cJSON *row, job_progress_fn *watch, void *watcher,
                           problem *trouble);
    int max_cases;
    store *db; // gets a point for each case that was timed
} sweep_host;

// Returns the cases, each with its `values` and its `row`.
cJSON *sweep_cases(const cJSON *request, const sweep_host *host, problem *trouble);
// Returns the report. A case that fails does not make the sweep fail.
cJSON *sweep_run(const cJSON *request, const sweep_host *host, problem *trouble);

// `metric` is time, build, run, memory, or a figure such as summary.voxels; `type` is scaling,
// comparison or distribution. Either may be NULL, for what suits the sweep.
bool write_sweep_chart(FILE *out, const cJSON *report, const char *metric, const char *type,
                       problem *trouble);

// The named suites: for each name, its `description` and its `sweeps`.
cJSON *sweep_suites(void);

// ---- Within sweep/, and for printing a report

cJSON *sweep_settings(const cJSON *request, problem *trouble);
// Adds ratios, winners, growth and agreement to a report whose cases have their times.
void sweep_judge(cJSON *report);
// Whether two cases have the same values, apart from the one called `except`.
bool on_one_line(const cJSON *a, const cJSON *b, const char *except);
// The varied name that a size runs along, or NULL; and a case's place on it.
const char *sweep_size_axis(const cJSON *report);
double case_size(const cJSON *one, const char *size_axis);
phrase case_name(const cJSON *one, const char *except);
