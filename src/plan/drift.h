/* How the disk differs from the receipt. Needs no source and no network. */
#pragma once

#include "plan/plan.h"

typedef enum {
    DRIFT_MODIFIED, /* Edited, or in a file that cannot be read. */
    DRIFT_MISSING,  /* Or emptied by a power cut. */
    DRIFT_STALE,    /* Unedited, but older than the receipt that git brought: install renews it. */
    DRIFT_KEPT,     /* Edited or deleted, and `keep` has recorded just this. Passes the check. */
} DriftKind;

typedef struct {
    DriftKind kind;
    const Claim *claim; /* Belongs to the ledger. */
    Digest found;       /* What stands there now. Zero if nothing readable does. */
    char *problem;      /* Why it cannot be read. Else NULL. */
} Drift;

/* Drift* for `owner`, or for everyone if NULL, by owner and path. An absent file that outfit's own
 * ignore block covers is none. Reads only files whose stamps have changed. */
GPtrArray *drift_find(Ledger *ledger, const char *owner);

/* Drift* for just these Claim*, in their order. Reads them all, and takes none for ignored. */
GPtrArray *drift_of_claims(Ledger *ledger, const GPtrArray *claims);

const char *drift_kind_name(DriftKind kind); /* "modified", "missing", "stale" or "kept". */

/* Records each Drift* as intended, in one transaction. */
bool drift_keep(Ledger *ledger, const GPtrArray *drifts, const char *label, GError **error);
