#include "jobs/links.h"

#include <string.h>
#include <unistd.h>

cJSON *list_links(const input_spec *spec, const job_input *input) {
    cJSON *names = cJSON_CreateObject();
    if (spec->links && input->path)
        spec->links(input, names);
    return names;
}

path path_beside(const char *file, const char *name) {
    return *name == '/' ? path_of("%s", name) : path_of("%s/%s", folder_of(file).text, name);
}

bool job_find_link(const job *work, const job_input *input, const char *name, path *place,
                   job_input *found, problem *trouble) {
    if (input->path == input->name) {
        *place = path_beside(input->path, name);
        *found = (job_input){place->text, place->text};
        return access(place->text, R_OK) == 0 ||
               refuse(trouble, PROBLEM_BAD_INPUT, "cannot open %.300s: %m", place->text);
    }
    const cJSON *source;
    cJSON_ArrayForEach (source, work->links->sources) {
        const char *colon = strchr(source->string, ':');
        if (colon && same_text(colon + 1, name)) {
            bool is_file = json_text(source, "sha256");
            if (is_file)
                *place = path_of("%s/%s", work->links->folder.text, json_text(source, "sha256"));
            *found = (job_input){is_file ? place->text : NULL, json_text(source, "name")};
            return true;
        }
    }
    return refuse(trouble, PROBLEM_BAD_INPUT, "there is no uploaded file \"%.100s\"", name);
}
