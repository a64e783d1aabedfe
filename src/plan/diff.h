/* Unified diffs, made by git. Each is "" if nothing differs, and NULL on an error. */
#pragma once

#include "plan/drift.h"

/* From the disk to what the plan would leave there, outfit's manifest and lock aside. */
char *plan_diff(const Plan *plan, GError **error);

/* From what outfit wrote to what the disk holds, for each Drift*. Of `wish`, which may be NULL,
 * only `render_base` is used. One whose old side cannot be found is named in `notes`. */
char *drift_diff(Ledger *ledger, const GPtrArray *drifts, const Wish *wish, Notes *notes,
                 GError **error);
