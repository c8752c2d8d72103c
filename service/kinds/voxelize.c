#include "kinds/pictures.h"

#include <inttypes.h>

typedef struct voxelization {
    mmk_mesh *mesh;
    mmk_lattice lattice;
    mmk_bins *bins;
    mmk_grid *grid;
} voxelization;

static const param_spec params[] = {
    {"resolution", PARAM_INTEGER, "Voxels along the longest side", "256", .min = 1,
     .max = MMK_MAX_RESOLUTION, .unit = "voxels"},
    {"voxel_size", PARAM_NUMBER, "The side of a voxel, in place of a resolution", .above_min = true,
     .unit = "mesh units", .replaces = "resolution", .advanced = true},
    {"mode", PARAM_CHOICE, "Which voxels are set: surface is those that touch a triangle",
     .choices = (const char *const[]){"surface", NULL}},
    {"method", PARAM_CHOICE,
     "columns is the fast one, overlap the exact reference, and raster the usual one, which "
     "misses voxels",
     .listed = mmk_surface_method_name},
    {"bounds", PARAM_VECTOR, "The box to voxelize, x0,y0,z0,x1,y1,z1, in place of the mesh's own",
     .length = 6, .unit = "mesh units", .advanced = true},
    {"padding", PARAM_INTEGER, "Voxels added on each side", "0", .max = MMK_MAX_PADDING,
     .unit = "voxels", .advanced = true},
    {"cube", PARAM_BOOLEAN, "Make the grid a cube of the resolution, with the model centred",
     .advanced = true},
    UP_AXIS_PARAM,
    {0},
};

static mmk_box given_bounds(const cJSON *given) {
    return (mmk_box){json_vector(given, "bounds", 0), json_vector(given, "bounds", 3)};
}

static mmk_lattice_options lattice_options(const cJSON *given) {
    return (mmk_lattice_options){.resolution = (int)json_number(given, "resolution"),
                                 .voxel_size = json_number(given, "voxel_size"),
                                 .padding = (int)json_number(given, "padding"),
                                 .cube = json_flag(given, "cube")};
}

static bool check(const cJSON *given, problem *trouble) {
    mmk_lattice_options options = lattice_options(given);
    const char *conflict = mmk_lattice_conflict(&options);
    if (conflict)
        return refuse(trouble, PROBLEM_BAD_INPUT, "%s", conflict);
    mmk_box box = given_bounds(given);
    for (int axis = 0; axis < 3 && json_get(given, "bounds"); axis++)
        if (box.min.at[axis] > box.max.at[axis] || box.min.at[axis] < -MMK_MAX_COORDINATE ||
            box.max.at[axis] > MMK_MAX_COORDINATE)
            return refuse(trouble, PROBLEM_BAD_INPUT,
                          "bounds must be x0,y0,z0,x1,y1,z1, the least corner first, but %c runs "
                          "from %g to %g",
                          'x' + axis, box.min.at[axis], box.max.at[axis]);
    return true;
}

static bool load(job *work) {
    voxelization *state = work->state;
    state->mesh = job_load_mesh(work, 0);
    return state->mesh;
}

static bool plan(job *work) {
    voxelization *state = work->state;
    mmk_lattice_options options = lattice_options(work->params);
    mmk_box box =
        json_get(work->params, "bounds") ? given_bounds(work->params) : state->mesh->bounds;
    return mmk_lattice_fit(work->task, box, &options, &state->lattice);
}

static bool build(job *work) {
    voxelization *state = work->state;
    state->bins = mmk_bin_triangles(work->task, state->mesh, &state->lattice);
    return state->bins;
}

static bool run(job *work) {
    voxelization *state = work->state;
    state->grid = mmk_voxelize_surface(work->task, state->bins, json_text(work->params, "method"));
    return state->grid;
}

static void discard(job *work) {
    voxelization *state = work->state;
    mmk_grid_free(state->grid);
    mmk_bins_free(state->bins);
}

static bool report(job *work) {
    const voxelization *state = work->state;
    uint64_t voxels = mmk_grid_count(state->grid);
    cJSON_AddItemToObject(work->summary, "dims", cJSON_CreateIntArray(state->lattice.dims, 3));
    json_add_vector(work->summary, "origin", state->lattice.origin);
    cJSON_AddNumberToObject(work->summary, "voxel_size", state->lattice.voxel_size);
    cJSON_AddNumberToObject(work->summary, "voxels", (double)voxels);
    cJSON_AddNumberToObject(work->summary, "triangles", (double)state->mesh->triangle_count);
    if (voxels == 0)
        job_warn(work, "no voxel is set");
    return mmk_grid_digest(work->task, state->grid, &work->digest);
}

static bool verify(job *work, cJSON *findings) {
    const voxelization *state = work->state;
    mmk_voxel_check found;
    if (!mmk_check_surface(work->task, state->bins, state->grid, &found))
        return false;
    cJSON_AddBoolToObject(findings, "ok", found.missed == 0 && found.wrong == 0);
    cJSON_AddBoolToObject(findings, "approximate", job_chose(work, "method", "raster"));
    cJSON_AddNumberToObject(findings, "expected", (double)found.expected);
    cJSON_AddNumberToObject(findings, "missed", (double)found.missed);
    cJSON_AddNumberToObject(findings, "extra", (double)found.extra);
    cJSON_AddNumberToObject(findings, "wrong", (double)found.wrong);
    cJSON_AddNumberToObject(findings, "share_checked", found.share);
    if (found.missed > 0)
        job_warn(work, "%s missed %" PRIu64 " of %" PRIu64 " voxels",
                 json_text(work->params, "method"), found.missed, found.expected);
    return true;
}

static bool write_npy(job *work, FILE *file) {
    const voxelization *state = work->state;
    return mmk_grid_write_npy(work->task, state->grid, file);
}

static uint64_t npy_bytes(job *work) {
    const voxelization *state = work->state;
    return mmk_grid_npy_bytes(&state->lattice);
}

static bool write_binvox(job *work, FILE *file) {
    const voxelization *state = work->state;
    return mmk_grid_write_binvox(work->task, state->grid, file);
}

static uint64_t binvox_bytes(job *work) {
    const voxelization *state = work->state;
    return mmk_grid_binvox_bytes(&state->lattice);
}

static bool write_png(job *work, FILE *file) {
    const voxelization *state = work->state;
    return write_grid_picture(work, state->mesh, state->grid, file);
}

static const output_spec outputs[] = {
    {".npy", "A NumPy array of booleans, indexed [x, y, z]", write_npy, npy_bytes},
    {".binvox", "binvox's format, padded to a cube", write_binvox, binvox_bytes},
    {".png", "A shaded picture", write_png},
    {0},
};

const job_kind voxelize_kind = {
    .name = "voxelize",
    .help = "Turn a mesh into voxels",
    .inputs = (const input_spec[]){{"mesh", "The mesh to voxelize", mmk_mesh_sample_name}, {0}},
    .params = params,
    .outputs = outputs,
    .state_size = sizeof(voxelization),
    .check = check,
    .load = load,
    .plan = plan,
    .build = build,
    .run = run,
    .discard = discard,
    .report = report,
    .verify = verify,
    .preview = write_png,
};
