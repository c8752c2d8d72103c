#include "kinds/paths.h"

#include <meshmark/assembly.h>

#include <string.h>

bool job_settle_units(job *work, mmk_mesh *const *meshes, const char *const *names, size_t count,
                      const mmk_unit **unit) {
    const mmk_unit *chosen = mmk_unit_named(json_text(work->params, "units"));
    const char *stated_by = NULL;
    *unit = chosen;
    for (size_t i = 0; i < count; i++) {
        const mmk_unit *own = meshes[i]->unit;
        if (chosen)
            mmk_mesh_convert(meshes[i], chosen);
        else if (own && !*unit)
            *unit = own, stated_by = names[i];
        else if (own && own->metres != (*unit)->metres)
            return mmk_fail(work->task, MMK_BAD_INPUT,
                            "%s is in %s but %s is in %s: give --units to convert them", stated_by,
                            (*unit)->name, names[i], own->name);
    }
    return true;
}

mmk_path *job_load_path(job *work, int input) {
    const job_input *source = &work->inputs[input];
    if (!source->name)
        return mmk_path_create(work->task, 1);
    if (!source->path)
        return mmk_path_sample(work->task, source->name + strlen(SAMPLE_PREFIX));
    mmk_path *path = mmk_path_load(work->task, source->path, source->name,
                                   job_chose(work, "quaternion", "wxyz"));
    if (path && path->rescaled > 0)
        job_warn(work, "%s: %zu quaternions are far from unit length, and were scaled to it",
                 source->name, path->rescaled);
    return path;
}

void job_place_path(job *work, int input, mmk_path *path, const mmk_unit *unit) {
    if (!work->inputs[input].name)
        return;
    double factor = path->unit && unit ? path->unit->metres / unit->metres : 1;
    path->pivot = json_vector(work->params, "pivot", 0);
    mmk_vec3 start = json_flag(work->params, "relative") ? path->pivot : mmk_vec(0, 0, 0);
    for (size_t i = 0; i < path->count; i++)
        path->poses[i].position = mmk_add(start, mmk_scale(path->poses[i].position, factor));
    path->unit = unit ? unit : path->unit;
}
