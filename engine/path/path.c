#include "core/task.h"

#include <meshmark/path.h>

mmk_path *mmk_path_create(mmk_task *task, size_t count) {
    mmk_path *path = mmk_alloc(task, 1, sizeof *path);
    if (!path)
        return NULL;
    *path = (mmk_path){.times = mmk_alloc(task, count, sizeof *path->times),
                       .poses = mmk_alloc(task, count, sizeof *path->poses),
                       .count = count};
    if (!path->times || !path->poses)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        path->times[i] = (double)i;
        path->poses[i] = (mmk_pose){.rotation = mmk_quat_identity()};
    }
    return path;
}

void mmk_path_free(mmk_path *path) {
    if (!path)
        return;
    mmk_free(path->times);
    mmk_free(path->poses);
    mmk_free(path);
}

mmk_pose mmk_path_pose(const mmk_path *path, double place) {
    size_t i = (size_t)place;
    double share = place - (double)i;
    return share > 0 ? mmk_pose_between(path->poses[i], path->poses[i + 1], share) : path->poses[i];
}

double mmk_path_time(const mmk_path *path, double place) {
    size_t i = (size_t)place;
    double share = place - (double)i;
    return path->times[i] + (share > 0 ? share * (path->times[i + 1] - path->times[i]) : 0);
}

double mmk_path_place(const mmk_path *path, double time) {
    size_t low = 0, high = path->count - 1;
    if (time <= path->times[low] || time >= path->times[high])
        return time <= path->times[low] ? 0 : (double)high;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(path->times[middle] <= time ? &low : &high) = middle;
    }
    return (double)low + (time - path->times[low]) / (path->times[high] - path->times[low]);
}
