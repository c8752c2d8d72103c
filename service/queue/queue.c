#include "queue/queue.h"

#include "base/waiting.h"
#include "history/series.h"
#include "queue/request.h"

#include <stdlib.h>
#include <unistd.h>

static const double seconds_between_events = 0.1;

typedef struct worker {
    queue *jobs;
    pthread_t thread;
    bool timed; // its lane
    double last_event;

    // The job in hand, guarded by the queue's lock. `id` is 0 while there is none.
    int64_t id;
    int cores;
    mmk_task *task;
    const char *phase;
    double progress;
    bool alone, cancelled;
    bool disturbed;
    bool had_company; // and so did not have the memory budget to itself
} worker;

struct queue {
    queue_options options;
    char host[256];
    pthread_mutex_t lock;
    pthread_cond_t work_for[2]; // by lane: untimed, timed
    pthread_cond_t job_ended;
    int64_t last_allowed; // later jobs wait, for a sweep's sake
    int free_cores;
    bool stopping;
    bool clearing; // the next timed job must run alone, so nothing new starts
    int worker_count;
    worker workers[];
};

static void announce(const queue *jobs, job_event event) {
    jobs->options.listener(jobs->options.user, &event);
}

static void wake_lanes(queue *jobs) {
    pthread_cond_signal(&jobs->work_for[true]);
    pthread_cond_signal(&jobs->work_for[false]);
}

static worker *worker_on(queue *jobs, int64_t id) {
    for (int i = 0; i < jobs->worker_count; i++)
        if (jobs->workers[i].id == id)
            return &jobs->workers[i];
    return NULL;
}

// ---- Starting a job; the lock is held

static bool may_start(queue *jobs, const worker *self, int cores, bool alone) {
    bool idle = true;
    for (int i = 0; i < jobs->worker_count; i++) {
        if (jobs->workers[i].id && jobs->workers[i].alone)
            return false;
        idle &= !jobs->workers[i].id;
    }
    if (!self->timed)
        return !jobs->clearing;
    jobs->clearing = alone && !idle;
    return alone ? idle : cores <= jobs->free_cores;
}

static void note_overlaps(queue *jobs, worker *self) {
    for (int i = 0; i < jobs->worker_count; i++) {
        worker *other = &jobs->workers[i];
        if (other == self || !other->id)
            continue;
        other->had_company = self->had_company = true;
        if (other->timed != self->timed)
            other->disturbed = self->disturbed = true;
    }
}

// Takes the oldest job of the worker's lane if it may start now.
static cJSON *claim(queue *jobs, worker *self) {
    store *db = jobs->options.data->db;
    cJSON *row = store_next_job(db, self->timed ? LANE_TIMED : LANE_UNTIMED);
    int64_t id = parse_id(json_text(row, "id"));
    // One that was queued for a worker has neither of these yet.
    const cJSON *threads = json_get(json_get(row, "params"), "threads");
    int wanted = threads ? threads->valueint : jobs->options.cores;
    if (id && !json_get(row, "machine"))
        json_set(row, "machine", cJSON_CreateString(jobs->options.machine));
    int cores = !self->timed ? 0 : wanted < jobs->options.cores ? wanted : jobs->options.cores;
    bool alone = json_flag(row, "alone");
    if (self->timed)
        jobs->clearing = false;
    if (!id || id > jobs->last_allowed || !may_start(jobs, self, cores, alone) ||
        !store_start_job(db, id, jobs->host)) {
        cJSON_Delete(row);
        return NULL;
    }
    self->id = id;
    self->cores = cores;
    self->alone = alone;
    self->phase = "load";
    self->progress = 0;
    self->cancelled = self->disturbed = self->had_company = false;
    jobs->free_cores -= cores;
    note_overlaps(jobs, self);
    if (jobs->free_cores > 0)
        pthread_cond_signal(&jobs->work_for[true]);
    return row;
}

// ---- Running it

static bool on_progress(void *user, const char *phase, double fraction) {
    worker *self = user;
    double now = mmk_seconds();
    if (now - self->last_event < seconds_between_events)
        return true;
    self->last_event = now;
    pthread_mutex_lock(&self->jobs->lock);
    self->phase = phase;
    self->progress = fraction;
    pthread_mutex_unlock(&self->jobs->lock);
    announce(self->jobs, (job_event){self->id, "running", phase, fraction});
    return true;
}

static void set_task(worker *self, mmk_task *task) {
    pthread_mutex_lock(&self->jobs->lock);
    self->task = task;
    if (task && (self->cancelled || self->jobs->stopping))
        mmk_task_cancel(task);
    pthread_mutex_unlock(&self->jobs->lock);
}

// Stores how the job ended, and returns its new state. The lock is held.
static const char *settle(worker *self, const cJSON *row, const cJSON *result, mmk_status status,
                          const char *error) {
    const data_folder *data = self->jobs->options.data;
    problem trouble;
    if (result && !self->cancelled) {
        if (record_result(data->db, row, result, self->disturbed))
            return "done";
        store_failed(&trouble);
        error = trouble.detail;
    }
    remove_tree(data_artifact_folder(data, self->id).text);
    bool was_crowded_out = status == MMK_NO_MEMORY && self->had_company;
    if (!self->cancelled && (status == MMK_CANCELLED || was_crowded_out) &&
        store_requeue_job(data->db, self->id, was_crowded_out))
        return "queued";
    const char *state = self->cancelled ? "cancelled" : "failed";
    // On a full disk, wait for room; otherwise the job would seem to run for ever.
    while (!store_end_job(data->db, self->id, state, self->cancelled ? NULL : error,
                          status == MMK_BAD_INPUT) &&
           !self->jobs->stopping) {
        pthread_mutex_unlock(&self->jobs->lock);
        sleep(1);
        pthread_mutex_lock(&self->jobs->lock);
    }
    return state;
}

// Called without the lock, and returns with it.
static void execute(worker *self, const cJSON *row) {
    queue *jobs = self->jobs;
    problem trouble = {PROBLEM_FAILED, "out of memory"};
    stored_order made;
    runner *run = NULL;
    announce(jobs, (job_event){self->id, "running", "load", 0});
    self->last_event = mmk_seconds();
    if (order_from_row(&jobs->options, row, data_artifact_folder(jobs->options.data, self->id).text,
                       &made, &trouble)) {
        made.order.progress = on_progress;
        made.order.user = self;
        run = runner_create(&made.order);
    }
    mmk_status status = MMK_FAILED;
    cJSON *result = NULL;
    if (run) {
        set_task(self, runner_task(run));
        result = runner_run(run);
        set_task(self, NULL);
        status = mmk_task_status(runner_task(run));
        set_problem(&trouble, PROBLEM_FAILED, "%s", mmk_task_error(runner_task(run)));
        runner_destroy(run);
    }
    pthread_mutex_lock(&jobs->lock);
    const char *state = settle(self, row, result, status, trouble.detail);
    announce(jobs, (job_event){self->id, state, NULL, same_text(state, "done")});
    cJSON_Delete(result);
    cJSON_Delete(made.params);
}

// Returns whether it found any. The lock is not held.
static bool expire_artifacts(const queue_options *options) {
    cJSON *rows = store_expire_jobs(options->data->db, options->artifact_days), *row;
    cJSON_ArrayForEach (row, rows)
        remove_tree(data_artifact_folder(options->data, parse_id(json_text(row, "id"))).text);
    bool found_any = json_last(rows);
    cJSON_Delete(rows);
    return found_any;
}

static void *serve_lane(void *argument) {
    worker *self = argument;
    queue *jobs = self->jobs;
    double next_expiry = 0;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->stopping) {
        if (!self->timed && jobs->options.artifact_days > 0 &&
            jobs->free_cores == jobs->options.cores && mmk_seconds() > next_expiry) {
            pthread_mutex_unlock(&jobs->lock);
            next_expiry = mmk_seconds() + (expire_artifacts(&jobs->options) ? 0 : 4);
            pthread_mutex_lock(&jobs->lock);
            continue;
        }
        cJSON *row = claim(jobs, self);
        if (!row) {
            // The store may have failed, on a full disk say: look again in a while.
            wait_until(&jobs->work_for[self->timed], &jobs->lock, mmk_seconds() + 5);
            continue;
        }
        pthread_mutex_unlock(&jobs->lock);
        execute(self, row);
        cJSON_Delete(row);
        jobs->free_cores += self->cores;
        self->id = 0;
        pthread_cond_signal(&jobs->job_ended);
        if (self->alone || jobs->clearing)
            wake_lanes(jobs);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

// ---- What other threads ask

queue *queue_start(const queue_options *options, problem *trouble) {
    if (!store_recover_jobs(options->data->db, options->has_workers)) {
        store_failed(trouble);
        return NULL;
    }
    queue *jobs = calloc(1, sizeof *jobs + (size_t)(options->cores + 1) * sizeof(worker));
    if (!jobs) {
        set_system_problem(trouble, "start", "the queue");
        return NULL;
    }
    *jobs = (queue){.options = *options,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .work_for = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER},
                    .job_ended = PTHREAD_COND_INITIALIZER,
                    .last_allowed = INT64_MAX,
                    .free_cores = options->cores};
    gethostname(jobs->host, sizeof jobs->host - 1);
    pthread_mutex_lock(&jobs->lock);
    for (; jobs->worker_count <= options->cores; jobs->worker_count++) {
        worker *next = &jobs->workers[jobs->worker_count];
        *next = (worker){.jobs = jobs, .timed = jobs->worker_count > 0};
        if (pthread_create(&next->thread, NULL, serve_lane, next) != 0)
            break;
    }
    pthread_mutex_unlock(&jobs->lock);
    if (jobs->worker_count > options->cores)
        return jobs;
    set_problem(trouble, PROBLEM_FAILED, "cannot start the queue's threads");
    queue_stop(jobs);
    return NULL;
}

void queue_stop(queue *jobs) {
    pthread_mutex_lock(&jobs->lock);
    jobs->stopping = true;
    for (int i = 0; i < jobs->worker_count; i++)
        if (jobs->workers[i].task)
            mmk_task_cancel(jobs->workers[i].task);
    pthread_cond_broadcast(&jobs->work_for[true]);
    pthread_cond_broadcast(&jobs->work_for[false]);
    pthread_mutex_unlock(&jobs->lock);
    for (int i = 0; i < jobs->worker_count; i++)
        pthread_join(jobs->workers[i].thread, NULL);
    free(jobs);
}

cJSON *queue_submit(queue *jobs, const cJSON *request, bool is_sample, problem *trouble) {
    // Under the lock, so that no worker tells of the job before we have.
    pthread_mutex_lock(&jobs->lock);
    cJSON *row = request_enqueue(&jobs->options, request, is_sample, trouble);
    if (row) {
        announce(jobs, (job_event){parse_id(json_text(row, "id")), "queued"});
        pthread_cond_signal(&jobs->work_for[!kind_named(json_text(request, "kind"))->untimed_lane]);
    }
    pthread_mutex_unlock(&jobs->lock);
    return row;
}

// A queued job is gone, and those behind it may be able to start. The lock is held.
static void withdrawn(queue *jobs, int64_t id) {
    announce(jobs, (job_event){id, "cancelled"});
    jobs->clearing = false;
    wake_lanes(jobs);
}

bool queue_cancel(queue *jobs, int64_t id, problem *trouble) {
    store *db = jobs->options.data->db;
    pthread_mutex_lock(&jobs->lock);
    worker *busy = worker_on(jobs, id);
    cJSON *row = store_job(db, id);
    bool done = row;
    if (busy) {
        busy->cancelled = true;
        if (busy->task)
            mmk_task_cancel(busy->task);
    } else if (cJSON_IsObject(row) && !json_get(row, "finished_at") && // queued, or on a worker
               (done = store_end_job(db, id, "cancelled", NULL, false))) {
        remove_tree(data_artifact_folder(jobs->options.data, id).text);
        withdrawn(jobs, id);
    }
    pthread_mutex_unlock(&jobs->lock);
    cJSON_Delete(row);
    return done || store_failed(trouble);
}

bool queue_delete(queue *jobs, int64_t id, problem *trouble) {
    pthread_mutex_lock(&jobs->lock);
    cJSON *row = stored(store_delete_job(jobs->options.data->db, id), trouble);
    if (same_text(json_text(row, "state"), "queued"))
        withdrawn(jobs, id);
    pthread_mutex_unlock(&jobs->lock);
    bool deleted = cJSON_IsObject(row);
    if (deleted)
        remove_tree(data_artifact_folder(jobs->options.data, id).text);
    else if (row)
        set_problem(trouble, PROBLEM_CONFLICT, "the job is running: cancel it first");
    cJSON_Delete(row);
    return deleted;
}

void queue_add_progress(queue *jobs, cJSON *row) {
    const char *state = json_text(row, "state");
    double progress = same_text(state, "done");
    if (same_text(state, "running")) {
        pthread_mutex_lock(&jobs->lock);
        const worker *busy = worker_on(jobs, parse_id(json_text(row, "id")));
        progress = busy ? busy->progress : 0;
        cJSON_AddStringToObject(row, "phase", busy ? busy->phase : "load");
        pthread_mutex_unlock(&jobs->lock);
    }
    cJSON_AddNumberToObject(row, "progress", progress);
}

void queue_disturb(queue *jobs) {
    pthread_mutex_lock(&jobs->lock);
    for (int i = 0; i < jobs->worker_count; i++)
        jobs->workers[i].disturbed = true;
    pthread_mutex_unlock(&jobs->lock);
}

static bool has_earlier_work(queue *jobs) {
    bool has_work = false;
    for (int i = 0; i < jobs->worker_count; i++)
        has_work |= jobs->workers[i].id != 0;
    for (store_lane lane = LANE_UNTIMED; lane <= LANE_TIMED && !has_work; lane++) {
        cJSON *row = store_next_job(jobs->options.data->db, lane);
        has_work = cJSON_IsObject(row) && parse_id(json_text(row, "id")) <= jobs->last_allowed;
        cJSON_Delete(row);
    }
    return has_work;
}

bool queue_take_machine(queue *jobs, const atomic_bool *cancelled) {
    pthread_mutex_lock(&jobs->lock);
    cJSON *newest = store_jobs(jobs->options.data->db, (store_page){INT64_MAX, 1});
    jobs->last_allowed = parse_id(json_text(json_last(newest), "id"));
    cJSON_Delete(newest);
    while (!*cancelled && has_earlier_work(jobs))
        wait_until(&jobs->job_ended, &jobs->lock, mmk_seconds() + 0.1);
    pthread_mutex_unlock(&jobs->lock);
    if (!*cancelled)
        return true;
    queue_release_machine(jobs);
    return false;
}

void queue_release_machine(queue *jobs) {
    pthread_mutex_lock(&jobs->lock);
    jobs->last_allowed = INT64_MAX;
    wake_lanes(jobs);
    pthread_mutex_unlock(&jobs->lock);
}
