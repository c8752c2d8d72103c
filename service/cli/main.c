#include "cli/cli.h"

#include <locale.h>
#include <string.h>

static const struct {
    const char *name, *help;
    int (*run)(char **words);
} commands[] = {
    {"serve", "Start the service and its web page", serve_command},
    {"bench", "Time the methods on a mesh, a sweep or a named suite", bench_command},
    {"compare", "Compare the timings of two labels, as a gate for CI", compare_command},
    {"record", "Store timings from Google Benchmark's JSON", record_command},
    {"worker", "Take jobs from a service, on this machine", worker_command},
    {"backup", "Copy a data folder, even while its service runs", backup_command},
    {"devices", "List the OpenCL devices", devices_command},
    {"binvox", "Voxelize with binvox's own flags", binvox_command},
};

int complain(const problem *trouble) {
    hide_progress();
    fprintf(stderr, "meshmark: %s\n", trouble->detail);
    return trouble->kind < PROBLEM_BUSY ? EXIT_BAD_INPUT : EXIT_FAILED;
}

static void print_usage(void) {
    puts("meshmark, a geometry workbench\n\nUsage: meshmark COMMAND [OPTIONS]\n\nJobs:");
    for (size_t i = 0; kind_at(i); i++)
        print_entry(kind_at(i)->name, kind_at(i)->help);
    puts("\nOther commands:");
    for (size_t i = 0; i < COUNT(commands); i++)
        print_entry(commands[i].name, commands[i].help);
    puts("\nEach has its own --help. To begin with:\n"
         "  meshmark voxelize sample:knot -o knot.png");
}

static int dispatch(const char *name, char **words) {
    if (same_text(name, "--version"))
        return puts("meshmark " MESHMARK_VERSION) < 0;
    if (!name || same_text(name, "--help") || same_text(name, "-h") || same_text(name, "help")) {
        print_usage();
        return name ? EXIT_DONE : EXIT_BAD_INPUT;
    }
    if (kind_named(name))
        return job_command(kind_named(name), words);
    for (size_t i = 0; i < COUNT(commands); i++)
        if (same_text(commands[i].name, name))
            return commands[i].run(words);
    fprintf(stderr, "meshmark: unknown command \"%s\"; see meshmark --help\n", name);
    return EXIT_BAD_INPUT;
}

int main(int count, char **words) {
    setlocale(LC_CTYPE, "C.UTF-8");
    int status = count > 0 && same_text(basename(words[0]), "binvox")
                     ? binvox_command(words + 1)
                     : dispatch(words[1], words + (count > 1 ? 2 : 1));
    if (fflush(stdout) == 0 || status != EXIT_DONE)
        return status;
    problem trouble;
    set_system_problem(&trouble, "write to", "standard output");
    return complain(&trouble);
}
