/* Taking back a run, whether it failed, was killed or is undone. A rollback goes by what it finds
 * on disk and keeps no progress of its own, so it can be interrupted and started again. */
#pragma once

#include "txn/journal.h"
#include "txn/store.h"

typedef struct Rollback Rollback;

/* Reads the journal of the store's folder `name` and looks at each path in it. Writes nothing. */
Rollback *rollback_prepare(Store *store, const char *name, GError **error);
void rollback_free(Rollback *rollback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rollback, rollback_free)

const Journal *rollback_journal(const Rollback *rollback);
Journal *rollback_take_journal(Rollback *rollback); /* Then it can only be freed. */

/* The sorted paths that were edited since the run, or added to a folder that it made. */
GPtrArray *rollback_find_edits(const Rollback *rollback);

/* Leaves such paths as they are, with a note. Their older version is put beside them. */
bool rollback_apply(Rollback *rollback, GError **error);

/* Takes back the run in progress, however far it came, and deletes its folder. */
bool rollback_work(Store *store, GError **error);
