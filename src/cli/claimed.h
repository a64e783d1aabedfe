/* From paths and package names on the command line to claims of the receipt. */
#pragma once

#include "cli/command.h"
#include "plan/drift.h"

/* Claim* at or below `argument`, which is relative to the current folder or, as messages print it,
 * to the workspace root. E_NOT_FOUND if outfit wrote nothing there. */
GPtrArray *claims_for_path(const Invocation *call, Ledger *ledger, const char *argument,
                           GError **error);

/* The Drift* that the call's arguments name, by path or by package. All of them without any. */
GPtrArray *drifts_for_arguments(const Invocation *call, Ledger *ledger, GError **error);

/* Appends {package, path, kind, address} to a list for --json, and returns it. */
Node *claim_to_json(Node *list, const Claim *claim);
