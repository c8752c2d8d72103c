#include "kinds/collide_outputs.h"
#include "kinds/view.h"

static view_frame frame_at(const job *work, size_t index) {
    const collision_job *state = work->state;
    const mmk_proximity *found = &state->collision->poses[index];
    mmk_vec3 none = mmk_vec(NAN, NAN, NAN);
    bool has_place = found->state == MMK_NEAR || !isnan(found->distance);
    return (view_frame){state->path->times[index],
                        state->path->poses[index],
                        {has_place ? found->on_static : none, has_place ? found->on_moving : none},
                        none,
                        found->state > MMK_NEAR};
}

bool write_collision_view(job *work, FILE *file) {
    const collision_job *state = work->state;
    const mmk_collision *collision = state->collision;
    view scene;
    view_begin(&scene, work, state->fixed);
    view_add_moving(&scene, state->moving, state->path->pivot, state->morph_to, state->path->count,
                    frame_at);
    if (collision->overlap)
        view_add_volume(&scene,
                        &(mmk_volume){mmk_grid_lattice(collision->overlap), collision->overlap});
    if (collision->collides) {
        double time = mmk_path_time(state->path, collision->first.place);
        double focus =
            collision->overlap ? mmk_path_time(state->path, collision->overlap_place) : time;
        view_add_contacts(&scene, &(view_contact){collision->first.on_static, time},
                          !isnan(collision->first.distance), focus);
    }
    return view_finish(&scene, file);
}
