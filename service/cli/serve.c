// `meshmark serve`: puts the service together, and takes it apart on a signal.
#include "cli/cli.h"
#include "history/series.h"
#include "http/server.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const param_spec serve_params[] = {
    {"host", PARAM_TEXT, "The address to listen on; any but loopback needs a token", "127.0.0.1"},
    {"port", PARAM_INTEGER, "The port to listen on; 0 picks a free one", "8080", .max = 65535},
    {"data", PARAM_TEXT, "The folder for files and timings; $XDG_DATA_HOME/meshmark unless given"},
    {"token", PARAM_TEXT, "A secret that every API request must carry"},
    {"public_history", PARAM_BOOLEAN,
     "Let anybody read timings, sweeps and their charts without the token"},
    {"machine", PARAM_TEXT, "The name that timings are filed under; the processor's unless given"},
    {"max_upload", PARAM_INTEGER, "The size of an upload", "1024", .min = 1, .max = 1e9,
     .unit = "MiB"},
    {"max_queue", PARAM_INTEGER, "How many jobs may wait", "10000", .min = 1, .max = 1e9},
    {0},
};

static const param_spec *const tables[] = {serve_params, limit_params, NULL};

static bool listen_until_stopped(const service *shared, const cJSON *options, const sigset_t *stops,
                                 problem *trouble) {
    const char *host = json_text(options, "host");
    int port = (int)json_number(options, "port"), received;
    struct MHD_Daemon *daemon = server_start(shared, host, &port, trouble);
    if (!daemon)
        return false;
    printf(strchr(host, ':') ? "meshmark is at http://[%s]:%d/" : "meshmark is at http://%s:%d/",
           host, port);
    printf(" with its data in %s\n", shared->data->root.text);
    fflush(stdout);
    sigwait(stops, &received);
    hub_close(shared->hub);
    MHD_stop_daemon(daemon);
    return true;
}

static bool serve_from(data_folder *data, const cJSON *options, problem *trouble) {
    // Blocked before any thread starts, so that only sigwait() sees them.
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);

    phrase machine = default_machine_name();
    service shared = {.data = data,
                      .hub = hub_create(),
                      .token = json_text(options, "token"),
                      .has_readers = json_flag(options, "public_history"),
                      .machine = json_text(options, "machine") ? json_text(options, "machine")
                                                               : machine.text,
                      .cores = mmk_usable_cores(),
                      .max_upload_bytes = (int64_t)json_number(options, "max_upload") << 20};
    queue_options queueing = {.data = data,
                              .cores = shared.cores,
                              .max_queued = (int)json_number(options, "max_queue"),
                              .budget = budget_from_limits(options),
                              .max_output_bytes = output_bytes_from_limits(options),
                              .machine = shared.machine,
                              .listener = hub_publish,
                              .user = shared.hub};
    bool done = (shared.hub || refuse_errno(trouble, "start", "the service")) &&
                (shared.jobs = queue_start(&queueing, trouble)) &&
                (shared.sweeps = sweeper_start(shared.jobs, &queueing, trouble)) &&
                listen_until_stopped(&shared, options, &stops, trouble);
    if (shared.sweeps)
        sweeper_stop(shared.sweeps);
    if (shared.jobs)
        queue_stop(shared.jobs);
    hub_destroy(shared.hub);
    mmk_budget_destroy(queueing.budget);
    return done;
}

static bool serve(const cJSON *options, problem *trouble) {
    const char *host = json_text(options, "host"), *token = json_text(options, "token");
    if (token && !*token)
        return refuse(trouble, PROBLEM_BAD_INPUT, "--token is empty");
    if (!token && !is_loopback_name(host))
        return refuse(trouble, PROBLEM_BAD_INPUT,
                      "others could reach the service on %s, so it needs a --token", host);
    data_folder data;
    bool done = data_open(&data, data_root(json_text(options, "data")).text, trouble) &&
                serve_from(&data, options, trouble);
    data_close(&data);
    return done;
}

static int run(const cJSON *positionals, const cJSON *options) {
    (void)positionals;
    problem trouble;
    return serve(options, &trouble) ? EXIT_DONE : complain(&trouble);
}

int serve_command(char **words) {
    return run_command(
        &(plain_command){"Start the service and its web page", "serve [OPTIONS]", 0, tables, run},
        words);
}
