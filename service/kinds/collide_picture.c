#include "kinds/collide_outputs.h"
#include "kinds/pictures.h"

bool write_collision_picture(job *work, FILE *file) {
    const collision_job *state = work->state;
    return write_mesh_picture(work, state->fixed, file);
}
