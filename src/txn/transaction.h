/* The only way in which a workspace is written: all of a set of changes, or none.
 * docs/transactions.md has the commit protocol. */
#pragma once

#include "base/content.h"
#include "base/fs.h"
#include "base/workspace.h"

/* The right to change a workspace, held by one outfit at a time. Taking it creates no file. */
typedef struct Guard Guard;

/* Waits for another outfit, and says so. Then rolls back an interrupted run, unless
 * this is a dry run. A reader shares the guard with other readers. */
Guard *guard_acquire(const Workspace *workspace, bool to_write, GError **error);
void guard_release(Guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_release)

int guard_root(const Guard *guard); /* The workspace's root, open for as long as the guard is. */

/* Whether taking the guard rolled back a run that had begun to change files. */
bool guard_rolled_back(const Guard *guard);

typedef enum {
    PUT_EXECUTABLE = 1 << 0,
    PUT_DURABLE = 1 << 1, /* Cannot be made again, so it reaches the disk before the swap. */
    PUT_PRIVATE = 1 << 2, /* Mode 0600. */
} PutFlags;

typedef struct Transaction Transaction;

/* `label` is what `undo` calls the run. */
Transaction *transaction_begin(Guard *guard, const char *label);
void transaction_free(Transaction *txn); /* Discards whatever is not committed. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transaction, transaction_free)

/* These only queue. `path` is relative to the workspace root or absolute, with links already
 * resolved. `seen` is what the caller found there: if the commit finds anything else, it rolls
 * back and fails with E_CHANGED. Missing folders are made, and a replaced file keeps its mode but
 * for the execute bits. A folder is removed only if the transaction leaves it empty. A path may be
 * queued once, but a file may give way to a folder and a folder to a file. txn/confine.h says
 * which paths the commit refuses. */
void transaction_put(Transaction *txn, const char *path, Content *content, PutFlags flags,
                     const Stamp *seen);
void transaction_remove(Transaction *txn, const char *path, const Stamp *seen);
void transaction_make_folder(Transaction *txn, const char *path);
void transaction_remove_folder(Transaction *txn, const char *path);

/* Saves a cache (see guard_save_cache) with the commit. A rollback or an undo brings back the one
 * from before, whatever has become of it since. Alone, this does not make a run. */
void transaction_put_cache(Transaction *txn, const char *name, GBytes *bytes);

/* Called once for each distinct Content while its bytes are in memory, from any thread. */
typedef void (*StageWatcher)(const Digest *digest, GBytes *bytes, void *data);

/* Writes what is queued so far to the staging area, on all cores, reading each Content once. After
 * it their digests are known, so that a receipt can be queued last. `watcher` may be NULL.
 * From here until the commit ends or the transaction is freed, Ctrl-C is held back. */
bool transaction_stage(Transaction *txn, StageWatcher watcher, void *data, GError **error);

/* Stages the rest and swaps everything in. An empty transaction touches nothing. */
bool transaction_commit(Transaction *txn, GError **error);

/* After the commit: the stamp of a file that was put. Unless it is `racy`, a file with an equal
 * stamp holds what was put, however soon after the commit it is edited. */
Stamp transaction_stamp(const Transaction *txn, const char *path);

/* Replaces a file in .state/ that is only a cache: atomic, but not durable and not journalled.
 * Does nothing in a dry run, without .openpackage/, or where it may not write. NULL removes it. */
void guard_save_cache(Guard *guard, const char *name, GBytes *bytes);

/* Such a file, or NULL. Also NULL if .state/ was not made on this machine for this workspace. */
GBytes *guard_load_cache(Guard *guard, const char *name);

/* The sorted names of those files. */
GPtrArray *guard_list_caches(Guard *guard);

/* For a file whose content is not what was written: whether a power cut took it rather than an
 * edit. True if it still has the time that a run before the last reboot gave it. Thread-safe. */
bool guard_lost_in_crash(Guard *guard, const Stamp *found);

/* Differs after a reboot, when a stamp no longer proves that a file's bytes reached the disk. */
const char *guard_boot_id(Guard *guard);
