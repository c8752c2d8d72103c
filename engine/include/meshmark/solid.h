// What is inside a mesh, however dirty it is.
//
// A point is inside where the winding number has a magnitude of 0.5 or more (Jacobson, Kavan and
// Sorkine-Hornung, "Robust inside-outside segmentation using generalized winding numbers", 2013),
// once each piece faces the way that most of its area does. Pieces connect across edges that have
// exactly two faces. Coincident faces count once, and a piece of reversed pairs faces outwards.
#pragma once

#include <meshmark/mesh.h>

// The mesh must outlive it.
typedef struct mmk_solid mmk_solid;
mmk_solid *mmk_solid_create(mmk_task *task, const mmk_mesh *mesh);
void mmk_solid_free(mmk_solid *solid);

// By brute force: a sum over all faces.
double mmk_solid_winding_number(const mmk_solid *solid, mmk_vec3 point);
