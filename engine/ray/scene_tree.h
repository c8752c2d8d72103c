// What the two bounding volume hierarchies share.
#pragma once

#include "bvh/bvh.h"
#include "ray/tracer.h"

// Its boxes are relative to the tracer's centre.
mmk_bvh *mmk_scene_tree(const mmk_tracer *tracer, const mmk_bvh_options *options);
