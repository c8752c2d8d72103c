// Writing large files: blocks are encoded on all threads and written in order, so that memory use
// does not depend on the file's size.
#pragma once

#include "core/task.h"

#include <stdio.h>

// Encodes one block into `out` and returns its length.
typedef size_t mmk_encode_fn(const void *context, size_t block, uint8_t *out);

bool mmk_write_bytes(mmk_task *task, FILE *file, const void *bytes, size_t count);
__attribute__((format(printf, 3, 4))) bool mmk_write_text(mmk_task *task, FILE *file,
                                                          const char *format, ...);
bool mmk_write_blocks(mmk_task *task, FILE *file, size_t block_count, size_t max_block_bytes,
                      mmk_encode_fn *encode, const void *context);

// The header of a NumPy file in C order. `type` is a dtype string such as "|b1" or "<f4".
enum { MMK_NPY_HEADER_BYTES = 128 };
bool mmk_write_npy_header(mmk_task *task, FILE *file, const char *type, const size_t *shape,
                          int dimensions);
