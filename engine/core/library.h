// Libraries that are loaded only when they are needed. Linking them would double the time that
// every command takes to start.
//
// A list of functions is a macro that applies X to each name. LIBRARY_POINTER makes a member of a
// struct for each, and LOAD_LIBRARY fills those of `*table` in.
#pragma once

#include <dlfcn.h>

#define LIBRARY_POINTER(name) __typeof__(&(name)) name; /* NOLINT: a declarator */
#define LIBRARY_LOOKUP(name) &&(*(void **)&table_->name = dlsym(library_, #name))
#define LOAD_LIBRARY(table, file, FUNCTIONS)                                                       \
    __extension__({                                                                                \
        __typeof__(table) table_ = (table);                                                        \
        void *library_ = dlopen(file, RTLD_NOW);                                                   \
        (bool)(library_ FUNCTIONS(LIBRARY_LOOKUP));                                                \
    })
