// How meshmark talks to meshmark-import, which reads the formats that need large libraries. It is a
// process of its own so that no file can crash or exhaust the service through them.
//
//   meshmark-import FORMAT MEMORY_BYTES [FOLDER]
//
// The file is standard input. Files that it refers to are opened only if they lie within FOLDER.
// The mesh goes to IMPORT_MESH as binary PLY. A JSON object goes to IMPORT_REPORT, with either
// `error`, or `up_axis`, `unit`, `single_precision` and `parts` (each a `name` and `first`
// triangle).
#pragma once

#define IMPORT_PROGRAM "meshmark-import"

enum { IMPORT_MESH = 3, IMPORT_REPORT = 4, IMPORT_SECONDS = 300 };
