#include "base/json.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

cJSON *json_parse(const char *text, size_t length, problem *trouble) {
    const char *stop = text;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length + 1, &stop, true);
    if (!value)
        set_problem(trouble, PROBLEM_BAD_INPUT, "not valid JSON, at offset %td", stop - text);
    return value;
}

// cJSON would print some doubles one bit off, so they are handed to it as raw text.
static void prepare(cJSON *value) {
    if (value->string)
        repair_utf8(value->string);
    if (cJSON_IsString(value))
        repair_utf8(value->valuestring);
    if (cJSON_IsNumber(value) && isfinite(value->valuedouble)) {
        value->type = cJSON_Raw;
        value->valuestring = strdup(format_exact(value->valuedouble).text);
    }
    for (cJSON *child = value->child; child; child = child->next)
        prepare(child);
}

char *json_print(const cJSON *value) {
    cJSON *copy = cJSON_Duplicate(value, true);
    if (copy)
        prepare(copy);
    char *text = cJSON_PrintUnformatted(copy);
    cJSON_Delete(copy);
    return text;
}

mmk_vec3 json_vector(const cJSON *object, const char *key, int first) {
    mmk_vec3 vector;
    for (int i = 0; i < 3; i++)
        vector.at[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(json_get(object, key), first + i));
    return vector;
}

void json_add_vector(cJSON *object, const char *key, mmk_vec3 vector) {
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray(vector.at, 3));
}

void json_set(cJSON *object, const char *key, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

void json_add_copy(cJSON *object, const char *key, const cJSON *value) {
    cJSON_AddItemToObject(object, key, value ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
}
