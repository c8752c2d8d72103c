// Files and artifacts never change once they have their names, so a live folder can be copied
// without stopping its service.
#include "data/folder.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

// A file that has been deleted meanwhile is not needed.
static bool copy_file(const char *from, const char *to, problem *trouble) {
    FILE *in = fopen(from, "rbe");
    if (!in)
        return errno == ENOENT || refuse_errno(trouble, "read", from);
    draft copy = {0};
    ssize_t sent = -1;
    if (make_folders(folder_of(to).text, trouble) &&
        draft_open(&copy, folder_of(to).text, to, trouble)) {
        while ((sent = sendfile(fileno(copy.file), fileno(in), NULL, 1 << 30)) > 0) {
        }
        if (sent < 0)
            set_system_problem(trouble, "copy", from);
    }
    fclose(in);
    bool done = sent == 0 && draft_commit(&copy, to, true, trouble);
    draft_discard(&copy);
    return done;
}

static bool copy_new_files(const char *root, const char *target, problem *trouble) {
    path parts[] = {path_of("%s/files", root), path_of("%s/artifacts", root),
                    path_of("%s/token", root)};
    FTS *tree = fts_open((char *[]){parts[0].text, parts[1].text, parts[2].text, NULL},
                         FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool done = tree || refuse_errno(trouble, "list", root);
    for (FTSENT *found; done && (found = fts_read(tree));) {
        path copy = path_of("%s%s", target, found->fts_path + strlen(root));
        if (found->fts_info == FTS_DNR && found->fts_errno != ENOENT)
            done = refuse(trouble, PROBLEM_FAILED, "cannot list %s: %s", found->fts_path,
                          strerror(found->fts_errno));
        else if (found->fts_info == FTS_F && *found->fts_name != '.' &&
                 access(copy.text, F_OK) != 0)
            done = copy_file(found->fts_path, copy.text, trouble);
    }
    if (tree)
        fts_close(tree);
    return done;
}

// Files are copied before the store's snapshot, for those deleted soon after it, and again after
// it, for those added meanwhile. The store comes into place last, so a copy that has one is whole.
bool data_back_up(const char *root, const char *target, problem *trouble) {
    path snapshot = path_of("%s/meshmark.db.part", target),
         name = path_of("%s/meshmark.db", target);
    if (!data_has_store(root, trouble))
        return false;
    if (rmdir(target) != 0 && errno != ENOENT && errno != EBUSY)
        return refuse(trouble, PROBLEM_BAD_INPUT, "%s must be a new or empty folder", target);
    if (access(name.text, F_OK) == 0)
        return refuse(trouble, PROBLEM_BAD_INPUT, "%s holds a store already", target);
    store *db = data_open_store(root, trouble);
    bool done =
        db && make_private_folder(target, trouble) && copy_new_files(root, target, trouble) &&
        (store_snapshot(db, snapshot.text) || store_failed(trouble)) &&
        copy_new_files(root, target, trouble) && sync_path(snapshot.text, trouble) &&
        (rename(snapshot.text, name.text) == 0 || refuse_errno(trouble, "write", name.text)) &&
        sync_path(target, trouble);
    store_close(db);
    return done;
}
