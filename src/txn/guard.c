#include "txn/guard.h"

#include "base/path.h"
#include "txn/os.h"
#include "txn/rollback.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#define DRAFT_PREFIX "draft-"

static bool
take_lock(Guard *guard, int operation, GError **error)
{
    Store *store = &guard->store;

    if (flock(store->root.fd, operation | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return fail_errno(error, "lock", store->root.path);
        workspace_say(store->workspace, "Waiting for another outfit to finish in %s",
                      store->root.path);
        while (flock(store->root.fd, operation) != 0) {
            if (errno != EINTR)
                return fail_errno(error, "lock", store->root.path);
        }
    }
    store_find(store);
    return true;
}

/* A reader keeps the exclusive lock afterwards: giving it up would let in another crash. */
static bool
recover(Guard *guard, GError **error)
{
    Store *store = &guard->store;
    g_auto(Interrupts) interrupts = {0};

    if (store->workspace->dry_run) {
        notes_add(store->workspace->notes, NOTE_WARNING, NULL, NULL,
                  "an interrupted run is not rolled back yet, so this may differ from a real run");
        return true;
    }
    if (!take_lock(guard, LOCK_EX, error))
        return false;
    if (!store_has_work(store))
        return true;
    interrupts_hold(&interrupts);
    guard->rolled_back = store_has_journal(store);
    if (guard->rolled_back)
        notes_add(store->workspace->notes, NOTE_INFO, NULL, NULL, "rolled back an interrupted run");
    return rollback_work(store, error);
}

Guard *
guard_acquire(const Workspace *workspace, bool to_write, GError **error)
{
    g_autoptr(Guard) guard = g_new0(Guard, 1);

    g_mutex_init(&guard->mutex);
    guard->exclusive = to_write && !workspace->dry_run;
    if (!store_open(&guard->store, workspace, error) ||
        !take_lock(guard, guard->exclusive ? LOCK_EX : LOCK_SH, error) ||
        (store_has_work(&guard->store) && !recover(guard, error)))
        return NULL;
    return g_steal_pointer(&guard);
}

void
guard_release(Guard *guard)
{
    if (guard == NULL)
        return;
    store_close(&guard->store);
    g_mutex_clear(&guard->mutex);
    g_free(guard->boot_id);
    g_clear_pointer(&guard->unsynced, g_array_unref);
    g_free(guard);
}

int
guard_root(const Guard *guard)
{
    return guard->store.root.fd;
}

bool
guard_rolled_back(const Guard *guard)
{
    return guard->rolled_back;
}

void
guard_save_cache(Guard *guard, const char *name, GBytes *bytes)
{
    const Folder *own = &guard->store.own;
    g_autofree char *cache = g_strconcat(CACHE_PREFIX, name, NULL);
    /* Readers save side by side, each through a draft of its own. */
    g_autofree char *draft =
        g_strdup_printf(DRAFT_PREFIX "%d-%s", guard->exclusive ? 0 : getpid(), name);

    if (guard->store.workspace->dry_run || !store_ensure(&guard->store, NULL))
        return;
    if (bytes == NULL) {
        unlinkat(own->fd, cache, 0);
        return;
    }
    unlinkat(own->fd, draft, 0);
    /* An exchange spares the flush that ext4 makes when a file is renamed over another. */
    if (folder_write(own, draft, slice_of_bytes(bytes), &(NewFile){.mode = 0600}, NULL) &&
        !os_exchange(own->fd, draft, own->fd, cache))
        folder_rename(own, draft, own, cache, MOVE_REPLACE);
    unlinkat(own->fd, draft, 0);
}

GBytes *
guard_load_cache(Guard *guard, const char *name)
{
    const Folder *own = &guard->store.own;
    g_autofree char *cache = g_strconcat(CACHE_PREFIX, name, NULL);

    return own->path == NULL ? NULL : fs_read_at(own->fd, cache, G_MAXUINT64, NULL);
}

GPtrArray *
guard_list_caches(Guard *guard)
{
    return store_list(&guard->store, CACHE_PREFIX);
}

const char *
guard_boot_id(Guard *guard)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&guard->mutex);

    if (guard->boot_id == NULL)
        guard->boot_id = os_boot_id();
    return guard->boot_id;
}

static GArray *
load_unsynced_times(const Store *store, const char *boot_id)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(GPtrArray) runs = store_list(store, RUN_PREFIX);

    for (guint i = 0; i < runs->len; i++) {
        g_autoptr(Journal) journal = store_load_run(store, runs->pdata[i], NULL);

        if (journal != NULL && !g_str_equal(journal->boot_id, boot_id))
            g_array_append_val(times, journal->mtime_ns);
    }
    return times;
}

bool
guard_lost_in_crash(Guard *guard, const Stamp *found)
{
    const char *boot_id = guard_boot_id(guard);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&guard->mutex);

    if (guard->unsynced == NULL)
        guard->unsynced = load_unsynced_times(&guard->store, boot_id);
    for (guint i = 0; i < guard->unsynced->len; i++) {
        if (found->mtime_ns == g_array_index(guard->unsynced, gint64, i))
            return true;
    }
    return false;
}
