// What this process may use of the machine.
#include "core/task.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// The `index`th number of a control file; infinity if there is none, or if it says "max" or -1.
static double control_value(const char *folder, const char *name, int index) {
    char path[1200], words[2][32];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    int count = fscanf(file, "%31s %31s", words[0], words[1]);
    fclose(file);
    double value = count > index ? strtod(words[index], NULL) : 0;
    return value > 0 ? value : INFINITY;
}

// fmin() passes over the NaN that an absent quota and period give.
static double core_limit(const char *folder) {
    return fmin(control_value(folder, "cpu.max", 0) / control_value(folder, "cpu.max", 1),
                control_value("/cpu", "cpu.cfs_quota_us", 0) /
                    control_value("/cpu", "cpu.cfs_period_us", 0));
}

static double memory_limit(const char *folder) {
    return fmin(control_value(folder, "memory.max", 0),
                control_value("/memory", "memory.limit_in_bytes", 0));
}

// The tightest limit on our cgroup and on those above it.
static double within_cgroup(double limit, double (*limit_of)(const char *folder)) {
    char line[1024], folder[1024] = "";
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return limit;
    while (fgets(line, sizeof line, file))
        sscanf(line, "0::%1023[^\n]", folder);
    fclose(file);
    for (;;) {
        limit = fmin(limit, limit_of(folder));
        char *slash = strrchr(folder, '/');
        if (!slash)
            return limit;
        *slash = '\0';
    }
}

int mmk_usable_cores(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, within_cgroup((double)MMK_MIN(cores, MMK_MAX_THREADS), core_limit));
}

size_t mmk_usable_memory(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)within_cgroup(installed, memory_limit);
}

mmk_isa mmk_best_isa(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return MMK_ISA_AVX2;
#endif
    return MMK_ISA_BASELINE;
}

double mmk_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
