/* Writes the new files of a transaction into the run's folder. */
#include "txn/action.h"

#include "base/parallel.h"
#include "base/path.h"
#include "txn/confine.h"

#include <errno.h>

#define CONTENTS_PER_THREAD 16
#define CONTENTS_PER_INTERRUPT_CHECK 32
#define EXECUTE_BITS 0111U

typedef struct {
    Transaction *txn;
    GPtrArray *jobs; /* Action*: a new folder that was asked for, or the first with its Content. */
    StageWatcher watcher;
    void *data;
} Batch;

bool
check_not_interrupted(GError **error)
{
    return !interrupts_pending() || fail(error, E_CANCELLED, "interrupted");
}

bool
stage_begin(Transaction *txn, GError **error)
{
    if (txn->working)
        return true;
    if (!txn->guard->exclusive)
        return fail(error, E_INVALID, "this run may only read the workspace");
    interrupts_hold(&txn->interrupts);
    txn->working = true;
    return store_begin_work(&txn->guard->store, &txn->work, error);
}

/* Within a new folder an action takes its place in the folder's slot; else it gets its own. */
static void
assign_slot(Transaction *txn, Action *action, Action *parent)
{
    action->parent = parent;
    action->step.slot = parent != NULL ? parent->step.slot : txn->slots++;
    action->staged_name = parent != NULL
                              ? path_join(parent->staged_name, path_name(action->step.path))
                              : g_strdup(slot_staged(action->step.slot).text);
    g_ptr_array_add(txn->arrivals, action);
}

static bool need_parent(Transaction *txn, const char *path, Action **maker, GError **error);

/* `*maker` becomes the action that makes the folder, or NULL if it is there already. */
static bool
need_folder(Transaction *txn, const char *path, Action **maker, GError **error)
{
    Action *parent = NULL;

    *maker = NULL;
    if (*path == '\0' || g_str_equal(path, "/") || g_str_equal(path, OWN_FOLDER) ||
        g_hash_table_lookup_extended(txn->folders, path, NULL, (gpointer *)maker))
        return true;
    if (!need_parent(txn, path, &parent, error))
        return false;

    const Action *file = g_hash_table_lookup(txn->files, path);
    FsType found = file != NULL     ? (file->step.kind == STEP_REMOVE ? FS_ABSENT : FS_FILE)
                   : parent != NULL ? FS_ABSENT
                                    : fs_stamp_target(txn->guard->store.root.fd, path).type;
    if (found != FS_ABSENT && found != FS_FOLDER)
        return fail(error, E_CONFLICT, "%s is a file, where a folder is needed\nMove it away.",
                    path);
    if (found == FS_ABSENT) {
        *maker = action_new(txn, STEP_MAKE_FOLDER, path);
        assign_slot(txn, *maker, parent);
    }
    g_hash_table_insert(txn->folders, g_strdup(path), *maker);
    return true;
}

static bool
need_parent(Transaction *txn, const char *path, Action **maker, GError **error)
{
    g_autofree char *parent = path_parent(path);

    return need_folder(txn, parent, maker, error);
}

static bool
add_to_batch(Batch *batch, Action *action, GHashTable *last_with_content, GError **error)
{
    Action *folder = NULL;

    if (action->step.kind == STEP_MAKE_FOLDER) {
        if (!need_folder(batch->txn, action->step.path, &folder, error))
            return false;
        if (folder != NULL)
            g_ptr_array_add(batch->jobs, folder);
    } else if (action->content != NULL) {
        Action *last = g_hash_table_lookup(last_with_content, action->content);

        if (!need_parent(batch->txn, action->step.path, &folder, error))
            return false;
        if (folder != NULL && action->step.kind == STEP_REPLACE)
            return fail_changed(error, action);
        assign_slot(batch->txn, action, folder);
        if (last != NULL)
            last->same_content = action;
        else
            g_ptr_array_add(batch->jobs, action);
        g_hash_table_insert(last_with_content, action->content, action);
    }
    return true;
}

static bool
gather_batch(Batch *batch, GError **error)
{
    Transaction *txn = batch->txn;
    g_autoptr(Fence) fence = fence_new(txn->guard->store.workspace);
    g_autoptr(GHashTable) last_with_content = g_hash_table_new(NULL, NULL);

    if (txn->twice != NULL)
        return fail(error, E_CONFLICT, "%s would be written twice in one run", txn->twice);
    for (guint i = txn->staged, asked = txn->queue->len; i < asked; i++) {
        Action *action = txn->queue->pdata[i];

        if (!fence_check(fence, &action->step, error) ||
            !add_to_batch(batch, action, last_with_content, error))
            return false;
    }
    txn->staged = txn->queue->len;
    return true;
}

static bool
stage_folder(const Transaction *txn, Action *folder, GError **error)
{
    if (folder == NULL || g_atomic_int_get(&folder->exists))
        return true;
    if (!stage_folder(txn, folder->parent, error))
        return false;
    if (mkdirat(txn->work.fd, folder->staged_name, 0777) != 0 && errno != EEXIST)
        return fail_errno(error, "create", folder->step.path);
    g_atomic_int_set(&folder->exists, 1);
    return true;
}

static guint
choose_mode(const Action *action)
{
    bool executable = action->flags & PUT_EXECUTABLE;
    guint mode = action->seen.type == FS_FILE ? action->seen.mode : 0666;

    if (action->flags & PUT_PRIVATE)
        mode = 0600;
    if (!executable)
        return mode & ~EXECUTE_BITS;
    return (mode & EXECUTE_BITS) != 0 ? mode : mode | ((mode >> 2) & EXECUTE_BITS);
}

static bool
stage_file(const Transaction *txn, Action *action, GBytes *bytes, GError **error)
{
    NewFile how = {
        .mode = choose_mode(action),
        .exact_mode = action->seen.type == FS_FILE,
        .mtime_ns = txn->journal->mtime_ns,
        .will_sync = action->flags & PUT_DURABLE,
    };

    if (!stage_folder(txn, action->parent, error))
        return false;
    if (!folder_write(&txn->work, action->staged_name, slice_of_bytes(bytes), &how,
                      &action->staged))
        return fail_errno(error, "write", action->step.path);
    action->step.inode = action->staged.inode;
    return true;
}

static bool
stage_job(guint index, void *data, GError **error)
{
    const Batch *batch = data;
    Action *first = batch->jobs->pdata[index];
    Digest digest;

    if (index % CONTENTS_PER_INTERRUPT_CHECK == 0 && !check_not_interrupted(error))
        return false;
    if (first->content == NULL)
        return stage_folder(batch->txn, first, error);

    g_autoptr(GBytes) bytes = content_read_hashed(first->content, &digest, error);
    if (bytes == NULL)
        return false;
    for (Action *action = first; action != NULL; action = action->same_content) {
        action->step.digest = digest;
        if (!stage_file(batch->txn, action, bytes, error))
            return false;
    }
    if (batch->watcher != NULL)
        batch->watcher(&digest, bytes, batch->data);
    return true;
}

bool
transaction_stage(Transaction *txn, StageWatcher watcher, void *data, GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    Batch batch = {txn, jobs, watcher, data};

    if (!gather_batch(&batch, error))
        return false;
    return jobs->len == 0 ||
           (stage_begin(txn, error) &&
            parallel_for(jobs->len, CONTENTS_PER_THREAD, stage_job, &batch, error));
}
