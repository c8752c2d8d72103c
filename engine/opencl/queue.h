// Work on a device. Commands run in order. After a failure they do nothing, and return false.
#pragma once

#include "core/task.h"

#include <meshmark/device.h>

// All zeros is an empty one. The device frees those that are left when it closes.
typedef struct mmk_buffer {
    void *memory;
    size_t bytes;
} mmk_buffer;

// Makes the buffer at least this large. One that has to grow loses what it held.
bool mmk_buffer_fit(mmk_device *device, mmk_buffer *buffer, size_t bytes);
// These two fit the buffer first.
bool mmk_buffer_send(mmk_device *device, mmk_buffer *buffer, const void *data, size_t bytes);
bool mmk_buffer_clear(mmk_device *device, mmk_buffer *buffer, size_t bytes);
bool mmk_buffer_fetch(mmk_device *device, const mmk_buffer *buffer, void *data, size_t bytes);
// For a struct that holds nothing but buffers.
void mmk_buffers_free(mmk_device *device, void *buffers, size_t struct_size);

// Runs a work item for each of `count`, in slices short enough for the task to be cancelled.
bool mmk_launch(mmk_device *device, const char *kernel, size_t count,
                const mmk_buffer *const buffers[]);
#define MMK_LAUNCH(device, kernel, count, ...)                                                     \
    mmk_launch(device, kernel, count, (const mmk_buffer *const[]){__VA_ARGS__, NULL})
