// Meshes that are read by a child process; see import/protocol.h.
#pragma once

#include "jobs/kind.h"

// "gltf", "glb", "3mf", "dae" or "fbx", by the file's content; NULL for any other file.
const char *imported_format(const char *file);
mmk_mesh *import_mesh(job *work, const job_input *source, const char *format);
