#include "txn/rollback.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "txn/confine.h"
#include "txn/os.h"

#include <errno.h>
#include <unistd.h>

#define STEPS_PER_THREAD 64
#define ORIGINAL_SUFFIX ".outfit-orig"

typedef enum {
    VERDICT_NOTHING, /* The step was never taken, or is taken back already. */
    VERDICT_REVERT,
    VERDICT_EDITED,
} Verdict;

typedef struct {
    Verdict verdict;
    Stamp found;  /* At the step's path. */
    SlotName old; /* Where the earlier file is; "" if nowhere. */
} Finding;

struct Rollback {
    Store *store;
    char *name;
    Folder run;
    Journal *journal;
    bool rebooted;
    GHashTable *made; /* The paths of the files and folders that the run made. */
    Finding *findings;
};

void
rollback_free(Rollback *rollback)
{
    if (rollback == NULL)
        return;
    g_free(rollback->name);
    folder_close(&rollback->run);
    g_hash_table_unref(rollback->made);
    journal_free(rollback->journal);
    g_free(rollback->findings);
    g_free(rollback);
}

const Journal *
rollback_journal(const Rollback *rollback)
{
    return rollback->journal;
}

Journal *
rollback_take_journal(Rollback *rollback)
{
    return g_steal_pointer(&rollback->journal);
}

static bool
holds_what_was_put(const Rollback *rollback, const Step *step, const Stamp *found)
{
    if (found->type != FS_FILE)
        return false;
    if (rollback->rebooted && found->mtime_ns == rollback->journal->mtime_ns)
        return true; /* Whatever a power cut left of it. */
    g_autoptr(GBytes) bytes =
        fs_read_at(rollback->store->root.fd, step->path, LIMIT_FILE_BYTES, NULL);
    if (bytes == NULL)
        return false;
    Digest digest = digest_of_bytes(bytes);
    return digest_equal(&digest, &step->digest);
}

static GBytes *
read_file_or_link(const Folder *folder, const char *name)
{
    g_autofree char *path = folder_path(folder, name);
    char *target = g_file_read_link(path, NULL);

    return target != NULL ? g_bytes_new_take(target, strlen(target))
                          : fs_read(path, LIMIT_FILE_BYTES, NULL);
}

static bool
holds_old_file(const Rollback *rollback, const Step *step, const Finding *finding)
{
    g_autoptr(GBytes) old = read_file_or_link(&rollback->run, finding->old.text);
    g_autoptr(GBytes) now = read_file_or_link(&rollback->store->root, step->path);

    return old != NULL && now != NULL && g_bytes_equal(old, now);
}

static Verdict
judge_displaced(const Rollback *rollback, const Step *step, const Stamp *slot, Finding *finding)
{
    bool replaced = step->kind == STEP_REPLACE;

    if (replaced && slot->type != FS_ABSENT && slot->inode != step->inode)
        finding->old = slot_staged(step->slot);
    else if (fs_stamp(rollback->run.fd, slot_old(step->slot).text).type != FS_ABSENT)
        finding->old = slot_old(step->slot);
    else
        return VERDICT_NOTHING;

    if (finding->found.type == FS_ABSENT)
        return VERDICT_REVERT;
    if (replaced && holds_what_was_put(rollback, step, &finding->found))
        return VERDICT_REVERT;
    if (finding->found.type == FS_FOLDER && g_hash_table_contains(rollback->made, step->path))
        return VERDICT_REVERT;
    return holds_old_file(rollback, step, finding) ? VERDICT_NOTHING : VERDICT_EDITED;
}

static Verdict
judge(const Rollback *rollback, const Step *step, Finding *finding)
{
    Stamp slot = fs_stamp(rollback->run.fd, slot_staged(step->slot).text);
    bool swapped = slot.type == FS_ABSENT;
    FsType found = finding->found.type;

    switch (step->kind) {
    case STEP_REMOVE_FOLDER:
        return found == FS_FOLDER ? VERDICT_NOTHING : VERDICT_REVERT;
    case STEP_MAKE_FOLDER:
        return swapped && found == FS_FOLDER ? VERDICT_REVERT : VERDICT_NOTHING;
    case STEP_CREATE:
        if (!swapped || found == FS_ABSENT || found == FS_FOLDER)
            return VERDICT_NOTHING;
        return holds_what_was_put(rollback, step, &finding->found) ? VERDICT_REVERT
                                                                   : VERDICT_EDITED;
    default:
        return judge_displaced(rollback, step, &slot, finding);
    }
}

static bool
inspect_step(guint index, void *data, GError **error G_GNUC_UNUSED)
{
    Rollback *rollback = data;
    const Step *step = journal_step(rollback->journal, index);
    Finding *finding = &rollback->findings[index];

    finding->found = fs_stamp(rollback->store->root.fd, step->path);
    finding->verdict = judge(rollback, step, finding);
    return true;
}

Rollback *
rollback_prepare(Store *store, const char *name, GError **error)
{
    g_autoptr(Rollback) rollback = g_new0(Rollback, 1);
    g_autoptr(Fence) fence = fence_new(store->workspace);
    g_autofree char *boot_id = os_boot_id();

    rollback->store = store;
    rollback->name = g_strdup(name);
    rollback->made = g_hash_table_new(g_str_hash, g_str_equal);
    if (!folder_open(&rollback->run, &store->own, name)) {
        fail_errno(error, "read", STATE_PATH);
        return NULL;
    }
    rollback->journal = journal_load(rollback->run.path, error);
    if (rollback->journal == NULL)
        return NULL;
    rollback->rebooted = !g_str_equal(boot_id, rollback->journal->boot_id);

    guint count = rollback->journal->steps->len;
    for (guint i = 0; i < count; i++) {
        const Step *step = journal_step(rollback->journal, i);

        if (!fence_check(fence, step, error))
            return NULL;
        if (step->kind == STEP_MAKE_FOLDER || step->kind == STEP_CREATE)
            g_hash_table_add(rollback->made, step->path);
    }
    rollback->findings = g_new0(Finding, count);
    parallel_for(count, STEPS_PER_THREAD, inspect_step, rollback, NULL);
    return g_steal_pointer(&rollback);
}

static void
find_additions(const Rollback *rollback, const char *folder, GPtrArray *edits)
{
    g_autofree char *absolute = folder_path(&rollback->store->root, folder);
    g_autoptr(GPtrArray) names = fs_list(absolute, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *path = path_join(folder, names->pdata[i]);

        if (!g_hash_table_contains(rollback->made, path))
            g_ptr_array_add(edits, g_steal_pointer(&path));
    }
}

GPtrArray *
rollback_find_edits(const Rollback *rollback)
{
    GPtrArray *edits = strings_new();

    for (guint i = 0; i < rollback->journal->steps->len; i++) {
        const Step *step = journal_step(rollback->journal, i);
        Verdict verdict = rollback->findings[i].verdict;

        if (verdict == VERDICT_EDITED)
            g_ptr_array_add(edits, g_strdup(step->path));
        /* Outside the workspace, a folder is shared with other projects as a matter of course. */
        else if (verdict == VERDICT_REVERT && step->kind == STEP_MAKE_FOLDER && *step->path != '/')
            find_additions(rollback, step->path, edits);
    }
    strings_sort(edits);
    return edits;
}

static bool
make_parents(const Rollback *rollback, const char *path)
{
    g_autofree char *absolute = folder_path(&rollback->store->root, path);
    g_autofree char *parent = path_parent(absolute);

    return g_mkdir_with_parents(parent, 0777) == 0;
}

static bool
put_back(const Rollback *rollback, const char *old, const char *path, MoveFlags flags)
{
    const Folder *root = &rollback->store->root;

    if (folder_rename(&rollback->run, old, root, path, flags))
        return true;
    if (errno == ENOENT && make_parents(rollback, path) &&
        folder_rename(&rollback->run, old, root, path, flags))
        return true;
    return errno == EXDEV && folder_copy(&rollback->run, old, root, path,
                                         journal_via(rollback->journal).text, flags | MOVE_DURABLE);
}

static bool
keep_edit(const Rollback *rollback, const Step *step, const Finding *finding)
{
    Notes *notes = rollback->store->workspace->notes;

    if (*finding->old.text == '\0') {
        notes_add(notes, NOTE_WARNING, NULL, step->path, "was edited since, and is kept");
        return true;
    }
    g_autoptr(GString) beside = g_string_new(step->path);
    do
        g_string_append(beside, ORIGINAL_SUFFIX);
    while (fs_stamp(rollback->store->root.fd, beside->str).type != FS_ABSENT);
    notes_add(
        notes, NOTE_WARNING, NULL, step->path,
        "was edited since, and is kept; the older version is beside it, as *" ORIGINAL_SUFFIX);
    return put_back(rollback, finding->old.text, beside->str, 0);
}

static bool
restore_folder(const Rollback *rollback, const Step *step)
{
    int root = rollback->store->root.fd;

    if (mkdirat(root, step->path, step->mode) != 0)
        return errno == EEXIST || errno == ENOENT; /* Taken, or its parent was deleted since. */
    fchmodat(root, step->path, step->mode, 0);
    return true;
}

static bool
revert(const Rollback *rollback, const Step *step, const Finding *finding)
{
    int root = rollback->store->root.fd;

    if (step->kind == STEP_REMOVE_FOLDER)
        return restore_folder(rollback, step);

    Stamp now = fs_stamp(root, step->path);
    bool untouched =
        now.type == FS_ABSENT || (now.type != FS_FOLDER && stamp_equal(&now, &finding->found));
    if (finding->verdict == VERDICT_EDITED || !untouched)
        return keep_edit(rollback, step, finding);
    if (step->kind == STEP_CREATE)
        return unlinkat(root, step->path, 0) == 0 || errno == ENOENT;
    return put_back(rollback, finding->old.text, step->path, MOVE_REPLACE);
}

static bool
revert_step(const Rollback *rollback, guint index, GError **error)
{
    const Step *step = journal_step(rollback->journal, index);

    return revert(rollback, step, &rollback->findings[index]) ||
           fail_errno(error, "restore", step->path);
}

/* A file that the run made and that still is as it was made. These depend on nothing. */
static bool
is_plain_deletion(const Rollback *rollback, guint index)
{
    return journal_step(rollback->journal, index)->kind == STEP_CREATE &&
           rollback->findings[index].verdict == VERDICT_REVERT;
}

static bool
delete_if_plain(guint index, void *rollback, GError **error)
{
    return !is_plain_deletion(rollback, index) || revert_step(rollback, index, error);
}

/* What the run added goes first, to make room for what it took away. */
static bool
revert_all(Rollback *rollback, GError **error)
{
    guint count = rollback->journal->steps->len;
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(guint));
    guint deletions = 0;

    for (guint i = count; i-- > 0;) {
        const Step *step = journal_step(rollback->journal, i);

        if (rollback->findings[i].verdict == VERDICT_NOTHING)
            continue;
        if (is_plain_deletion(rollback, i))
            deletions++;
        else if (step->kind == STEP_MAKE_FOLDER)
            g_ptr_array_add(folders, step->path);
        else
            g_array_append_val(others, i);
    }
    if (!parallel_wait(count, fs_deleting_threads(deletions), delete_if_plain, rollback, error) ||
        !folder_remove_empty(&rollback->store->root, folders, error))
        return false;
    for (guint i = 0; i < others->len; i++) {
        if (!revert_step(rollback, g_array_index(others, guint, i), error))
            return false;
    }
    return true;
}

static void
remove_unfinished_copies(const Rollback *rollback)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SlotName via = journal_via(rollback->journal);

    for (guint i = 0; i < rollback->journal->steps->len; i++) {
        g_autofree char *parent = path_parent(journal_step(rollback->journal, i)->path);
        char *copy = path_join(parent, via.text);

        if (g_hash_table_add(done, copy) && !g_hash_table_contains(rollback->made, parent))
            folder_remove_tree(&rollback->store->root, copy);
    }
}

bool
rollback_apply(Rollback *rollback, GError **error)
{
    Store *store = rollback->store;

    /* From here on an undo is an interrupted run like any other. */
    if (!g_str_equal(rollback->name, WORK_NAME)) {
        if (!folder_rename(&store->own, rollback->name, &store->own, WORK_NAME, 0))
            return fail_errno(error, "write in", STATE_PATH);
        folder_sync(&store->own, "");
        g_free(rollback->run.path);
        rollback->run.path = folder_path(&store->own, WORK_NAME);
    }
    remove_unfinished_copies(rollback);
    if (!revert_all(rollback, error))
        return error_advise(error, "Once that is fixed, the next outfit command carries on.");
    store_restore_caches(store, &rollback->run);
    folder_sync(&rollback->run, "");
    return store_end_work(store, error);
}

bool
rollback_work(Store *store, GError **error)
{
    if (!store_has_journal(store))
        return store_end_work(store, error);

    g_autoptr(Rollback) rollback = rollback_prepare(store, WORK_NAME, error);
    if (rollback == NULL)
        return error_advise(error,
                            "An interrupted run cannot be rolled back. Its old files are in "
                            "%s/" WORK_NAME ": take what you miss, then delete that folder.",
                            store->own.path);
    return rollback_apply(rollback, error);
}
