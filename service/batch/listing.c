// Finds the meshes, and names their outputs.
#include "batch/batch.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_mesh_name(const char *name) {
    static const char *const extensions[] = {".obj", ".stl", ".ply", ".off", ".gltf",
                                             ".glb", ".3mf", ".dae", ".fbx"};
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (mmk_has_extension(name, extensions[i]))
            return true;
    return false;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool add_item(batch *work, const FTSENT *found, problem *trouble) {
    if ((work->item_count & (work->item_count - 1)) == 0) { // room doubles at each power of two
        batch_item *items = reallocarray(work->items, 2 * work->item_count + 1, sizeof *items);
        if (!items)
            return refuse_errno(trouble, "list", work->source);
        work->items = items;
    }
    const char *relative = found->fts_path + strlen(work->source);
    batch_item *item = &work->items[work->item_count];
    *item = (batch_item){.input = strdup(relative + strspn(relative, "/"))};
    if (!item->input)
        return refuse_errno(trouble, "list", work->source);
    work->item_count++;
    if (found->fts_info == FTS_DNR)
        item->entry = entry_of(
            item, "failed",
            phrase_of("%s: cannot list the folder: %s", item->input, strerror(found->fts_errno))
                .text);
    else
        item->stem_length = (int)(strrchr(item->input, '.') - item->input);
    item->bytes = found->fts_info == FTS_F ? found->fts_statp->st_size : 0;
    return true;
}

// Links are followed, since data sets are often made of them. Hidden names are passed over: macOS
// leaves a "._part.obj" beside every "part.obj".
static bool walk(batch *work, const struct stat *target, problem *trouble) {
    FTS *tree = fts_open((char *[]){(char *)work->source, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool done = tree || refuse_errno(trouble, "list", work->source);
    for (FTSENT *found; done && (found = fts_read(tree));) {
        int info = found->fts_info;
        if (found->fts_level == 0 && info == FTS_DNR)
            done = refuse(trouble, PROBLEM_BAD_INPUT, "cannot list %s: %s", work->source,
                          strerror(found->fts_errno));
        else if (found->fts_level == 0 || info == FTS_DP || info == FTS_DC)
            continue;
        else if (*found->fts_name == '.' ||
                 (info == FTS_D && is_same_file(found->fts_statp, target)))
            fts_set(tree, found, FTS_SKIP);
        else if (info == FTS_DNR || (info != FTS_D && is_mesh_name(found->fts_name)))
            done = add_item(work, found, trouble);
        else
            work->ignored_count += info != FTS_D;
    }
    if (tree)
        fts_close(tree);
    return done;
}

static int by_input(const void *a, const void *b) {
    return strcmp(((const batch_item *)a)->input, ((const batch_item *)b)->input);
}

// a.obj and a.stl cannot both become a.npy; they become a.obj.npy and a.stl.npy. All names that
// start with "a." are neighbours in the sorted list.
static void keep_outputs_apart(batch *work) {
    for (batch_item *item = work->items, *end = item + work->item_count; item < end; item++) {
        const char *dot = strrchr(item->input, '.');
        size_t stem = dot ? (size_t)(dot - item->input) : 0, whole = strlen(item->input);
        for (batch_item *other = item + 1;
             dot && other < end && strncmp(item->input, other->input, stem + 1) == 0; other++) {
            size_t other_stem = (size_t)(strrchr(other->input, '.') - other->input);
            if (other_stem == stem)
                item->stem_length = (int)whole;
            if (other_stem == stem ||
                (other_stem == whole && strncmp(item->input, other->input, whole) == 0))
                other->stem_length = (int)strlen(other->input);
        }
    }
}

bool batch_list(batch *work, problem *trouble) {
    struct stat source, target = {0};
    if (stat(work->source, &source) != 0 || !S_ISDIR(source.st_mode))
        return refuse(trouble, PROBLEM_BAD_INPUT,
                      "--output-dir needs a folder as its input, and %s is not one", work->source);
    stat(work->target, &target);
    for (size_t i = 0; i < work->format_count; i++)
        if (is_same_file(&source, &target) && is_mesh_name(work->formats[i]->extension))
            return refuse(trouble, PROBLEM_BAD_INPUT,
                          "%s outputs would mix with the inputs: choose another --output-dir",
                          work->formats[i]->extension);
    if (!walk(work, &target, trouble))
        return false;
    if (work->item_count == 0)
        return refuse(trouble, PROBLEM_BAD_INPUT, "there is no mesh file in %s", work->source);
    qsort(work->items, work->item_count, sizeof *work->items, by_input);
    keep_outputs_apart(work);
    return true;
}

path batch_output(const batch *work, const batch_item *item, size_t format) {
    return path_of("%.*s%s", item->stem_length, item->input, work->formats[format]->extension);
}
