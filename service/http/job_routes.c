#include "http/request.h"

#include <meshmark/mesh.h>

static void add_progress(const service *shared, cJSON *row) {
    queue_add_progress(shared->jobs, row);
    if (shared->workers && json_get(row, "phase"))
        fleet_add_progress(shared->workers, row);
}

static cJSON *find_job(request *call) {
    cJSON *row = found(store_job(call->service->data->db, parse_id(call->id.text)), "job",
                       call->id.text, &call->trouble);
    if (row)
        add_progress(call->service, row);
    return row;
}

static bool submit_job(request *call) {
    cJSON *body = request_json(call);
    cJSON *row = body ? queue_submit(call->service->jobs, body, false, &call->trouble) : NULL;
    if (row && call->service->workers)
        fleet_wake(call->service->workers);
    cJSON_Delete(body);
    return reply_json(call, row);
}

static bool list_jobs(request *call) {
    return reply_list(call, store_jobs, add_progress);
}

static bool get_job(request *call) {
    return reply_when_ended(call, find_job, parse_id(call->id.text), 0);
}

static bool cancel_job(request *call) {
    return exists(find_job(call)) &&
           queue_cancel(call->service->jobs, parse_id(call->id.text), &call->trouble) &&
           reply_when_ended(call, find_job, parse_id(call->id.text), 1);
}

static bool delete_job(request *call) {
    return exists(find_job(call)) &&
           queue_delete(call->service->jobs, parse_id(call->id.text), &call->trouble) &&
           reply_nothing(call);
}

// Only a name that the job lists is ever joined to a path.
static bool get_artifact(request *call) {
    cJSON *row = find_job(call), *artifact;
    if (!row)
        return false;
    const char *name = call->name.text;
    bool listed = false;
    cJSON_ArrayForEach (artifact, json_get(row, "artifacts"))
        listed |= same_text(artifact->valuestring, name);
    cJSON_Delete(row);
    if (!listed)
        return refuse(&call->trouble, PROBLEM_NOT_FOUND, "job %s has no artifact \"%s\"",
                      call->id.text, name);
    path folder = data_artifact_folder(call->service->data, parse_id(call->id.text));
    return reply_file(call, path_of("%s/%s", folder.text, name).text, name,
                      mmk_has_extension(name, ".png"));
}

static bool stream_events(request *call) {
    return reply_with(call, hub_stream(call->service->hub, call->connection), "text/event-stream");
}

const route job_routes[] = {
    {"POST", "/jobs", submit_job, "Queue a job", 202, "JobState", BODY_JSON, "JobRequest"},
    {"GET", "/jobs", list_jobs, "List the jobs, newest first", 200, "JobList",
     QUERIES("cursor", "limit", "state")},
    {"GET", "/jobs/{id}", get_job, "Get a job, or wait for its end", 200, "Job", QUERIES("wait")},
    {"DELETE", "/jobs/{id}", delete_job, "Delete a job and its artifacts; its timing stays", 204},
    {"POST", "/jobs/{id}/cancel", cancel_job, "Cancel a queued or running job", 200, "Job"},
    {"GET", "/jobs/{id}/artifacts/{name}", get_artifact, "Download an output", 200,
     "application/octet-stream"},
    {"GET", "/events", stream_events, "Follow the state and progress of every job", 200,
     "text/event-stream"},
    {0},
};
