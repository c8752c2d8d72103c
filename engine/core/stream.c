#include "core/stream.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

static bool write_failed(mmk_task *task) {
    return mmk_fail(task, MMK_FAILED, "cannot write the output: %s", strerror(errno));
}

bool mmk_write_bytes(mmk_task *task, FILE *file, const void *bytes, size_t count) {
    return fwrite(bytes, 1, count, file) == count || write_failed(task);
}

bool mmk_write_text(mmk_task *task, FILE *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(file, format, arguments);
    va_end(arguments);
    return length >= 0 || write_failed(task);
}

typedef struct block_writer {
    mmk_task *task;
    FILE *file;
    mmk_encode_fn *encode;
    const void *context;
    uint8_t *buffers; // one a worker
    size_t buffer_bytes;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t next_block;
} block_writer;

// Blocks are handed out in rising order, so the one whose turn it is always has a thread.
static void write_block(void *context, size_t block, size_t end, int worker) {
    block_writer *writer = context;
    uint8_t *buffer = writer->buffers + (size_t)worker * writer->buffer_bytes;
    size_t length = writer->encode(writer->context, block, buffer);

    pthread_mutex_lock(&writer->lock);
    while (writer->next_block != block)
        pthread_cond_wait(&writer->advanced, &writer->lock);
    mmk_write_bytes(writer->task, writer->file, buffer, length);
    writer->next_block = end;
    pthread_cond_broadcast(&writer->advanced);
    pthread_mutex_unlock(&writer->lock);
}

bool mmk_write_blocks(mmk_task *task, FILE *file, size_t block_count, size_t max_block_bytes,
                      mmk_encode_fn *encode, const void *context) {
    block_writer writer = {.task = task,
                           .file = file,
                           .encode = encode,
                           .context = context,
                           .buffer_bytes = mmk_ceil_div(max_block_bytes, 64) * 64,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .advanced = PTHREAD_COND_INITIALIZER};
    writer.buffers = mmk_alloc(task, (size_t)task->options.threads, writer.buffer_bytes);
    mmk_progress_span(task, 0, 1);
    bool done = writer.buffers && mmk_parallel_for(task, block_count, 1, write_block, &writer);
    mmk_free(writer.buffers);
    return done;
}

bool mmk_write_npy_header(mmk_task *task, FILE *file, const char *type, const size_t *shape,
                          int dimensions) {
    const char preamble[10] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, MMK_NPY_HEADER_BYTES - 10, 0};
    char text[MMK_NPY_HEADER_BYTES - sizeof preamble];
    int length = sprintf(text, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (int i = 0; i < dimensions; i++)
        length += sprintf(text + length, "%zu, ", shape[i]);
    sprintf(text + length, ")}");
    return mmk_write_bytes(task, file, preamble, sizeof preamble) &&
           mmk_write_text(task, file, "%-*s\n", (int)sizeof text - 1, text);
}
