/* Taking back finished runs, the newest first. */
#pragma once

#include "txn/journal.h"
#include "txn/transaction.h"

/* Journal* for each run that can be undone, the newest first. */
GPtrArray *undo_list(Guard *guard, GError **error);

/* Takes back the newest run, unless this is a dry run, and returns its journal. Fails with
 * E_NOT_FOUND if there is none, and with E_CONFLICT if a file of the run was edited since or one
 * was added to a folder that it made. With `keep_edits` it leaves those and takes back the rest. */
Journal *undo_last(Guard *guard, bool keep_edits, GError **error);
