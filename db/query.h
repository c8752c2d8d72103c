// How the store's files talk to SQLite.
//
// `types` has a letter for each parameter: i for int, l for int64_t, d for double, s for text or
// NULL. Rows become JSON objects. A column named "name:json" is parsed, "name:bool" is a boolean,
// and "name:id" is a string.
#pragma once

#include "db/store.h"

#define SQL_NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"

enum { MOST_ATTEMPTS = 3 }; // of work that the service died in

cJSON *query_rows(store *db, const char *sql, const char *types, ...);
cJSON *query_row(store *db, const char *sql, const char *types, ...);
bool query_run(store *db, const char *sql, const char *types, ...);
