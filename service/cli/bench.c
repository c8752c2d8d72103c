// From arguments to a plan: a list of sweeps, each a `request` and the `metrics` to chart.
#include "cli/bench.h"

#include "base/files.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const param_spec bench_params[] = {
    {"vary", PARAM_TEXT,
     "NAME=A,B,...: the values of a parameter or an input; may be repeated. Vectors are separated "
     "by semicolons",
     .repeats = true},
    {"charts", PARAM_TEXT, "A folder to write the SVG charts to"},
    {"markdown", PARAM_BOOLEAN, "Print the tables as Markdown"},
    {0},
};

static const param_spec *const own_tables[] = {bench_params, output_params, NULL};
static const param_spec *const setting_tables[] = {store_params, filing_params, limit_params, NULL};

static void print_help(const cJSON *suites) {
    puts("Time jobs side by side, check their answers, and keep the timings\n\n"
         "Usage: meshmark bench MESH                 which method is fastest on this mesh?\n"
         "       meshmark bench KIND INPUTS [--vary NAME=A,B]... [THE KIND'S OPTIONS]\n"
         "       meshmark bench SUITE\n\nSuites:");
    for (const cJSON *suite = suites->child; suite; suite = suite->next)
        print_entry(json_text(suite, "name"), json_text(suite, "description"));
    print_options("Options",
                  (const param_spec *const[]){bench_params, sweep_params, output_params, NULL});
    print_options("Settings, also read from MESHMARK_NAME", setting_tables);
}

static bool add_variation(const job_kind *kind, const char *text, cJSON *vary, problem *trouble) {
    phrase name = phrase_of("%.*s", (int)strcspn(text, "="), text);
    for (char *c = name.text; (c = strchr(c, '-'));)
        *c = '_';
    const param_spec *spec = param_find(KIND_PARAMS(kind), name.text);
    if (!strchr(text, '=') ||
        (!spec && !kind_input(kind, name.text) && !same_text(name.text, "on")))
        return refuse(trouble, PROBLEM_BAD_INPUT,
                      "--vary takes NAME=A,B with a parameter or input of %s, not \"%s\"",
                      kind->name, text);
    cJSON *values = cJSON_CreateArray();
    for (text = strchr(text, '='); *text++;
         text += strcspn(text, spec && spec->type == PARAM_VECTOR ? ";" : ",")) {
        path value = path_of(
            "%.*s", (int)strcspn(text, spec && spec->type == PARAM_VECTOR ? ";" : ","), text);
        cJSON_AddItemToArray(values, spec ? param_from_text(spec, value.text)
                                          : cJSON_CreateString(value.text));
    }
    json_set(vary, name.text, values);
    return true;
}

// The kind's parameters and its inputs' options are all that is left of what was given.
static cJSON *plan_sweep(const job_kind *kind, arguments *parsed, const cJSON *options,
                         problem *trouble) {
    cJSON *plan = cJSON_CreateArray(), *entry = cJSON_CreateObject(),
          *request = cJSON_AddObjectToObject(entry, "request");
    cJSON_AddItemToArray(plan, entry);
    cJSON_AddStringToObject(request, "kind", kind->name);
    cJSON *vary = cJSON_AddObjectToObject(request, "vary"),
          *inputs = cJSON_AddObjectToObject(request, "inputs");
    const cJSON *item, *positional = parsed->positionals->child->next;
    bool is_valid = true;
    cJSON_ArrayForEach (item, json_get(options, "vary"))
        is_valid = is_valid && add_variation(kind, item->valuestring, vary, trouble);
    for (const input_spec *input = kind->inputs; input->name; input++) {
        if (input->as_option) {
            cJSON_AddItemToObject(
                inputs, input->name,
                cJSON_DetachItemFromObjectCaseSensitive(parsed->given, input->name));
        } else if (positional && !json_get(vary, input->name)) {
            json_add_copy(inputs, input->name, positional);
            positional = positional->next;
        }
    }
    json_add_copy(request, "params", parsed->given);
    if (is_valid && (!positional || refuse(trouble, PROBLEM_BAD_INPUT, "unexpected argument \"%s\"",
                                           positional->valuestring)))
        return plan;
    cJSON_Delete(plan);
    return NULL;
}

static const cJSON *suite_named(const cJSON *suites, const char *name) {
    const cJSON *suite = suites->child;
    while (suite && !same_text(json_text(suite, "name"), name))
        suite = suite->next;
    return suite;
}

// A word that names no suite is a mesh, for the suite that compares the methods.
static cJSON *plan_suite(const cJSON *suites, const arguments *parsed, const cJSON *options,
                         problem *trouble) {
    const cJSON *word = parsed->positionals->child,
                *suite = word ? suite_named(suites, word->valuestring) : NULL;
    const cJSON *mesh = suite ? word->next : word;
    if (!suite)
        suite = suite_named(suites, "methods");
    if (!word || json_get(options, "vary") ||
        (mesh && (mesh->next || !json_flag(suite, "takes_mesh"))))
        set_problem(trouble, PROBLEM_BAD_INPUT,
                    "bench takes a mesh, a suite, or a kind of job with its inputs; see --help");
    else if (mesh == word && !is_sample(mesh->valuestring) && access(mesh->valuestring, F_OK) != 0)
        set_problem(trouble, PROBLEM_BAD_INPUT,
                    "\"%s\" is not a file, a suite or a kind of job; see --help",
                    mesh->valuestring);
    else {
        cJSON *plan = cJSON_Duplicate(json_get(suite, "sweeps"), true);
        for (cJSON *entry = plan->child; mesh && entry; entry = entry->next) {
            cJSON *inputs = json_get(json_get(entry, "request"), "inputs");
            json_set(inputs, inputs->child->string, cJSON_Duplicate(mesh, true));
        }
        return plan;
    }
    return NULL;
}

static bool write_chart(const cJSON *report, const char *metric, const char *file,
                        problem *trouble) {
    draft chart;
    if (!make_folders(folder_of(file).text, trouble) ||
        !draft_open(&chart, folder_of(file).text, file, trouble))
        return false;
    bool done = write_sweep_chart(chart.file, report, metric, NULL, trouble) &&
                draft_commit(&chart, file, false, trouble);
    draft_discard(&chart);
    return done;
}

static bool write_charts(const cJSON *report, const cJSON *metrics, const char *folder,
                         const char *name, int *number, problem *trouble) {
    const cJSON *metric = metrics ? metrics->child : NULL;
    do {
        if (!write_chart(report, cJSON_GetStringValue(metric),
                         path_of("%s/%s-%d.svg", folder, name, ++*number).text, trouble))
            return false;
    } while (metric && (metric = metric->next));
    return true;
}

static bool has_timings(const cJSON *report, problem *trouble) {
    const cJSON *cases = json_get(report, "cases"), *one;
    cJSON_ArrayForEach (one, cases)
        if (!same_text(json_text(one, "status"), "failed"))
            return true;
    return refuse(trouble, PROBLEM_BAD_INPUT, "%s", json_text(cases->child, "error"));
}

// `overrides` go into every request. One sweep that was spelt out prints as its report alone.
static int run_plan(cJSON *plan, const char *name, const cJSON *overrides, const cJSON *options,
                    const cJSON *settings) {
    problem trouble;
    cJSON *reports = cJSON_CreateArray();
    int charts = 0;
    bool done = true;
    catch_interrupts();
    for (cJSON *entry = plan->child; done && entry; entry = entry->next) {
        cJSON *request = json_get(entry, "request");
        for (const cJSON *field = overrides->child; field; field = field->next)
            if (!cJSON_IsNull(field))
                json_set(request, field->string, cJSON_Duplicate(field, true));
        cJSON *report = (json_get(settings, "server") ? sweep_on_server
                                                      : sweep_here)(request, settings, &trouble);
        cJSON_AddItemToArray(reports, report);
        hide_progress();
        done = report && has_timings(report, &trouble);
        if (done && !json_flag(options, "json"))
            print_report(report, json_flag(options, "markdown"));
        if (done && json_get(options, "charts"))
            done = write_charts(report, json_get(entry, "metrics"), json_text(options, "charts"),
                                name, &charts, &trouble);
    }
    if (done && json_flag(options, "json"))
        print_json(kind_named(name) ? reports->child : reports);
    cJSON_Delete(reports);
    return done ? EXIT_DONE : complain(&trouble);
}

static int run_parsed(const job_kind *kind, arguments *parsed, const cJSON *suites) {
    problem trouble;
    cJSON *overrides = cJSON_CreateObject(), *settings = NULL, *plan = NULL;
    for (const param_spec *spec = sweep_params; spec->name; spec++)
        cJSON_AddItemToObject(overrides, spec->name,
                              cJSON_DetachItemFromObjectCaseSensitive(parsed->given, spec->name));
    cJSON *options = take_options(parsed, own_tables, false, &trouble);
    if (options && (settings = take_options(parsed, setting_tables, true, &trouble)) &&
        (!parsed->outputs->child || refuse(&trouble, PROBLEM_BAD_INPUT,
                                           "bench writes no outputs; --charts writes its charts")))
        plan = kind ? plan_sweep(kind, parsed, options, &trouble)
                    : plan_suite(suites, parsed, options, &trouble);
    for (const param_spec *spec = filing_params; spec->name; spec++)
        json_add_copy(overrides, spec->name, json_get(settings, spec->name));
    const char *first = cJSON_GetStringValue(parsed->positionals->child);
    int status = plan ? run_plan(plan, kind || suite_named(suites, first) ? first : "methods",
                                 overrides, options, settings)
                      : complain(&trouble);
    cJSON_Delete(plan);
    cJSON_Delete(settings);
    cJSON_Delete(options);
    cJSON_Delete(overrides);
    if (status != EXIT_DONE && was_interrupted())
        raise(SIGINT);
    return status;
}

int bench_command(char **words) {
    const job_kind *kind = kind_named(*words);
    input_options inputs = kind ? input_options_of(kind) : (input_options){0};
    const param_spec *const tables[] = {bench_params,
                                        sweep_params,
                                        output_params,
                                        store_params,
                                        filing_params,
                                        limit_params,
                                        kind ? kind->params : NULL,
                                        common_params,
                                        inputs.specs,
                                        NULL};
    cJSON *suites = sweep_suites();
    arguments parsed;
    problem trouble;
    int status = EXIT_DONE;
    if (!parse_arguments(words, tables, &parsed, &trouble))
        status = complain(&trouble);
    else if (parsed.wants_help)
        print_help(suites);
    else
        status = run_parsed(kind, &parsed, suites);
    free_arguments(&parsed);
    cJSON_Delete(suites);
    return status;
}
