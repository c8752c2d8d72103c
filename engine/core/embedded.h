// Files compiled into the program by embed_files() in cmake/embed.cmake.
#pragma once

typedef struct mmk_embedded_file {
    const char *name;  // without its folder; NULL ends a table
    const char *begin; // the bytes, followed by a NUL
    const char *end;
} mmk_embedded_file;

#define MMK_EMBED(id, path)                                                                        \
    __asm__(".pushsection .rodata\n" #id ": .incbin \"" path "\"\n" #id "_end: .byte 0\n"          \
            ".popsection");                                                                        \
    extern const char id[] __attribute__((visibility("hidden"))), /* NOLINT: a declarator */       \
        id##_end[] __attribute__((visibility("hidden")))
