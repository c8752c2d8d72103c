// Paths: the poses of a moving mesh, in time.
#pragma once

#include <meshmark/mesh.h>
#include <meshmark/pose.h>

// A pose puts the mesh's vertex v at rotation(v - pivot) + position. Free it with mmk_path_free().
typedef struct mmk_path {
    double *times; // in seconds; they never fall
    mmk_pose *poses;
    size_t count; // at least 1
    mmk_vec3 pivot;
    const mmk_unit *unit; // of the positions; NULL unless the header states one
    size_t rescaled;      // quaternions that were more than 1% from unit length
} mmk_path;

// `w_first` is for files with no header. `name` is what errors call the file.
mmk_path *mmk_path_load(mmk_task *task, const char *file, const char *name, bool w_first);
// Poses that leave a mesh where it stands, one a second, for the caller to change.
mmk_path *mmk_path_create(mmk_task *task, size_t count);
void mmk_path_free(mmk_path *path);

// The generated paths. mmk_path_sample_name() gives NULL past the last.
const char *mmk_path_sample_name(size_t index);
mmk_path *mmk_path_sample(mmk_task *task, const char *name);

// A place on a path is the index of a pose, plus a share of the way to the next.
mmk_pose mmk_path_pose(const mmk_path *path, double place);
double mmk_path_time(const mmk_path *path, double place);
// Before the path's first time and after its last, it stands still.
double mmk_path_place(const mmk_path *path, double time);

// No point in the box, which is in the mesh's own coordinates, goes further from a pose to the
// next.
double mmk_path_travel(const mmk_path *path, size_t pose, mmk_box box);

static inline mmk_transform mmk_path_transform(const mmk_path *path, double place) {
    return mmk_transform_of(mmk_path_pose(path, place), path->pivot);
}
