/* The part of .openpackage/.state/ that was made here: caches, the run in progress, and the runs
 * that can be undone.
 *
 * Anything in .state/ may have come with a clone, a pull or a copy. So the store is a subfolder
 * named after the inode and birth time of .state/.gitignore, which no other machine can foresee,
 * and nothing beside it is ever read. */
#pragma once

#include "base/workspace.h"
#include "txn/journal.h"

#define WORK_NAME "work"
#define RUN_PREFIX "undo-"
#define CACHE_PREFIX "cache-"
#define RUNS_KEPT 10

typedef struct {
    const Workspace *workspace;
    Folder root;
    Folder own; /* Not open until the store exists. */
} Store;

/* Opens the root alone. */
bool store_open(Store *store, const Workspace *workspace, GError **error);
void store_close(Store *store);

/* Opens the store if there is one. Creates nothing. */
void store_find(Store *store);

/* Makes the store if need be, but only within an existing .openpackage/. */
bool store_ensure(Store *store, GError **error);

/* Whether a run was cut short, and left something for store_end_work to clear. */
bool store_has_work(const Store *store);
bool store_has_journal(const Store *store); /* It may have changed files. */

/* Makes the folder of a new run, and .openpackage/ if this is the first. */
bool store_begin_work(Store *store, Folder *work, GError **error);

/* Deletes that folder, and an .openpackage/ that was made for nothing else. */
bool store_end_work(Store *store, GError **error);

/* Writes a cache's next bytes into that folder, if they fit. */
void store_stage_cache(const Folder *work, const char *name, GBytes *bytes);

/* Puts those in place, and has that folder remember the cache as it was. The second brings back all
 * that it remembers. */
bool store_replace_cache(const Store *store, const Folder *work, const char *name);
void store_restore_caches(const Store *store, const Folder *work);

/* Keeps that folder as the newest run to undo. This is the moment of the commit. */
bool store_keep_work(Store *store, GError **error);

/* The sorted names that start with `prefix`, less the prefix. Runs sort oldest first. */
GPtrArray *store_list(const Store *store, const char *prefix);

Journal *store_load_run(const Store *store, const char *number, GError **error);

/* Deletes all but the last RUNS_KEPT runs, and what lies in .state/ beside the store. */
void store_prune(Store *store);
