#include "core/task.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

mmk_task_options mmk_task_defaults(void) {
    return (mmk_task_options){.threads = mmk_usable_cores(), .isa = mmk_best_isa()};
}

mmk_task *mmk_task_create(const mmk_task_options *options) {
    mmk_task *task = calloc(1, sizeof *task);
    if (!task)
        return NULL;
    task->options = *options;
    task->options.threads = MMK_MAX(1, MMK_MIN(options->threads, MMK_MAX_THREADS));
    task->progress_to = 1;
    pthread_mutex_init(&task->lock, NULL);
    if (options->isa > mmk_best_isa())
        mmk_set_error(task, MMK_BAD_INPUT, "this processor lacks the instruction set asked for");
    return task;
}

void mmk_task_destroy(mmk_task *task) {
    if (!task)
        return;
    mmk_pool_destroy(task->pool);
    mmk_release_all_memory(task);
    pthread_mutex_destroy(&task->lock);
    free(task);
}

void mmk_task_cancel(mmk_task *task) {
    mmk_set_error(task, MMK_CANCELLED, "cancelled");
}

mmk_status mmk_task_status(const mmk_task *task) {
    return task->status;
}

const char *mmk_task_error(const mmk_task *task) {
    return task->status == MMK_OK ? "" : task->error;
}

size_t mmk_task_bytes_held(const mmk_task *task) {
    return task->held_bytes;
}

size_t mmk_task_peak_bytes(const mmk_task *task) {
    return task->peak_bytes;
}

void mmk_set_error(mmk_task *task, mmk_status status, const char *format, ...) {
    pthread_mutex_lock(&task->lock);
    if (mmk_ok(task)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(task->error, sizeof task->error, format, arguments);
        va_end(arguments);
        task->status = status;
    }
    pthread_mutex_unlock(&task->lock);
}

void mmk_progress_span(mmk_task *task, double from, double to) {
    task->progress_from = from;
    task->progress_to = to;
}

bool mmk_progress(mmk_task *task, double fraction) {
    double overall = task->progress_from + fraction * (task->progress_to - task->progress_from);
    if (task->options.progress && !task->options.progress(task->options.user, overall))
        mmk_task_cancel(task);
    return mmk_ok(task);
}
