// `meshmark KIND ...`: from arguments to an order, run here or on a service.
#include "cli/cli.h"
#include "jobs/result.h"

#include <signal.h>
#include <sys/stat.h>

const param_spec output_params[] = {
    {"json", PARAM_BOOLEAN, "Print the result as JSON, and nothing else"},
    {0},
};

static const param_spec server_params[] = {
    {"server", PARAM_TEXT, "Run the job on the service at this URL, which keeps its timing"},
    {"token", PARAM_TEXT, "That service's token"},
    {"on", PARAM_TEXT, "The worker of that service to run it on"},
    {0},
};

const param_spec filing_params[] = {
    {"label", PARAM_TEXT, "What stored timings are called, such as a commit"},
    {"machine", PARAM_TEXT, "The machine that stored timings are filed under"},
    {0},
};

static const param_spec *const setting_tables[] = {server_params, filing_params, limit_params,
                                                   NULL};

input_options input_options_of(const job_kind *kind) {
    input_options options = {0};
    param_spec *next = options.specs;
    for (const input_spec *input = kind->inputs; input->name; input++)
        if (input->as_option)
            *next++ = (param_spec){input->name, PARAM_TEXT, input->help};
    return options;
}

static void print_help(const job_kind *kind) {
    printf("%s\n\nUsage: meshmark %s", kind->help, kind->name);
    for (const input_spec *input = kind->inputs; input->name; input++)
        printf(input->optional ? " [%s<%s>]" : " %s<%s>",
               input->as_option ? phrase_of("%s ", param_name(input->name, SPELL_FLAG).text).text
                                : "",
               input->name);
    puts(" [-o FILE]... [OPTIONS]\n\nInputs:");
    for (const input_spec *input = kind->inputs; input->name; input++)
        print_entry(input->name,
                    phrase_of("%s: a file%s%s", input->help, input->samples ? ", or " : "",
                              input->samples ? join_names(input->samples, SAMPLE_PREFIX).text : "")
                        .text);
    puts("\nOutputs, by the extension of each -o FILE:");
    for (const output_spec *output = kind->outputs; output->extension; output++)
        print_entry(output->extension, output->help);
    print_options("Options", (const param_spec *const[]){kind->params, common_params, output_params,
                                                         folder_params, NULL});
    print_options("Settings, also read from MESHMARK_NAME", setting_tables);
}

static bool set_inputs(job_order *order, const arguments *parsed, const cJSON *options,
                       problem *trouble) {
    const job_kind *kind = order->kind;
    const cJSON *positional = parsed->positionals->child;
    for (int i = 0; kind->inputs[i].name; i++) {
        const input_spec *input = &kind->inputs[i];
        const char *text =
            input->as_option ? json_text(options, input->name) : cJSON_GetStringValue(positional);
        if (!input->as_option && positional)
            positional = positional->next;
        if (!text && !input->optional)
            return refuse(
                trouble, PROBLEM_BAD_INPUT, "%s needs %s<%s>; see meshmark %s --help", kind->name,
                input->as_option ? phrase_of("%s ", param_name(input->name, SPELL_FLAG).text).text
                                 : "",
                input->name, kind->name);
        if (text && is_sample(text) && !check_sample(input, text, trouble))
            return false;
        order->inputs[i] = (job_input){text && !is_sample(text) ? text : NULL, text};
    }
    return !positional ||
           refuse(trouble, PROBLEM_BAD_INPUT, "unexpected argument \"%s\"; outputs follow -o",
                  positional->valuestring);
}

static bool set_outputs(job_order *order, const arguments *parsed, problem *trouble) {
    for (const cJSON *file = parsed->outputs->child; file; file = file->next) {
        if (order->output_count == MAX_OUTPUTS)
            return refuse(trouble, PROBLEM_BAD_INPUT, "at most %d outputs", MAX_OUTPUTS);
        const output_spec *format = kind_output(order->kind, file->valuestring, trouble);
        if (!format)
            return false;
        order->outputs[order->output_count++] =
            (job_output){file->valuestring, file->valuestring, format};
    }
    return true;
}

static int finish(const cJSON *result, const job_order *order, bool as_json) {
    hide_progress();
    if (as_json)
        print_json(result);
    else
        print_result(result, order);
    if (result_is_wrong(result))
        return complain(&(problem){PROBLEM_FAILED, WRONG_RESULT});
    return json_flag(result, "gate_tripped") ? EXIT_GATE : EXIT_DONE;
}

static int carry_out(const job_order *order, const cJSON *given, const cJSON *options,
                     const cJSON *settings) {
    struct stat input;
    bool is_remote = json_get(settings, "server");
    if (json_get(options, "output_dir"))
        return is_remote
                   ? complain(&(problem){PROBLEM_BAD_INPUT,
                                         "--output-dir runs here, and cannot go with --server"})
                   : run_on_folder(order, options);
    if (json_get(options, "format") ||
        (order->inputs[0].path && stat(order->inputs[0].path, &input) == 0 &&
         S_ISDIR(input.st_mode)))
        return complain(&(problem){PROBLEM_BAD_INPUT, "a folder, or --format, needs --output-dir"});
    problem trouble;
    cJSON *result =
        is_remote ? run_on_server(order, given, settings, &trouble) : run_order(order, &trouble);
    int status = result ? finish(result, order, json_flag(options, "json")) : complain(&trouble);
    cJSON_Delete(result);
    return status;
}

static int run_parsed(const job_kind *kind, arguments *parsed, const param_spec *inputs) {
    problem trouble;
    cJSON *settings = NULL, *params = NULL;
    cJSON *options = take_options(
        parsed, (const param_spec *const[]){output_params, folder_params, inputs, NULL}, false,
        &trouble);
    job_order order = {.kind = kind, .progress = show_progress};
    bool is_valid =
        options && (settings = take_options(parsed, setting_tables, true, &trouble)) &&
        (order.params = params =
             kind_resolve_params(kind, parsed->given, mmk_usable_cores(), SPELL_FLAG, &trouble)) &&
        set_inputs(&order, parsed, options, &trouble) && set_outputs(&order, parsed, &trouble);
    order.limits = limits_from_options(settings);
    catch_interrupts();
    int status =
        is_valid ? carry_out(&order, parsed->given, options, settings) : complain(&trouble);
    mmk_budget_destroy(order.limits.budget);
    cJSON_Delete(params);
    cJSON_Delete(settings);
    cJSON_Delete(options);
    if (status != EXIT_DONE && was_interrupted())
        raise(SIGINT); // so that a shell's loop stops too
    return status;
}

int job_command(const job_kind *kind, char **words) {
    input_options inputs = input_options_of(kind);
    const param_spec *const tables[] = {kind->params,  common_params, output_params,
                                        folder_params, inputs.specs,  server_params,
                                        filing_params, limit_params,  NULL};
    arguments parsed;
    problem trouble;
    int status = EXIT_DONE;
    if (!parse_arguments(words, tables, &parsed, &trouble))
        status = complain(&trouble);
    else if (parsed.wants_help)
        print_help(kind);
    else
        status = run_parsed(kind, &parsed, inputs.specs);
    free_arguments(&parsed);
    return status;
}
