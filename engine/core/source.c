#include "core/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PADDING = 64, READ_GRAIN = 2 << 20 };

typedef struct reading {
    mmk_task *task;
    mmk_source *source;
    int descriptor;
} reading;

static void read_range(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    reading *job = context;
    while (begin < end) {
        ssize_t got = pread(job->descriptor, job->source->bytes + begin, end - begin, (off_t)begin);
        if (got <= 0) {
            mmk_set_error(job->task, MMK_FAILED, "%s: cannot read: %s", job->source->name,
                          got ? strerror(errno) : "it shrank while being read");
            return;
        }
        begin += (size_t)got;
    }
}

static bool read_open_file(mmk_task *task, int descriptor, mmk_source *source) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return mmk_fail(task, MMK_BAD_INPUT, "%s: not a regular file", source->name);
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return mmk_fail(task, MMK_BAD_INPUT, "%s: the file is empty", source->name);
    source->bytes = mmk_alloc(task, size + PADDING, 1);
    if (!source->bytes)
        return false;
    source->end = source->bytes + size;
    memset(source->bytes + size, 0, PADDING);
    source->bytes[size] = '\n';
    return mmk_parallel_for(task, size, READ_GRAIN, read_range,
                            &(reading){task, source, descriptor});
}

bool mmk_source_read(mmk_task *task, const char *path, const char *name, mmk_source *source) {
    *source = (mmk_source){.name = name};
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return mmk_fail(task, MMK_BAD_INPUT, "%s: cannot open: %s", name, strerror(errno));
    bool done = read_open_file(task, descriptor, source);
    close(descriptor);
    return done;
}
