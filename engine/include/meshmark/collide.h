// Whether a mesh that moves along a path meets one that stands still, and how close it gets.
//
//   mmk_collider_create()  ->  mmk_collide()        exact
//   mmk_collide_voxels()                            conservative, and for shapes that change
#pragma once

#include <meshmark/path.h>
#include <meshmark/voxel.h>

#define MMK_DEFAULT_TOLERANCE 1e-6 // of the scene's size
#define MMK_DEFAULT_BUDGET 500000000
#define MMK_UNKNOWN_TRIANGLE UINT32_MAX

typedef enum mmk_contact_state {
    MMK_CLEAR,
    MMK_NEAR,         // clear, but closer than the margin
    MMK_TOUCHING,     // in contact no deeper than the tolerance
    MMK_INTERSECTING, // surfaces cross, or interiors overlap, by more
    MMK_CONTAINED,    // either mesh lies inside the other
    MMK_UNPROVED,     // between poses only: the budget ran out
} mmk_contact_state;

static inline bool mmk_overlaps(mmk_contact_state state) {
    return state == MMK_INTERSECTING || state == MMK_CONTAINED;
}

// MMK_NEAR is called "clear".
const char *mmk_contact_state_name(mmk_contact_state state);

// How the meshes stand at one place on the path.
typedef struct mmk_proximity {
    double place;
    mmk_contact_state state;
    double distance;               // 0 in contact; NaN if it was not measured
    mmk_vec3 on_static, on_moving; // in the world: the closest points, or a point of contact
    uint32_t static_triangle, moving_triangle; // which they lie on, if that is known
} mmk_proximity;

// A stretch of the path that is not clear.
typedef struct mmk_contact {
    mmk_contact_state state;
    mmk_proximity start;
    double end; // a place
} mmk_contact;

typedef struct mmk_collide_options {
    bool measure;        // find distances, not only states
    bool continuous;     // check the motion between poses too
    bool allow_touching; // touching is no collision, unless there is a margin
    double margin;       // in mesh units, as is the tolerance
    double tolerance;    // raised to what rounding allows; negative for the default
    uint64_t budget;     // the tests of boxes and triangles that one segment may take
} mmk_collide_options;

mmk_collide_options mmk_collide_defaults(void);

// What voxels tell of one pose.
typedef struct mmk_voxel_overlap {
    uint64_t voxels; // that both meshes occupy
    bool missed;     // by raster voxels, though conservative ones collide
} mmk_voxel_overlap;

typedef struct mmk_collision {
    mmk_proximity *poses; // one for each of the path's
    mmk_contact *contacts;
    size_t pose_count, colliding_poses, contact_count;
    bool collides;
    bool open[2];          // the static and the moving mesh: has it a piece with no inside?
    mmk_proximity first;   // the first collision, if there is one
    mmk_proximity closest; // the least clearance; its distance is NaN if that is not known
    double tolerance;      // as it was used
    uint64_t box_tests, triangle_tests, samples; // samples are places looked at between poses

    // Only from mmk_collide_voxels().
    mmk_voxel_overlap *overlaps; // one for each pose
    mmk_grid *overlap;           // the colliding voxels where there are most
    double overlap_place;
} mmk_collision;

void mmk_collision_free(mmk_collision *collision);
uint64_t mmk_collision_digest(const mmk_collision *collision);

// The longest side of either mesh's box.
double mmk_scene_size(const mmk_mesh *fixed, const mmk_mesh *moving);

// Two meshes, ready for queries; they must outlive it. A `naive` one has no trees, and tests all
// pairs of triangles.
typedef struct mmk_collider mmk_collider;
mmk_collider *mmk_collider_create(mmk_task *task, const mmk_mesh *fixed, const mmk_mesh *moving,
                                  bool naive);
void mmk_collider_free(mmk_collider *collider);

mmk_collision *mmk_collide(mmk_task *task, const mmk_collider *collider, const mmk_path *path,
                           const mmk_collide_options *options);

typedef struct mmk_voxel_collide_options {
    double voxel_size;
    double margin;
    bool continuous;
    bool raster;              // voxelize as a graphics pipeline would, which misses collisions
    const mmk_vec3 *morph_to; // optional: where the moving vertices are by the path's last time
    mmk_device *device;       // optional: opened for MMK_VOXEL_KERNELS, to voxelize on
} mmk_voxel_collide_options;

// Every contact is called intersecting.
mmk_collision *mmk_collide_voxels(mmk_task *task, const mmk_mesh *fixed, const mmk_mesh *moving,
                                  const mmk_path *path, const mmk_voxel_collide_options *options);

// Where each vertex of a mesh lies in another shape of it, which `name` is for messages.
mmk_vec3 *mmk_match_vertices(mmk_task *task, const mmk_mesh *mesh, const mmk_mesh *shape,
                             const char *name);
// The moving mesh as it stands in the world at a place; `morph_to` may be NULL. It shares all but
// its vertices, which go in `vertices`, with room for one more.
mmk_mesh mmk_place_mesh(const mmk_mesh *moving, const mmk_vec3 *morph_to, const mmk_path *path,
                        double place, mmk_vec3 *vertices);

typedef struct mmk_collision_check {
    size_t places; // that were checked
    size_t wrong;  // of those
    double worst_distance_error;
} mmk_collision_check;

// Holds a sample of the poses, and of places between them, to the naive method's answer. Of large
// meshes it takes a sample of the triangles too. Voxels may collide more, but not less.
bool mmk_check_collision(mmk_task *task, const mmk_mesh *fixed, const mmk_mesh *moving,
                         const mmk_vec3 *morph_to, const mmk_path *path,
                         const mmk_collide_options *options, const mmk_collision *collision,
                         mmk_collision_check *check);
