#include "kinds/tracing.h"

#include <meshmark/render.h>

enum { USUAL_WIDTH = 960, USUAL_HEIGHT = 720, USUAL_SAMPLES = 4, USUAL_AO_SAMPLES = 16 };

typedef struct render_job {
    tracing common;
    mmk_render_options options;
    mmk_rendering *made;
} render_job;

// In the order of mmk_shade.
static const char *const shades[] = {"whitted", "ao", "normal", "depth", "cost", NULL};

static const param_spec params[] = {
    {"shade", PARAM_CHOICE,
     "whitted has shadows, reflection and refraction; ao is ambient occlusion; cost maps the work "
     "for each pixel",
     .choices = shades},
    {"width", PARAM_INTEGER, "The image's width; the scene's own, or 960, unless given", .min = 1,
     .max = MMK_MAX_IMAGE_SIDE, .unit = "pixels"},
    {"height", PARAM_INTEGER, "The image's height; the scene's own, or 720, unless given", .min = 1,
     .max = MMK_MAX_IMAGE_SIDE, .unit = "pixels"},
    {"samples", PARAM_INTEGER,
     "Rays a pixel; 1 goes through its centre. 4 for whitted and 16 for ao unless given; always 1 "
     "for depth and cost",
     .min = 1, .max = 4096},
    {"eye", PARAM_VECTOR, "Where the camera is; it frames the model unless given", .length = 3,
     .unit = "mesh units", .advanced = true},
    {"look_at", PARAM_VECTOR, "The point in the middle of the image", .length = 3,
     .unit = "mesh units", .advanced = true},
    {"up", PARAM_VECTOR, "Which way is up; z for STL and 3MF, and else y, unless given",
     .length = 3, .advanced = true},
    {"fov", PARAM_NUMBER, "The vertical field of view; 30 unless given", .min = 1e-6, .max = 179.9,
     .unit = "degrees", .advanced = true},
    TRACING_PARAMS,
    BACKEND_PARAMS,
    {0},
};

static bool check(const cJSON *given, problem *trouble) {
    if (wants_opencl(given) && !same_text(json_text(given, "shade"), "depth"))
        return refuse(trouble, PROBLEM_BAD_INPUT,
                      "the backend opencl renders only the shade depth");
    return !json_get(given, "up") || mmk_length(json_vector(given, "up", 0)) > 0 ||
           refuse(trouble, PROBLEM_BAD_INPUT, "up must be a direction, not 0,0,0");
}

static int usual_samples(mmk_shade shade, int given) {
    if (shade == MMK_SHADE_DEPTH || shade == MMK_SHADE_COST)
        return 1;
    if (given)
        return given;
    return shade == MMK_SHADE_WHITTED ? USUAL_SAMPLES
           : shade == MMK_SHADE_AO    ? USUAL_AO_SAMPLES
                                      : 1;
}

// A side that is not given keeps the scene's proportions.
static void choose_size(const job *work, const mmk_staging *staging, mmk_render_options *options) {
    double usual_width = staging->width ? staging->width : USUAL_WIDTH;
    double usual_height = staging->height ? staging->height : USUAL_HEIGHT;
    double width = job_integer(work, "width"), height = job_integer(work, "height");
    double scale = width ? width / usual_width : height ? height / usual_height : 1;
    options->width =
        (int)mmk_clamp(width ? width : round(usual_width * scale), 1, MMK_MAX_IMAGE_SIDE);
    options->height =
        (int)mmk_clamp(height ? height : round(usual_height * scale), 1, MMK_MAX_IMAGE_SIDE);
}

static void note_options(cJSON *used, const mmk_render_options *options) {
    json_set(used, "width", cJSON_CreateNumber(options->width));
    json_set(used, "height", cJSON_CreateNumber(options->height));
    json_set(used, "samples", cJSON_CreateNumber(options->samples));
    json_set(used, "eye", cJSON_CreateDoubleArray(options->camera.eye.at, 3));
    json_set(used, "look_at", cJSON_CreateDoubleArray(options->camera.look_at.at, 3));
    json_set(used, "up", cJSON_CreateDoubleArray(options->camera.up.at, 3));
    json_set(used, "fov", cJSON_CreateNumber(options->camera.fov));
}

static bool plan(job *work) {
    render_job *state = work->state;
    const mmk_staging *staging = mmk_scene_staging(state->common.scene);
    mmk_render_options *options = &state->options;
    options->camera = staging->camera;
    override_camera(&options->camera, work->params);
    while (!job_chose(work, "shade", shades[options->shade]))
        options->shade++;
    options->samples = usual_samples(options->shade, job_integer(work, "samples"));
    choose_size(work, staging, options);
    if (!mmk_frame_scene(work->task, state->common.scene, options))
        return false;
    note_options(work->params, options);
    return true;
}

static bool build(job *work) {
    render_job *state = work->state;
    mmk_tracer_options settings = tracer_options(work);
    state->common.tracer =
        mmk_tracer_for_render(work->task, state->common.scene, &settings, &state->options);
    return state->common.tracer;
}

static bool run(job *work) {
    render_job *state = work->state;
    state->made = mmk_render(work->task, state->common.tracer, &state->options);
    return state->made;
}

static void discard(job *work) {
    render_job *state = work->state;
    mmk_rendering_free(state->made);
    mmk_tracer_free(state->common.tracer);
}

static bool report(job *work) {
    const render_job *state = work->state;
    cJSON_AddNumberToObject(work->summary, "primary_hits", (double)state->made->primary_hits);
    report_tracing(work, state->made->work);
    if (state->made->primary_hits == 0)
        job_warn(work, "the camera sees nothing");
    work->digest = mmk_rendering_digest(state->made);
    return true;
}

static bool verify(job *work, cJSON *findings) {
    const render_job *state = work->state;
    mmk_ray_check found;
    if (!mmk_check_rendering(work->task, state->common.tracer, state->made, &found))
        return false;
    add_ray_findings(findings, found);
    return true;
}

static bool write_png(job *work, FILE *file) {
    const render_job *state = work->state;
    return mmk_rendering_write_png(work->task, state->made, MMK_MAX_IMAGE_SIDE, file);
}

static bool write_preview(job *work, FILE *file) {
    const render_job *state = work->state;
    return mmk_rendering_write_png(work->task, state->made, 2 * PICTURE_SIZE, file);
}

static bool write_npy(job *work, FILE *file) {
    const render_job *state = work->state;
    return mmk_rendering_write_npy(work->task, state->made, file);
}

static uint64_t npy_bytes(job *work) {
    const render_job *state = work->state;
    if (!job_chose(work, "shade", "depth") && !job_chose(work, "shade", "cost"))
        mmk_set_error(work->task, MMK_BAD_INPUT,
                      "a .npy output needs the shade depth or cost, not %s",
                      shades[state->options.shade]);
    return sizeof(float) * state->options.width * state->options.height;
}

static const output_spec outputs[] = {
    {".png", "The image, in sRGB", write_png},
    {".npy", "Depths or costs: float32, of shape (height, width)", write_npy, npy_bytes},
    TREE_OUTPUT,
    {0},
};

const job_kind render_kind = {
    .name = "render",
    .help = "Ray trace a picture or a depth image",
    .inputs = (const input_spec[]){SCENE_INPUT, {0}},
    .params = params,
    .outputs = outputs,
    .kernels = MMK_RAY_KERNELS,
    .state_size = sizeof(render_job),
    .check = check,
    .load = load_scene,
    .plan = plan,
    .build = build,
    .run = run,
    .discard = discard,
    .report = report,
    .verify = verify,
    .preview = write_preview,
};
