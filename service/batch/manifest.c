// The manifest tells the user what became of each file, and tells a rerun what it may skip.
#include "batch/batch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

static int by_name(const void *name, const void *item) {
    return strcmp(name, ((const batch_item *)item)->input);
}

// A manifest that is absent or damaged only means that nothing is skipped.
void manifest_read(batch *work) {
    char *text = read_text_file(path_of("%s/" MANIFEST_NAME, work->target).text, &(problem){0});
    work->earlier_manifest = cJSON_Parse(text);
    free(text);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(work->earlier_manifest, "files")) {
        const char *name = json_text(entry, "input");
        batch_item *item =
            name ? bsearch(name, work->items, work->item_count, sizeof *item, by_name) : NULL;
        if (item)
            item->earlier = entry;
    }
}

// The parameters, less those that cannot change an output.
static cJSON *deciding_params(const batch *work) {
    cJSON *params = cJSON_Duplicate(work->order.params, true);
    for (const param_spec *spec = common_params; spec->name; spec++)
        if (!same_text(spec->name, "verify"))
            cJSON_DeleteItemFromObjectCaseSensitive(params, spec->name);
    return params;
}

cJSON *manifest_make(const batch *work) {
    cJSON *manifest = cJSON_CreateObject();
    cJSON_AddStringToObject(manifest, "kind", work->order.kind->name);
    cJSON_AddItemToObject(manifest, "params", deciding_params(work));
    cJSON_AddNumberToObject(manifest, "ignored", (double)work->ignored_count);
    cJSON *files = cJSON_AddArrayToObject(manifest, "files");
    for (const batch_item *item = work->items; item < work->items + work->item_count; item++) {
        cJSON *entry = item->entry     ? cJSON_Duplicate(item->entry, true)
                       : item->earlier ? cJSON_Duplicate(item->earlier, true)
                                       : entry_of(item, "pending", NULL);
        if (!item->entry)
            json_set(entry, "status", cJSON_CreateString("pending"));
        cJSON_AddItemToArray(files, entry);
    }
    return manifest;
}

bool manifest_write(const batch *work, const cJSON *manifest, problem *trouble) {
    path name = path_of("%s/" MANIFEST_NAME, work->target);
    draft pending;
    if (!draft_open(&pending, work->target, name.text, trouble))
        return false;
    char *text = json_print(manifest);
    fprintf(pending.file, "%s\n", text ? text : "");
    free(text);
    return draft_commit(&pending, name.text, false, trouble);
}

phrase recipe_hash(const batch *work, const char *input) {
    FILE *file = mmk_has_extension(input, ".gltf") ? NULL : fopen(input, "rbe");
    if (!file)
        return (phrase){""};
    cJSON *recipe = deciding_params(work);
    cJSON_AddStringToObject(recipe, "by",
                            phrase_of("%s " MESHMARK_VERSION, work->order.kind->name).text);
    char *text = json_print(recipe), piece[1 << 16];
    uint64_t hash = text ? XXH3_64bits(text, strlen(text)) : 0;
    for (size_t length; (length = fread(piece, 1, sizeof piece, file)) > 0;)
        hash = XXH3_64bits_withSeed(piece, length, hash);
    bool is_whole = text && !ferror(file);
    fclose(file);
    free(text);
    cJSON_Delete(recipe);
    return is_whole ? phrase_of("%016" PRIx64, hash) : (phrase){""};
}

// Changes when an output is renamed, removed or written again, even by a run that was then killed.
static phrase output_stamp(const batch *work, const batch_item *item) {
    uint64_t hash = 0;
    for (size_t i = 0; i < work->format_count; i++) {
        struct stat status;
        path name = batch_output(work, item, i);
        if (stat(path_of("%s/%s", work->target, name.text).text, &status) != 0)
            return phrase_of("absent");
        const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        hash = XXH3_64bits_withSeed(facts, sizeof facts,
                                    XXH3_64bits_withSeed(name.text, strlen(name.text), hash));
    }
    return phrase_of("%016" PRIx64, hash);
}

bool outputs_are_ours(const batch *work, const batch_item *item) {
    return same_text(json_text(item->earlier, "stamp"), output_stamp(work, item).text);
}

cJSON *entry_of(const batch_item *item, const char *status, const char *error) {
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "input", item->input);
    cJSON_AddStringToObject(entry, "status", status);
    if (error)
        cJSON_AddStringToObject(entry, "error", error);
    return entry;
}

cJSON *entry_of_result(const batch *work, const batch_item *item, const cJSON *result,
                       const char *recipe) {
    cJSON *entry = entry_of(item, "done", NULL),
          *outputs = cJSON_AddArrayToObject(entry, "outputs");
    for (size_t i = 0; i < work->format_count; i++)
        cJSON_AddItemToArray(outputs, cJSON_CreateString(batch_output(work, item, i).text));
    const cJSON *figure;
    cJSON_ArrayForEach (figure, json_get(result, "summary"))
        json_add_copy(entry, figure->string, figure);
    json_add_copy(entry, "digest", json_get(result, "digest"));
    json_add_copy(entry, "warnings", json_get(result, "warnings"));
    cJSON_AddStringToObject(entry, "recipe", recipe);
    cJSON_AddStringToObject(entry, "stamp", output_stamp(work, item).text);
    return entry;
}
