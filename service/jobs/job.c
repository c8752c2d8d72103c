// What kinds share.
#include "jobs/import.h"

#include <stdarg.h>
#include <string.h>

mmk_mesh *job_load_mesh(job *work, int input) {
    return job_load_mesh_from(work, &work->inputs[input]);
}

mmk_mesh *job_load_mesh_from(job *work, const job_input *source) {
    const char *format = source->path ? imported_format(source->path) : NULL;
    if (format)
        return import_mesh(work, source, format);
    return source->path ? mmk_mesh_load(work->task, source->path, source->name)
                        : mmk_mesh_sample(work->task, source->name + strlen(SAMPLE_PREFIX));
}

void job_warn(job *work, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cJSON_AddItemToArray(work->warnings, cJSON_CreateString(text));
}
