#include "txn/action.h"

#include "base/path.h"
#include "txn/rollback.h"

/* Files are dated this far back, which is more than a tick of any clock that dates files. An edit
 * therefore always changes their time, and their stamps can be trusted at once. */
#define BACKDATE_US 20000

static void
action_free(gpointer data)
{
    Action *action = data;

    g_free(action->step.path);
    g_free(action->staged_name);
    content_unref(action->content);
    g_free(action);
}

Transaction *
transaction_begin(Guard *guard, const char *label)
{
    Transaction *txn = g_new0(Transaction, 1);

    txn->guard = guard;
    txn->journal =
        journal_new(label, guard_boot_id(guard), (g_get_real_time() - BACKDATE_US) * 1000);
    txn->queue = g_ptr_array_new_with_free_func(action_free);
    txn->files = g_hash_table_new(text_hash, g_str_equal);
    txn->folders = g_hash_table_new_full(text_hash, g_str_equal, g_free, NULL);
    txn->displaced = g_hash_table_new(g_int64_hash, g_int64_equal);
    txn->caches =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    txn->arrivals = g_ptr_array_new();
    return txn;
}

static bool
abandon(Transaction *txn, GError **error)
{
    bool clean = !txn->working || rollback_work(&txn->guard->store, error);

    txn->working = false;
    folder_close(&txn->work);
    interrupts_release(&txn->interrupts);
    return clean;
}

void
transaction_free(Transaction *txn)
{
    if (txn == NULL)
        return;
    abandon(txn, NULL);
    journal_free(txn->journal);
    g_hash_table_unref(txn->files);
    g_hash_table_unref(txn->folders);
    g_hash_table_unref(txn->displaced);
    g_hash_table_unref(txn->caches);
    g_ptr_array_unref(txn->arrivals);
    g_ptr_array_unref(txn->queue);
    g_free(txn->twice);
    g_free(txn);
}

/* Paths within the root are journalled relative to it, so that the project can be moved. */
static const char *
journal_path(const Transaction *txn, const char *path)
{
    const char *inside = *path == '/' ? path_below(path, txn->guard->store.root.path) : NULL;

    return inside != NULL ? inside : path;
}

Action *
action_new(Transaction *txn, StepKind kind, const char *path)
{
    Action *action = g_new0(Action, 1);

    action->step.kind = kind;
    action->step.path = g_strdup(journal_path(txn, path));
    g_ptr_array_add(txn->queue, action);
    return action;
}

static Action *
queue_file(Transaction *txn, StepKind kind, const char *path, const Stamp *seen)
{
    Action *action = action_new(txn, kind, path);

    action->seen = *seen;
    if (!g_hash_table_insert(txn->files, action->step.path, action) && txn->twice == NULL)
        txn->twice = g_strdup(path);
    return action;
}

void
transaction_put(Transaction *txn, const char *path, Content *content, PutFlags flags,
                const Stamp *seen)
{
    bool replaces = seen->type != FS_ABSENT && seen->type != FS_FOLDER;
    Action *action = queue_file(txn, replaces ? STEP_REPLACE : STEP_CREATE, path, seen);

    action->content = content_ref(content);
    action->flags = flags;
}

void
transaction_remove(Transaction *txn, const char *path, const Stamp *seen)
{
    if (seen->type != FS_ABSENT && seen->type != FS_FOLDER)
        queue_file(txn, STEP_REMOVE, path, seen);
}

void
transaction_make_folder(Transaction *txn, const char *path)
{
    action_new(txn, STEP_MAKE_FOLDER, path);
}

void
transaction_remove_folder(Transaction *txn, const char *path)
{
    action_new(txn, STEP_REMOVE_FOLDER, path);
}

void
transaction_put_cache(Transaction *txn, const char *name, GBytes *bytes)
{
    g_hash_table_insert(txn->caches, g_strdup(name), g_bytes_ref(bytes));
}

static int
compare_removals(gconstpointer a, gconstpointer b)
{
    const Step *first = &(*(Action *const *)a)->step;
    const Step *second = &(*(Action *const *)b)->step;

    if (first->kind != second->kind)
        return (int)first->kind - (int)second->kind;
    return strcmp(second->path, first->path); /* A folder follows those within it. */
}

/* Removals come first, to make room for a folder where a file was, and the other way round. */
static GPtrArray *
order_actions(Transaction *txn)
{
    GPtrArray *actions = g_ptr_array_sized_new(txn->queue->len);

    for (guint i = 0; i < txn->queue->len; i++) {
        Action *action = txn->queue->pdata[i];
        Step *step = &action->step;

        if (step->kind == STEP_REMOVE_FOLDER) {
            Stamp found = fs_stamp(txn->guard->store.root.fd, step->path);

            if (found.type != FS_FOLDER || g_hash_table_contains(txn->folders, step->path))
                continue;
            step->mode = found.mode;
        } else if (step->kind != STEP_REMOVE) {
            continue;
        }
        step->slot = txn->slots++;
        g_ptr_array_add(actions, action);
    }
    g_ptr_array_sort(actions, compare_removals);
    g_ptr_array_extend(actions, txn->arrivals, NULL, NULL);
    return actions;
}

static bool
stage_and_swap(Transaction *txn, GError **error)
{
    if (!transaction_stage(txn, NULL, NULL, error))
        return false;
    g_autoptr(GPtrArray) actions = order_actions(txn);
    if (actions->len == 0)
        return true;
    if (!stage_begin(txn, error) || !swap_all(txn, actions, error))
        return false;
    txn->working = false;
    store_prune(&txn->guard->store);
    return true;
}

bool
transaction_commit(Transaction *txn, GError **error)
{
    g_autoptr(GError) stuck = NULL;
    bool committed = stage_and_swap(txn, error);

    if (!abandon(txn, &stuck))
        error_advise(error, "Rolling back failed too: %s", stuck->message);
    return committed;
}

Stamp
transaction_stamp(const Transaction *txn, const char *path)
{
    const Action *action = g_hash_table_lookup(txn->files, journal_path(txn, path));
    const Action *outermost = action;

    if (action == NULL || action->content == NULL)
        return (Stamp){.type = FS_ABSENT};
    while (outermost->parent != NULL)
        outermost = outermost->parent;

    /* A rename changes the ctime of what is renamed, but not of the files within it. */
    Stamp staged = action->staged;
    Stamp stamp = action != outermost && !outermost->copied
                      ? staged
                      : fs_stamp(txn->guard->store.root.fd, action->step.path);
    bool backdated = txn->journal->mtime_ns % NS_PER_SECOND != 0 &&
                     stamp.mtime_ns == txn->journal->mtime_ns && stamp.size == staged.size;
    if (backdated) {
        stamp.racy = false;
        return stamp;
    }
    staged.racy = true;
    return staged;
}
