// `--output-dir`: a job on every mesh of a folder.
#include "batch/batch.h"
#include "cli/cli.h"

#include <string.h>

const param_spec folder_params[] = {
    {"output_dir", PARAM_TEXT,
     "Do every mesh under a folder, and write the outputs and a manifest here"},
    {"format", PARAM_TEXT,
     "With --output-dir: the outputs' extensions, with commas between them; the first above unless "
     "given"},
    {0},
};

static bool choose_formats(batch *work, const char *list, problem *trouble) {
    if (!list)
        list = work->order.kind->outputs[0].extension;
    for (;; list++) {
        list += *list == '.';
        int length = (int)strcspn(list, ",");
        const output_spec *format =
            kind_output(work->order.kind, phrase_of(".%.*s", length, list).text, trouble);
        if (!format)
            return false;
        if (work->format_count == MAX_OUTPUTS)
            return refuse(trouble, PROBLEM_BAD_INPUT, "at most %d formats", MAX_OUTPUTS);
        work->formats[work->format_count++] = format;
        if (!*(list += length))
            return true;
    }
}

static int report(const batch *work, const cJSON *manifest, bool as_json) {
    size_t done = 0, skipped = 0, failed = 0;
    const cJSON *entry;
    hide_progress();
    cJSON_ArrayForEach (entry, json_get(manifest, "files")) {
        const char *status = json_text(entry, "status"), *error = json_text(entry, "error");
        done += same_text(status, "done");
        skipped += same_text(status, "skipped");
        failed += error != NULL;
        if (error && strstr(error, json_text(entry, "input")))
            fprintf(stderr, "failed: %s\n", error);
        else if (error)
            fprintf(stderr, "failed: %s: %s\n", json_text(entry, "input"), error);
    }
    if (as_json)
        print_json(manifest);
    else
        printf("%zu done, %zu skipped as up to date, %zu failed, %zu ignored as not meshes\n"
               "wrote %s/" MANIFEST_NAME "\n",
               done, skipped, failed, work->ignored_count, work->target);
    return failed ? EXIT_FAILED : EXIT_DONE;
}

int run_on_folder(const job_order *order, const cJSON *options) {
    batch work = {.order = *order,
                  .source = order->inputs[0].name,
                  .target = json_text(options, "output_dir")};
    problem trouble;
    if (!work.source || order->output_count > 0)
        return complain(
            &(problem){PROBLEM_BAD_INPUT,
                       "--output-dir takes a folder as the input, and --format in place of -o"});
    cJSON *manifest = choose_formats(&work, json_text(options, "format"), &trouble)
                          ? batch_run(&work, &trouble)
                          : NULL;
    int status =
        manifest ? report(&work, manifest, json_flag(options, "json")) : complain(&trouble);
    cJSON_Delete(manifest);
    return status;
}
