// The only files that Assimp can open: the model, and those within its folder if one is given.
#pragma once

#include <assimp/cfileio.h>

typedef struct model_files {
    struct aiFileIO io; // first, so that callbacks find the rest
    char name[16];      // what Assimp is to open; it picks its reader by the extension
    char *bytes;        // followed by a NUL
    size_t size;
    const char *folder;
    char refused[200]; // the last other file that it asked for in vain
} model_files;

// Reads the model from standard input.
void open_model_files(model_files *files, const char *format, const char *folder);
