// Files are shared among the cores, the largest first, each as a job of its own.
#include "batch/batch.h"

#include "jobs/result.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static const double seconds_between_manifests = 5;

typedef struct crew {
    batch *work;
    batch_item **queue;
    size_t count;
    int cores, size;
    atomic_size_t next;
    atomic_bool stopping;

    pthread_mutex_t lock; // guards the items' entries, and all below
    size_t finished;
    double next_manifest;
} crew;

// Any thread may report, one at a time; the fraction is of the whole batch.
static bool keep_going(void *user, const char *phase, double fraction) {
    (void)phase, (void)fraction;
    crew *team = user;
    const job_order *order = &team->work->order;
    if (order->progress && pthread_mutex_trylock(&team->lock) == 0) {
        if (!order->progress(order->user, "files", (double)team->finished / (double)team->count))
            team->stopping = true;
        pthread_mutex_unlock(&team->lock);
    }
    return !team->stopping;
}

// NULL if it was stopped, or should be tried again alone.
static cJSON *run_job(crew *team, batch_item *item, job_order *order, const char *recipe) {
    runner *run = runner_create(order);
    if (!run)
        return entry_of(item, "failed", "out of memory");
    cJSON *result = runner_run(run), *entry = NULL;
    mmk_status status = mmk_task_status(runner_task(run));
    bool needs_retry = status == MMK_NO_MEMORY && team->size > 1;
    if (result && !result_is_wrong(result))
        entry = entry_of_result(team->work, item, result, recipe);
    else if (status != MMK_CANCELLED && !needs_retry)
        entry = entry_of(item, "failed", result ? WRONG_RESULT : mmk_task_error(runner_task(run)));
    cJSON_Delete(result);
    runner_destroy(run);
    return entry;
}

static cJSON *process(crew *team, batch_item *item) {
    const batch *work = team->work;
    path input = path_of("%s/%s", work->source, item->input), outputs[MAX_OUTPUTS] = {0};
    phrase recipe = item->bytes > 0 ? recipe_hash(work, input.text) : (phrase){""};
    bool has_outputs = outputs_are_ours(work, item);
    if (has_outputs && *recipe.text && same_text(json_text(item->earlier, "recipe"), recipe.text)) {
        cJSON *entry = cJSON_Duplicate(item->earlier, true);
        json_set(entry, "status", cJSON_CreateString("skipped"));
        return entry;
    }

    job_order order = work->order;
    order.inputs[0] = (job_input){input.text, input.text};
    order.progress = keep_going;
    order.user = team;
    for (size_t i = 0; i < work->format_count; i++) {
        outputs[i] = path_of("%s/%s", work->target, batch_output(work, item, i).text);
        order.outputs[order.output_count++] =
            (job_output){outputs[i].text, outputs[i].text, work->formats[i]};
    }
    problem trouble;
    if (!make_folders(folder_of(outputs[0].text).text, &trouble))
        return entry_of(item, "failed", trouble.detail);
    cJSON *params = cJSON_Duplicate(order.params, true);
    int threads = team->cores / team->size;
    json_set(params, "threads", cJSON_CreateNumber(threads));
    order.params = params;
    cJSON *entry = run_job(team, item, &order, recipe.text);
    cJSON_Delete(params);

    // What we made of an older input must not pass for this one's.
    for (size_t i = 0; has_outputs && json_get(entry, "error") && i < work->format_count; i++)
        unlink(outputs[i].text);
    return entry;
}

// The manifest is saved now and then, so that a run that is killed can be resumed.
static void record(crew *team, batch_item *item, cJSON *entry) {
    pthread_mutex_lock(&team->lock);
    item->entry = entry;
    team->finished++;
    double now = mmk_seconds();
    if (now >= team->next_manifest) {
        cJSON *manifest = manifest_make(team->work);
        manifest_write(team->work, manifest, &(problem){0}); // the last one reports any failure
        cJSON_Delete(manifest);
        team->next_manifest = now + fmax(seconds_between_manifests, 50 * (mmk_seconds() - now));
    }
    pthread_mutex_unlock(&team->lock);
}

static void *take_files(void *argument) {
    crew *team = argument;
    for (size_t i; keep_going(team, NULL, 0) && (i = team->next++) < team->count;)
        record(team, team->queue[i], process(team, team->queue[i]));
    return NULL;
}

static int largest_first(const void *a, const void *b) {
    int64_t first = (*(batch_item *const *)a)->bytes, second = (*(batch_item *const *)b)->bytes;
    return (first < second) - (first > second);
}

// Works through the items that have no entry yet, at most `at_once` at a time.
static bool run_round(batch *work, int at_once, problem *trouble) {
    crew team = {.work = work,
                 .queue = calloc(work->item_count, sizeof *team.queue),
                 .cores = (int)json_number(work->order.params, "threads"),
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .next_manifest = mmk_seconds() + seconds_between_manifests};
    if (!team.queue)
        return refuse_errno(trouble, "list", work->source);
    for (size_t i = 0; i < work->item_count; i++)
        if (!work->items[i].entry)
            team.queue[team.count++] = &work->items[i];
    qsort(team.queue, team.count, sizeof *team.queue, largest_first);
    team.size = (int)mmk_min(mmk_min(at_once, team.cores), (double)team.count);

    pthread_t helpers[MMK_MAX_THREADS];
    int started = 0;
    while (started + 1 < team.size &&
           pthread_create(&helpers[started], NULL, take_files, &team) == 0)
        started++;
    if (team.count > 0)
        take_files(&team);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(team.queue);
    return !team.stopping || refuse(trouble, PROBLEM_FAILED, "interrupted; run it again to go on");
}

cJSON *batch_run(batch *work, problem *trouble) {
    cJSON *manifest = NULL;
    if (batch_list(work, trouble) && make_folders(work->target, trouble)) {
        manifest_read(work);
        bool done = run_round(work, MMK_MAX_THREADS, trouble) && run_round(work, 1, trouble);
        manifest = manifest_make(work);
        if (!manifest_write(work, manifest, trouble) || !done) {
            cJSON_Delete(manifest);
            manifest = NULL;
        }
    }
    for (size_t i = 0; i < work->item_count; i++) {
        free(work->items[i].input);
        cJSON_Delete(work->items[i].entry);
    }
    free(work->items);
    cJSON_Delete(work->earlier_manifest);
    return manifest;
}
