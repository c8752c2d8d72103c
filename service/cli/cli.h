// The command line.
#pragma once

#include "jobs/runner.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_BAD_INPUT, EXIT_GATE };

// Prints the problem and returns the exit status for it.
int complain(const problem *trouble);

// ---- Arguments, in arguments.c

typedef struct arguments {
    cJSON *given;       // options by their parameter's name, not yet checked
    cJSON *positionals; // strings
    cJSON *outputs;     // of each -o
    bool wants_help;
} arguments;

// `words` ends with NULL. Free the arguments whether or not this succeeds.
bool parse_arguments(char **words, param_tables tables, arguments *parsed, problem *trouble);
void free_arguments(arguments *parsed);
// Moves the options of these tables out of `given`, fills in what MESHMARK_NAME variables say if
// `from_environment`, and resolves them.
cJSON *take_options(arguments *parsed, param_tables tables, bool from_environment,
                    problem *trouble);
void print_options(const char *heading, param_tables tables);
void print_entry(const char *term, const char *description);

// ---- Commands

int job_command(const job_kind *kind, char **words);
int serve_command(char **words);
int binvox_command(char **words);

// ---- Running a job on a folder of meshes, in folder.c

extern const param_spec folder_params[];
int run_on_folder(const job_order *order, const cJSON *options);

// ---- A job's progress and result, in terminal.c

// Ctrl-C then cancels the job, so that it leaves no half-written file.
void catch_interrupts(void);
bool was_interrupted(void);
job_progress_fn show_progress; // on a terminal only; needs no `user`
void hide_progress(void);
void print_json(const cJSON *value);
void print_result(const cJSON *result, const job_order *order);

// ---- Running a job on a service, in remote.c

cJSON *run_on_server(const job_order *order, const cJSON *given, const cJSON *options,
                     problem *trouble);
