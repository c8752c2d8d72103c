#include "kinds/tracing.h"

const char *scene_sample_name(size_t index) {
    static const char *const scattered[] = {"spheres", "triangles"};
    return index < COUNT(scattered) ? scattered[index]
                                    : mmk_mesh_sample_name(index - COUNT(scattered));
}

static mmk_scene *read_scene(job *work, const job_input *input) {
    mmk_scatter scatter = {(size_t)job_integer(work, "count"), (uint64_t)job_integer(work, "seed"),
                           same_text(input->name, SAMPLE_PREFIX "triangles"),
                           job_chose(work, "layout", "clustered")};
    if (!input->path && (scatter.triangles || same_text(input->name, SAMPLE_PREFIX "spheres")))
        return mmk_scene_scatter(work->task, &scatter);
    if (is_json_scene(input))
        return load_json_scene(work, input);
    if (input->path && mmk_has_extension(input->name, ".nff"))
        return mmk_scene_load_nff(work->task, input->path, input->name);
    const mmk_mesh *mesh = job_load_mesh_from(work, input);
    return mesh ? mmk_scene_of_mesh(work->task, mesh) : NULL;
}

bool load_scene(job *work) {
    tracing *state = work->state;
    state->scene = read_scene(work, &work->inputs[0]);
    return state->scene;
}

mmk_tracer_options tracer_options(const job *work) {
    const tracing *state = work->state;
    bool needs_tree = state->writes_tree && !work->device && job_chose(work, "method", "auto");
    return (mmk_tracer_options){needs_tree ? "bvh8" : json_text(work->params, "method"),
                                .grid_resolution = job_integer(work, "grid_resolution"),
                                .buckets = job_integer(work, "buckets"),
                                .leaf_size = job_integer(work, "leaf_size"),
                                .max_depth = job_integer(work, "max_depth"),
                                .device = work->device};
}

static void note_setting(job *work, const char *name, int used) {
    if (used)
        json_set(work->params, name, cJSON_CreateNumber(used));
}

void report_tracing(job *work, mmk_ray_work done) {
    const tracing *state = work->state;
    mmk_tracer_options used = mmk_tracer_settings(state->tracer);
    note_setting(work, "grid_resolution", used.grid_resolution);
    note_setting(work, "buckets", used.buckets);
    note_setting(work, "leaf_size", used.leaf_size);
    note_setting(work, "max_depth", used.max_depth);
    cJSON *summary = work->summary;
    cJSON_AddNumberToObject(summary, "rays", (double)done.rays);
    cJSON_AddNumberToObject(summary, "primitives", (double)mmk_scene_primitive_count(state->scene));
    cJSON_AddStringToObject(summary, "structure", used.method);
    cJSON_AddNumberToObject(summary, "structure_bytes", (double)mmk_tracer_bytes(state->tracer));
    cJSON_AddNumberToObject(summary, "nodes_per_ray", (double)done.nodes / (double)done.rays);
    cJSON_AddNumberToObject(summary, "tests_per_ray", (double)done.tests / (double)done.rays);
}

void add_ray_findings(cJSON *findings, mmk_ray_check found) {
    cJSON_AddBoolToObject(findings, "ok", found.wrong == 0);
    cJSON_AddNumberToObject(findings, "checked", (double)found.checked);
    cJSON_AddNumberToObject(findings, "wrong", (double)found.wrong);
}

uint64_t check_tree_output(job *work) {
    tracing *state = work->state;
    state->writes_tree = true;
    const char *method = tracer_options(work).method;
    if (!mmk_ray_method_is_tree(method) && !same_text(method, "auto"))
        mmk_set_error(
            work->task, MMK_BAD_INPUT,
            "a .txt output is a tree, and the method %s has none: choose a BVH or a kd-tree",
            method);
    return 0;
}

bool write_tree(job *work, FILE *file) {
    const tracing *state = work->state;
    return mmk_tracer_write_tree(work->task, state->tracer, file);
}
