/* Journals a staged transaction and puts it in place. */
#include "txn/action.h"

#include "base/parallel.h"
#include "base/path.h"

#include <errno.h>
#include <unistd.h>

#define JOURNAL_DRAFT JOURNAL_NAME ".draft"
#define SYNCS_AT_ONCE 16

bool
fail_changed(GError **error, const Action *action)
{
    return fail(error, E_CHANGED,
                "%s was changed by another program during the run\nRun the command again.",
                action->step.path);
}

static bool
write_draft(Transaction *txn, const GPtrArray *actions)
{
    for (guint i = 0; i < actions->len; i++) {
        Step step = ((const Action *)actions->pdata[i])->step;

        step.path = g_strdup(step.path);
        g_array_append_val(txn->journal->steps, step);
    }
    g_autoptr(GString) text = journal_serialize(txn->journal);
    NewFile how = {.mode = 0600};
    return folder_write(&txn->work, JOURNAL_DRAFT, slice_of_string(text), &how, NULL) &&
           folder_sync(&txn->work, JOURNAL_DRAFT);
}

static void
stage_caches(const Transaction *txn)
{
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, txn->caches);
    for (gpointer name, bytes; g_hash_table_iter_next(&iter, &name, &bytes);)
        store_stage_cache(&txn->work, name, bytes);
}

enum {
    JOB_JOURNAL,
    JOB_CACHES,
    JOB_FIRST_FILE,
};

typedef struct {
    Transaction *txn;
    const GPtrArray *actions;
    GPtrArray *durable;
} Securing;

/* All that has to be written or synced before the swap, which the disk serves together. */
static bool
secure(guint index, void *data, GError **error)
{
    const Securing *securing = data;

    if (index == JOB_CACHES) {
        stage_caches(securing->txn);
        return true;
    }
    if (index == JOB_JOURNAL)
        return write_draft(securing->txn, securing->actions) ||
               fail_errno(error, "write in", STATE_PATH);
    const Action *action = securing->durable->pdata[index - JOB_FIRST_FILE];
    return folder_sync(&securing->txn->work, action->staged_name) ||
           fail_errno(error, "write", action->step.path);
}

static bool
write_journal(Transaction *txn, const GPtrArray *actions, GError **error)
{
    g_autoptr(GPtrArray) durable = g_ptr_array_new();

    for (guint i = 0; i < actions->len; i++) {
        if (((const Action *)actions->pdata[i])->flags & PUT_DURABLE)
            g_ptr_array_add(durable, actions->pdata[i]);
    }
    if (!parallel_wait(durable->len + JOB_FIRST_FILE, SYNCS_AT_ONCE, secure,
                       &(Securing){txn, actions, durable}, error))
        return false;
    return (folder_rename(&txn->work, JOURNAL_DRAFT, &txn->work, JOURNAL_NAME, MOVE_REPLACE) &&
            folder_sync(&txn->work, "")) ||
           fail_errno(error, "write in", STATE_PATH);
}

/* Whether `name` is the file that the caller saw. Renaming or linking it has changed its ctime. */
static bool
check_displaced(const Folder *folder, const char *name, const Action *action, GError **error)
{
    Stamp found = fs_stamp(folder->fd, name);

    found.ctime_ns = action->seen.ctime_ns;
    return stamp_equal(&found, &action->seen) || fail_changed(error, action);
}

static bool
move_in(Transaction *txn, Action *action, MoveFlags flags, GError **error)
{
    const Folder *root = &txn->guard->store.root;
    const char *path = action->step.path;

    if (folder_rename(&txn->work, action->staged_name, root, path, flags))
        return true;
    if (errno == EXDEV) {
        /* A slot that is still there tells recovery that its step was never taken. */
        SlotName copied = slot_copied(action->step.slot);

        action->copied = true;
        if (action->content == NULL || (action->flags & PUT_DURABLE))
            flags |= MOVE_DURABLE;
        if (folder_rename(&txn->work, action->staged_name, &txn->work, copied.text, 0) &&
            folder_copy(&txn->work, copied.text, root, path, journal_via(txn->journal).text, flags))
            return true;
    }
    if (errno == EEXIST || errno == ENOTEMPTY)
        return fail_changed(error, action);
    return fail_errno(error, "write", path);
}

/* Gives the old file a second name in the run's folder, where it cannot be moved there. */
static bool
duplicate_old(const Transaction *txn, const Action *action, GError **error)
{
    const Folder *root = &txn->guard->store.root;
    const char *path = action->step.path;
    SlotName old = slot_old(action->step.slot);

    if (linkat(root->fd, path, txn->work.fd, old.text, 0) != 0 &&
        !folder_copy(root, path, &txn->work, old.text, journal_via(txn->journal).text,
                     MOVE_DURABLE))
        return fail_errno(error, "back up", path);
    return check_displaced(root, path, action, error);
}

static bool
replace_file(Transaction *txn, Action *action, GError **error)
{
    if (os_exchange(txn->work.fd, action->staged_name, txn->guard->store.root.fd,
                    action->step.path))
        return check_displaced(&txn->work, action->staged_name, action, error);
    if (errno != ENOTSUP && errno != EXDEV)
        return fail_errno(error, "write", action->step.path);
    return duplicate_old(txn, action, error) && move_in(txn, action, MOVE_REPLACE, error);
}

static bool
remove_file(const Transaction *txn, const Action *action, GError **error)
{
    const Folder *root = &txn->guard->store.root;
    const char *path = action->step.path;
    SlotName old = slot_old(action->step.slot);

    if (folder_rename(root, path, &txn->work, old.text, MOVE_REPLACE))
        return check_displaced(&txn->work, old.text, action, error);
    if (errno != EXDEV)
        return fail_errno(error, "remove", path);
    return duplicate_old(txn, action, error) &&
           (unlinkat(root->fd, path, 0) == 0 || fail_errno(error, "remove", path));
}

/* A file with several names gets a new ctime when we move another of them. */
static bool
is_as_seen(const Transaction *txn, const Action *action)
{
    Stamp found = fs_stamp(txn->guard->store.root.fd, action->step.path);

    if (found.inode == action->seen.inode && g_hash_table_contains(txn->displaced, &found.inode))
        found.ctime_ns = action->seen.ctime_ns;
    g_hash_table_add(txn->displaced, (gpointer)&action->seen.inode);
    return stamp_equal(&found, &action->seen);
}

static bool
swap_one(Transaction *txn, Action *action, GError **error)
{
    const Step *step = &action->step;

    if (step->kind == STEP_MAKE_FOLDER || step->kind == STEP_CREATE)
        return action->parent != NULL || move_in(txn, action, 0, error);
    if (!is_as_seen(txn, action))
        return fail_changed(error, action);
    return step->kind == STEP_REPLACE ? replace_file(txn, action, error)
                                      : remove_file(txn, action, error);
}

/* The folders that go stand together in `actions`, and are removed together. */
static bool
swap_each(Transaction *txn, const GPtrArray *actions, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();

    for (guint i = 0; i < actions->len; i++) {
        Action *action = actions->pdata[i];

        if (action->step.kind == STEP_REMOVE_FOLDER) {
            g_ptr_array_add(folders, action->step.path);
            continue;
        }
        if (folders->len > 0 && !folder_remove_empty(&txn->guard->store.root, folders, error))
            return false;
        g_ptr_array_set_size(folders, 0);
        if (!swap_one(txn, action, error))
            return false;
    }
    return folder_remove_empty(&txn->guard->store.root, folders, error);
}

static bool
sync_folder_of(guint index, void *data, GError **error)
{
    const Securing *securing = data;
    const Action *action = securing->durable->pdata[index];
    g_autofree char *parent = path_parent(action->step.path);

    return folder_sync(&securing->txn->guard->store.root, parent) ||
           fail_errno(error, "write", action->step.path);
}

static bool
sync_durable_folders(Transaction *txn, const GPtrArray *actions, GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) one_of_each = g_ptr_array_new();

    for (guint i = 0; i < actions->len; i++) {
        Action *action = actions->pdata[i];

        if ((action->flags & PUT_DURABLE) &&
            g_hash_table_add(folders, path_parent(action->step.path)))
            g_ptr_array_add(one_of_each, action);
    }
    return parallel_wait(one_of_each->len, SYNCS_AT_ONCE, sync_folder_of,
                         &(Securing){txn, actions, one_of_each}, error);
}

static bool
replace_caches(const Transaction *txn, GError **error)
{
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, txn->caches);
    for (gpointer name; g_hash_table_iter_next(&iter, &name, NULL);) {
        if (!store_replace_cache(&txn->guard->store, &txn->work, name))
            return fail_errno(error, "write in", STATE_PATH);
    }
    return true;
}

bool
swap_all(Transaction *txn, const GPtrArray *actions, GError **error)
{
    return write_journal(txn, actions, error) && check_not_interrupted(error) &&
           swap_each(txn, actions, error) && sync_durable_folders(txn, actions, error) &&
           replace_caches(txn, error) && store_keep_work(&txn->guard->store, error);
}
