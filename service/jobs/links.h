// Files that an input names, such as a scene's meshes. On the command line they are paths beside
// it. A service never opens a path: it takes each name as an uploaded file's id, unless the request
// gives the id as the input "INPUT:NAME", and keeps them among the job's sources.
#pragma once

#include "base/files.h"
#include "jobs/kind.h"

typedef struct job_links {
    const cJSON *sources; // as the store has them; NULL on the command line
    path folder;          // in which files are named by their SHA-256
} job_links;

static inline path link_key(const input_spec *input, const char *name) {
    return path_of("%s:%s", input->name, name);
}

// The names in the input, as an object's keys. Delete it after.
cJSON *list_links(const input_spec *spec, const job_input *input);
path path_beside(const char *file, const char *name);

// `found` may point into `place`.
bool job_find_link(const job *work, const job_input *input, const char *name, path *place,
                   job_input *found, problem *trouble);
