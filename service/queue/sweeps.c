#include "queue/sweeps.h"

#include "base/waiting.h"
#include "queue/request.h"
#include "sweep/sweep.h"

#include <stdlib.h>

enum { MOST_WAITING = 100 };

struct sweeper {
    queue *jobs;
    queue_options options;
    sweep_host host;
    pthread_t thread;
    double last_event, progress;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int64_t current;
    bool stopping;
    atomic_bool cancelled; // the current one; also set to stop
};

static void announce(const sweeper *runs, int64_t id, const char *state, double progress) {
    runs->options.listener(runs->options.user, &(job_event){-id, state, NULL, progress});
}

static cJSON *check_case(void *user, const cJSON *request, problem *trouble) {
    return request_check(&((sweeper *)user)->options, request, trouble);
}

static bool order_case(void *user, const cJSON *row, stored_order *made, problem *trouble) {
    return order_from_row(&((sweeper *)user)->options, row, made, trouble);
}

static bool take_machine(void *user) {
    sweeper *runs = user;
    return queue_take_machine(runs->jobs, &runs->cancelled);
}

static void release_machine(void *user) {
    queue_release_machine(((sweeper *)user)->jobs);
}

// Nothing is announced from here, within a timing.
static bool on_progress(void *user, const char *phase, double fraction) {
    (void)phase;
    sweeper *runs = user;
    runs->progress = fraction;
    return !runs->cancelled;
}

static bool save(const sweeper *runs, const char *state, const cJSON *report, const char *error) {
    char *text = report ? json_print(report) : NULL;
    bool done = store_update_sweep(runs->options.data->db, runs->current, state, text, error);
    free(text);
    announce(runs, runs->current, state, same_text(state, "done") ? 1 : runs->progress);
    return done;
}

static void publish(void *user, const cJSON *report) {
    sweeper *runs = user;
    if (mmk_seconds() - runs->last_event < 0.5)
        return;
    save(runs, "running", report, NULL);
    runs->last_event = mmk_seconds();
}

static void *serve_sweeps(void *argument) {
    sweeper *runs = argument;
    pthread_mutex_lock(&runs->lock);
    while (!runs->stopping) {
        cJSON *row = store_start_next_sweep(runs->options.data->db);
        runs->current = parse_id(json_text(row, "id"));
        runs->cancelled = false;
        if (runs->current) {
            problem trouble;
            pthread_mutex_unlock(&runs->lock);
            announce(runs, runs->current, "running", runs->progress = 0);
            cJSON *report = sweep_run(json_get(row, "request"), &runs->host, &trouble);
            pthread_mutex_lock(&runs->lock);
            const char *state = report            ? "done"
                                : runs->stopping  ? "queued"
                                : runs->cancelled ? "cancelled"
                                                  : "failed";
            save(runs, state, report, same_text(state, "failed") ? trouble.detail : NULL);
            cJSON_Delete(report);
        } else {
            wait_until(&runs->changed, &runs->lock, mmk_seconds() + 5);
        }
        cJSON_Delete(row);
    }
    pthread_mutex_unlock(&runs->lock);
    return NULL;
}

sweeper *sweeper_start(queue *jobs, const queue_options *options, problem *trouble) {
    sweeper *runs = malloc(sizeof *runs);
    if (runs)
        *runs = (sweeper){.jobs = jobs,
                          .options = *options,
                          .host = {runs, check_case, order_case, take_machine, release_machine,
                                   on_progress, publish, options->data->db},
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    if (runs && pthread_create(&runs->thread, NULL, serve_sweeps, runs) == 0)
        return runs;
    free(runs);
    set_problem(trouble, PROBLEM_FAILED, "cannot start the thread for sweeps");
    return NULL;
}

void sweeper_stop(sweeper *runs) {
    pthread_mutex_lock(&runs->lock);
    runs->stopping = runs->cancelled = true;
    pthread_cond_signal(&runs->changed);
    pthread_mutex_unlock(&runs->lock);
    pthread_join(runs->thread, NULL);
    free(runs);
}

cJSON *sweeper_submit(sweeper *runs, const cJSON *request, problem *trouble) {
    cJSON *cases = sweep_cases(request, &runs->host, trouble);
    if (!cases)
        return NULL;
    cJSON_Delete(cases);
    char *text = json_print(request);
    pthread_mutex_lock(&runs->lock);
    cJSON *row = stored(store_add_sweep(runs->options.data->db, text, MOST_WAITING), trouble);
    if (cJSON_IsObject(row))
        announce(runs, parse_id(json_text(row, "id")), "queued", 0);
    pthread_cond_signal(&runs->changed);
    pthread_mutex_unlock(&runs->lock);
    free(text);
    if (!cJSON_IsNull(row))
        return row;
    cJSON_Delete(row);
    set_problem(trouble, PROBLEM_BUSY, "%d sweeps are waiting already", MOST_WAITING);
    return NULL;
}

bool sweeper_cancel(sweeper *runs, int64_t id, problem *trouble) {
    pthread_mutex_lock(&runs->lock);
    bool done = true;
    if (id == runs->current)
        runs->cancelled = true;
    else if ((done = store_update_sweep(runs->options.data->db, id, "cancelled", NULL, NULL)))
        announce(runs, id, "cancelled", 0);
    pthread_mutex_unlock(&runs->lock);
    return done || store_failed(trouble);
}
