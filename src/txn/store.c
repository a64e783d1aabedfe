#include "txn/store.h"

#include "base/path.h"
#include "txn/os.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define STATE_NAME ".state"
#define IGNORE_NAME ".gitignore"
#define IGNORE_TEXT "*\n"
#define STORE_NAME_LENGTH 16
#define STAGED_PREFIX "next-"
#define PRUNED_NAME "pruned"

/* A first run builds .openpackage/ under this name and takes it down there, so that no kill can
 * leave one behind that looks like the user's. The mark in the store says that it is ours. */
#define SCAFFOLD_NAME OWN_FOLDER ".outfit-new"
#define FIRST_MARK "made-openpackage"

bool
store_open(Store *store, const Workspace *workspace, GError **error)
{
    store->workspace = workspace;
    return folder_open(&store->root, NULL, workspace->root) ||
           fail_errno(error, "open", workspace->root);
}

void
store_close(Store *store)
{
    folder_close(&store->own);
    folder_close(&store->root);
}

static bool
open_openpackage(const Store *store, Folder *folder, GError **error)
{
    if (folder_open(folder, &store->root, OWN_FOLDER))
        return true;
    if (errno == ENOENT)
        return fail_errno(error, "open", OWN_FOLDER);

    g_autofree char *link = folder_path(&store->root, OWN_FOLDER);
    g_autofree char *real = fs_real_path(link);
    if (real == NULL)
        return fail_errno(error, "open", OWN_FOLDER);
    const char *inside = path_below(real, store->root.path);
    if (store->workspace->scope == SCOPE_PROJECT && (inside == NULL || !path_is_safe(inside)))
        return fail(error, E_UNSAFE,
                    OWN_FOLDER " is a link to %s, where a project run does not write\n"
                               "Replace the link with a folder.",
                    real);
    return folder_open(folder, NULL, real) || fail_errno(error, "open", OWN_FOLDER);
}

static char *
store_name(const Folder *state)
{
    g_autofree char *identity = os_file_identity(state->fd, IGNORE_NAME);

    if (identity == NULL)
        return NULL;
    Digest digest = digest_of_string(identity);
    return g_strndup(digest_hex(&digest).text, STORE_NAME_LENGTH);
}

void
store_find(Store *store)
{
    g_auto(Folder) openpackage = {0};
    g_auto(Folder) state = {0};

    folder_close(&store->own);
    if (!open_openpackage(store, &openpackage, NULL) ||
        !folder_open(&state, &openpackage, STATE_NAME))
        return;
    g_autofree char *name = store_name(&state);
    if (name != NULL)
        folder_open(&store->own, &state, name);
}

static bool
make_and_open(Folder *folder, const Folder *parent, const char *name, mode_t mode)
{
    return (mkdirat(parent->fd, name, mode) == 0 || errno == EEXIST) &&
           folder_open(folder, parent, name);
}

static bool
make_store(const Folder *openpackage, Folder *own)
{
    g_auto(Folder) state = {0};
    FsType found = fs_stamp(openpackage->fd, STATE_NAME).type;
    /* Written out at once: were it empty after a power cut, git would see the folder. */
    NewFile how = {.mode = 0666, .will_sync = true};

    if (found != FS_ABSENT && found != FS_FOLDER && unlinkat(openpackage->fd, STATE_NAME, 0) != 0)
        return false;
    if (!make_and_open(&state, openpackage, STATE_NAME, 0777) ||
        (found == FS_FOLDER && !folder_remove_tree(&state, IGNORE_NAME)) ||
        !folder_write(&state, IGNORE_NAME, slice_of(IGNORE_TEXT), &how, NULL))
        return false;
    g_autofree char *name = store_name(&state);
    return name != NULL && make_and_open(own, &state, name, 0777);
}

bool
store_ensure(Store *store, GError **error)
{
    g_auto(Folder) openpackage = {0};

    if (store->own.path == NULL)
        store_find(store); /* Another reader may have made it. */
    return store->own.path != NULL ||
           (open_openpackage(store, &openpackage, error) &&
            (make_store(&openpackage, &store->own) || fail_errno(error, "write", STATE_PATH)));
}

bool
store_has_work(const Store *store)
{
    if (store->own.path == NULL)
        return fs_stamp(store->root.fd, SCAFFOLD_NAME).type == FS_FOLDER;
    return fs_stamp(store->own.fd, WORK_NAME).type != FS_ABSENT;
}

bool
store_has_journal(const Store *store)
{
    return store->own.path != NULL &&
           fs_stamp(store->own.fd, WORK_NAME "/" JOURNAL_NAME).type != FS_ABSENT;
}

static bool
make_openpackage(Store *store)
{
    g_auto(Folder) scaffold = {0};
    g_auto(Folder) own = {0};

    if (!make_and_open(&scaffold, &store->root, SCAFFOLD_NAME, 0777) ||
        !make_store(&scaffold, &own) ||
        !folder_write(&own, FIRST_MARK, slice_of(""), &(NewFile){.mode = 0666}, NULL) ||
        mkdirat(own.fd, WORK_NAME, 0700) != 0 ||
        !folder_rename(&store->root, SCAFFOLD_NAME, &store->root, OWN_FOLDER, 0))
        return false;
    store_find(store);
    return store->own.path != NULL;
}

bool
store_begin_work(Store *store, Folder *work, GError **error)
{
    if (fs_stamp(store->root.fd, OWN_FOLDER).type == FS_ABSENT) {
        if (!make_openpackage(store))
            return fail_errno(error, "create", OWN_FOLDER);
    } else if (!store_ensure(store, error)) {
        return false;
    } else if (mkdirat(store->own.fd, WORK_NAME, 0700) != 0) { /* It will hold private files. */
        return fail_errno(error, "write in", STATE_PATH);
    }
    return folder_open(work, &store->own, WORK_NAME) || fail_errno(error, "open", STATE_PATH);
}

static bool
openpackage_is_unused(const Store *store)
{
    if (fs_stamp(store->own.fd, FIRST_MARK).type == FS_ABSENT)
        return false;
    g_autofree char *path = folder_path(&store->root, OWN_FOLDER);
    g_autoptr(GPtrArray) names = fs_list(path, NULL);
    g_autoptr(GPtrArray) runs = store_list(store, RUN_PREFIX);
    return length_of(names) == 1 && runs->len == 0;
}

/* The journal goes first, so that a run that is half deleted is never read. */
static bool
remove_work(const Store *store)
{
    return folder_remove_tree(&store->own, WORK_NAME "/" JOURNAL_NAME) &&
           folder_remove_tree(&store->own, WORK_NAME);
}

bool
store_end_work(Store *store, GError **error)
{
    if (store->own.path != NULL) {
        if (!openpackage_is_unused(store))
            return remove_work(store) || fail_errno(error, "clean up", STATE_PATH);
        if (!folder_rename(&store->root, OWN_FOLDER, &store->root, SCAFFOLD_NAME, 0))
            return fail_errno(error, "remove", OWN_FOLDER);
        folder_close(&store->own);
    }
    return folder_remove_tree(&store->root, SCAFFOLD_NAME) ||
           fail_errno(error, "remove", SCAFFOLD_NAME);
}

void
store_stage_cache(const Folder *work, const char *name, GBytes *bytes)
{
    g_autofree char *staged = g_strconcat(STAGED_PREFIX, name, NULL);

    if (!folder_write(work, staged, slice_of_bytes(bytes), &(NewFile){.mode = 0600}, NULL))
        unlinkat(work->fd, staged, 0);
}

bool
store_replace_cache(const Store *store, const Folder *work, const char *name)
{
    g_autofree char *cache = g_strconcat(CACHE_PREFIX, name, NULL);
    g_autofree char *staged = g_strconcat(STAGED_PREFIX, name, NULL);

    /* An empty file stands for a cache that did not exist. */
    if (!folder_rename(&store->own, cache, work, cache, 0) &&
        (errno != ENOENT ||
         !folder_write(work, cache, slice_of(""), &(NewFile){.mode = 0600}, NULL)))
        return false;
    /* Should the new one not have fitted, none is better than one that is out of date. */
    folder_rename(work, staged, &store->own, cache, 0);
    return true;
}

void
store_restore_caches(const Store *store, const Folder *work)
{
    g_autoptr(GPtrArray) names = fs_list(work->path, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        const char *name = names->pdata[i];

        if (!g_str_has_prefix(name, CACHE_PREFIX))
            continue;
        unlinkat(store->own.fd, name, 0);
        if (fs_stamp(work->fd, name).size > 0)
            folder_rename(work, name, &store->own, name, MOVE_REPLACE);
    }
}

GPtrArray *
store_list(const Store *store, const char *prefix)
{
    g_autoptr(GPtrArray) names = store->own.path == NULL ? NULL : fs_list(store->own.path, NULL);
    GPtrArray *found = strings_new();

    for (guint i = 0; i < length_of(names); i++) {
        if (g_str_has_prefix(names->pdata[i], prefix))
            g_ptr_array_add(found, g_strdup((char *)names->pdata[i] + strlen(prefix)));
    }
    return found;
}

Journal *
store_load_run(const Store *store, const char *number, GError **error)
{
    g_autofree char *path = g_strconcat(store->own.path, "/" RUN_PREFIX, number, NULL);

    return journal_load(path, error);
}

bool
store_keep_work(Store *store, GError **error)
{
    g_autoptr(GPtrArray) runs = store_list(store, RUN_PREFIX);
    const char *last = runs->len == 0 ? "0" : runs->pdata[runs->len - 1];
    guint64 number = g_ascii_strtoull(last, NULL, 10) + 1;
    g_autofree char *name = g_strdup_printf(RUN_PREFIX "%010" G_GUINT64_FORMAT, number);

    if (!folder_rename(&store->own, WORK_NAME, &store->own, name, 0))
        return fail_errno(error, "write in", STATE_PATH);
    /* Should this fail, the worst that a power cut can do is to roll the run back. */
    folder_sync(&store->own, "");
    return true;
}

static void
remove_foreign_state(const Store *store)
{
    g_autofree char *state = path_parent(store->own.path);
    g_autoptr(GPtrArray) names = fs_list(state, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = path_join(state, name);
        g_autofree char *journal = path_join(path, WORK_NAME "/" JOURNAL_NAME);

        if (g_str_equal(name, IGNORE_NAME) || g_str_equal(path, store->own.path))
            continue;
        if (fs_stamp(AT_FDCWD, journal).type == FS_ABSENT)
            fs_remove_tree(path, NULL);
        else
            notes_add(store->workspace->notes, NOTE_WARNING, NULL, path,
                      "holds the old files of a run that was interrupted in another copy of this "
                      "project; delete it once you miss nothing");
    }
}

void
store_prune(Store *store)
{
    g_autoptr(GPtrArray) runs = store_list(store, RUN_PREFIX);

    for (guint i = 0; i + RUNS_KEPT < runs->len; i++) {
        g_autofree char *name = g_strconcat(RUN_PREFIX, runs->pdata[i], NULL);

        /* Renamed first, so that a kill cannot leave half a run in the history. */
        if (folder_remove_tree(&store->own, PRUNED_NAME) &&
            folder_rename(&store->own, name, &store->own, PRUNED_NAME, 0))
            folder_remove_tree(&store->own, PRUNED_NAME);
    }
    remove_foreign_state(store);
}
