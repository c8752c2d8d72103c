// cJSON, with its traps closed: keys match by case, numbers print exactly, text is valid UTF-8, and
// nothing may follow a parsed value.
#pragma once

#include "base/problem.h"

#include <cjson/cJSON.h>
#include <meshmark/vec.h>

// `text` is followed by a NUL.
cJSON *json_parse(const char *text, size_t length, problem *trouble);
char *json_print(const cJSON *value); // free() it

// NULL if the member is absent or null.
static inline cJSON *json_get(const cJSON *object, const char *key) {
    cJSON *member = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(member) ? NULL : member;
}

// These give NULL, 0 or false if the member is absent or of another type.
static inline const char *json_text(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_get(object, key));
}

static inline const char *json_text_or(const cJSON *object, const char *key, const char *fallback) {
    return json_text(object, key) ? json_text(object, key) : fallback;
}

static inline double json_number(const cJSON *object, const char *key) {
    const cJSON *member = json_get(object, key);
    return member && cJSON_IsNumber(member) ? member->valuedouble : 0;
}

static inline bool json_flag(const cJSON *object, const char *key) {
    return cJSON_IsTrue(json_get(object, key));
}

// NULL if the array is empty.
static inline cJSON *json_last(const cJSON *array) {
    return array && array->child ? array->child->prev : NULL;
}

// Whether there was a value; deletes it.
static inline bool exists(cJSON *value) {
    bool is_there = value;
    cJSON_Delete(value);
    return is_there;
}

// The three numbers from `first` on, of a member that is an array of numbers.
mmk_vec3 json_vector(const cJSON *object, const char *key, int first);
void json_add_vector(cJSON *object, const char *key, mmk_vec3 vector);

// Adds or replaces a member, and takes over `value`.
void json_set(cJSON *object, const char *key, cJSON *value);
void json_add_copy(cJSON *object, const char *key, const cJSON *value);
