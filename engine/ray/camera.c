// Frames a scene.
#include "ray/camera.h"

static const double usual_fov = 30, filled_share = 0.88;

mmk_lens mmk_lens_of(const mmk_render_options *options) {
    const mmk_camera *camera = &options->camera;
    mmk_lens lens = {camera->eye, .forward = mmk_normalize(mmk_sub(camera->look_at, camera->eye)),
                     .pixel = 2 * tan(camera->fov * M_PI / 360) / options->height,
                     .width = options->width, .height = options->height};
    lens.right = mmk_normalize(mmk_cross(lens.forward, camera->up));
    lens.up = mmk_cross(lens.right, lens.forward);
    return lens;
}

// For each of the four sides of the view, the most that the scene reaches past that side's plane
// through the lens's eye: right, left, top and bottom.
typedef struct reach {
    mmk_lens lens;
    double slopes[2], past[4];
} reach;

static void reach_ball(reach *found, mmk_vec3 centre, double radius) {
    mmk_vec3 at = mmk_lens_coordinates(&found->lens, centre);
    for (int side = 0; side < 4; side++) {
        double slope = found->slopes[side / 2],
               outward = side % 2 ? -at.at[side / 2] : at.at[side / 2];
        double past = outward - slope * at.z + (radius > 0 ? radius * hypot(1, slope) : 0);
        found->past[side] = mmk_max(past, found->past[side]);
    }
}

static reach reach_of(const mmk_scene *scene, mmk_lens lens) {
    reach found = {
        lens,
        {filled_share * lens.pixel * lens.width / 2, filled_share * lens.pixel * lens.height / 2},
        {-INFINITY, -INFINITY, -INFINITY, -INFINITY}};
    for (size_t v = 0; v < scene->vertices.count; v++)
        reach_ball(&found, ((const mmk_vec3 *)scene->vertices.items)[v], 0);
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const mmk_shape *shape = (const mmk_shape *)scene->shapes.items + i;
        if (shape->kind == MMK_PLANE)
            continue;
        reach_ball(&found, shape->point, shape->radii[0]);
        reach_ball(&found, mmk_add(shape->point, shape->axis), shape->radii[1]);
    }
    if (found.past[0] == -INFINITY)
        reach_ball(&found, lens.eye, 1);
    return found;
}

// The eye is first put at the point looked at, and then moved back until all is in view.
static void step_back(const mmk_scene *scene, mmk_render_options *options, double size) {
    mmk_camera *camera = &options->camera;
    mmk_lens lens = mmk_lens_of(options);
    lens.eye = camera->look_at;
    reach found = reach_of(scene, lens);
    double distance = size;
    for (int axis = 0; axis < 2; axis++) {
        const double *past = &found.past[2 * axis];
        double shift = camera->has_look_at ? 0 : (past[0] - past[1]) / 2;
        camera->look_at = mmk_add(camera->look_at, mmk_scale(axis ? lens.up : lens.right, shift));
        distance =
            mmk_max(mmk_max(past[0] - shift, past[1] + shift) / found.slopes[axis], distance);
    }
    camera->eye = mmk_sub(camera->look_at, mmk_scale(lens.forward, distance));
}

static bool is_parallel(mmk_vec3 a, mmk_vec3 b) {
    return !(mmk_length(mmk_cross(mmk_normalize(a), mmk_normalize(b))) > 1e-9);
}

bool mmk_frame_scene(mmk_task *task, const mmk_scene *scene, mmk_render_options *options) {
    mmk_camera *camera = &options->camera;
    mmk_extent extent = mmk_scene_extent(scene);
    bool has_up = mmk_length(camera->up) > 0;
    int up_axis = has_up ? mmk_dominant_axis(camera->up) : scene->staging.up_axis;
    camera->fov = camera->fov > 0 ? camera->fov : usual_fov;
    camera->look_at = camera->has_look_at ? camera->look_at : extent.centre;
    double size = mmk_max(extent.radius, 0x1p-30 * mmk_length(camera->look_at));
    if (!camera->has_eye) {
        mmk_vec3 back; // from the front, a little above and to the right
        back.at[up_axis] = copysign(0.46, has_up ? camera->up.at[up_axis] : 1);
        back.at[(up_axis + 1) % 3] = 0.76;
        back.at[(up_axis + 2) % 3] = 0.44;
        camera->eye = mmk_add(camera->look_at, mmk_scale(back, size));
    }
    mmk_vec3 forward = mmk_sub(camera->look_at, camera->eye);
    if (!(mmk_length(forward) > 0))
        return mmk_fail(task, MMK_BAD_INPUT, "the camera's eye and look_at are the same point");
    if (has_up && is_parallel(forward, camera->up))
        return mmk_fail(task, MMK_BAD_INPUT, "the camera's up lies along its line of sight");
    for (; is_parallel(forward, camera->up); up_axis = (up_axis + 1) % 3)
        camera->up = mmk_vec(up_axis == 0, up_axis == 1, up_axis == 2);
    if (!camera->has_eye)
        step_back(scene, options, size);
    camera->has_eye = camera->has_look_at = true;
    return mmk_length(camera->eye) < 1e3 * MMK_MAX_SCENE_COORDINATE ||
           mmk_fail(task, MMK_BAD_INPUT, "the camera's eye is too far from the origin");
}
