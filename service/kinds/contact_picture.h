// What pictures of two meshes in contact share. A contact is often hidden, in a bore or between two
// faces, so meshes are see-through and markers stand in front.
#pragma once

#include <meshmark/render.h>

enum { STATIC_COLOR = 0x8fb3d9, MOVING_COLOR = 0xf0b24a, CONTACT_COLOR = 0xe0231d };

mmk_material see_through(uint32_t color, double share);
// Fixes the camera, so it comes after the meshes. `size` is a marker's share of the picture's side.
bool add_markers(mmk_task *task, mmk_scene *scene, const mmk_vec3 *places, size_t count,
                 double size, uint32_t color);
