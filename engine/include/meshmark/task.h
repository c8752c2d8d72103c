// A task is what every engine call works within: threads, memory, progress and the first error.
//
// Calls return false or NULL on failure and leave the reason in the task, which then stays failed.
// A task owns all that is made through it, so nothing needs cleaning up after a failure: destroying
// the task releases everything. One thread drives a task; any thread may cancel it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MMK_MAX_THREADS 1024

typedef enum mmk_status {
    MMK_OK,
    MMK_BAD_INPUT, // a file or parameter is wrong, or past a stated limit
    MMK_NO_MEMORY, // the budget, or the machine, ran out
    MMK_FAILED,    // the system let us down: a full disk, a missing device
    MMK_CANCELLED,
} mmk_status;

typedef enum mmk_isa {
    MMK_ISA_BASELINE, // SSE2 or NEON
    MMK_ISA_AVX2,
} mmk_isa;

// A cap on the memory that any number of tasks hold together. It must outlive them.
typedef struct mmk_budget mmk_budget;

// Called on the driving thread, often; `fraction` runs from 0 to 1 within each engine call.
// Returning false cancels the task.
typedef bool mmk_progress_fn(void *user, double fraction);

typedef struct mmk_task_options {
    int threads;               // including the caller's
    mmk_isa isa;               // at most mmk_best_isa()
    mmk_budget *budget;        // NULL for no cap
    size_t max_triangles;      // of a mesh; 0 for as many as the engine can take
    mmk_progress_fn *progress; // may be NULL
    void *user;                // handed to `progress`
} mmk_task_options;

typedef struct mmk_task mmk_task;

// All usable cores, the best instruction set and no memory cap.
mmk_task_options mmk_task_defaults(void);
mmk_task *mmk_task_create(const mmk_task_options *options);
void mmk_task_destroy(mmk_task *task);
void mmk_task_cancel(mmk_task *task);

mmk_status mmk_task_status(const mmk_task *task);
const char *mmk_task_error(const mmk_task *task);
size_t mmk_task_bytes_held(const mmk_task *task);
size_t mmk_task_peak_bytes(const mmk_task *task);
size_t mmk_task_memory_limit(const mmk_task *task); // its budget's, or the machine's

// Records the error, unless there is one already.
__attribute__((format(printf, 3, 4))) void mmk_set_error(mmk_task *task, mmk_status status,
                                                         const char *format, ...);
// The same as an expression that is false, for `return mmk_fail(task, MMK_BAD_INPUT, ...)`.
#define mmk_fail(...) (mmk_set_error(__VA_ARGS__), mmk_false())
static inline bool mmk_false(void) {
    return false;
}

// Memory from the task's budget, aligned to 64 bytes. Safe to call from the task's workers.
void *mmk_alloc(mmk_task *task, size_t count, size_t size);
void *mmk_alloc_zeroed(mmk_task *task, size_t count, size_t size);
void mmk_free(void *memory);

mmk_budget *mmk_budget_create(size_t bytes);
size_t mmk_budget_used(const mmk_budget *budget);
void mmk_budget_destroy(mmk_budget *budget);

// What the affinity mask and the cgroup leave to this process.
int mmk_usable_cores(void);
size_t mmk_usable_memory(void);
mmk_isa mmk_best_isa(void);

// A monotonic clock.
double mmk_seconds(void);
