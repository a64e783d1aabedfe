/* The only way in which a workspace is written: all of a set of changes, or none.
 * docs/architecture.md has the commit protocol. */
#pragma once

#include "base/content.h"
#include "base/fs.h"
#include "base/workspace.h"

/* The right to change a workspace, held by one outfit at a time. Taking it creates no file. */
typedef struct Guard Guard;

/* Waits for another outfit, and says so. Then finishes or rolls back an interrupted run, unless
 * this is a dry run. A reader shares the guard with other readers. */
Guard *guard_acquire(const Workspace *workspace, bool to_write, GError **error);
void guard_release(Guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_release)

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
 * for the execute bits. A folder is removed only if the transaction leaves it empty. */
void transaction_put(Transaction *txn, const char *path, Content *content, PutFlags flags,
                     const Stamp *seen);
void transaction_remove(Transaction *txn, const char *path, const Stamp *seen);
void transaction_make_folder(Transaction *txn, const char *path);
void transaction_remove_folder(Transaction *txn, const char *path);

/* Called once for each distinct Content while its bytes are in memory, from any thread. */
typedef void (*StageWatcher)(const Digest *digest, GBytes *bytes, void *data);

/* Writes what is queued so far to the staging area, on all cores, reading each Content once. After
 * it their digests are known, so that a receipt can be queued last. `watcher` may be NULL. */
bool transaction_stage(Transaction *txn, StageWatcher watcher, void *data, GError **error);

/* Stages the rest and swaps everything in. An empty transaction touches nothing. */
bool transaction_commit(Transaction *txn, GError **error);

/* After the commit: the stamp of a file that was put. */
Stamp transaction_stamp(const Transaction *txn, const char *path);

/* Replaces a file in .state/ that is only a cache: atomic, but not durable and not journalled.
 * Does nothing in a dry run, without .openpackage/, or where it may not write. */
void guard_save_cache(Guard *guard, const char *name, GBytes *bytes);

/* Such a file, or NULL. Also NULL if .state/ was not made on this machine for this workspace. */
GBytes *guard_load_cache(Guard *guard, const char *name);
