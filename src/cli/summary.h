/* The few lines that say what a reconciliation did. */
#pragma once

#include "cli/command.h"
#include "installer/packages/roster.h"

typedef struct Summary Summary;

/* Must be made before the commit, while the ledger still holds the old receipt. */
Summary *summary_new(const Roster *roster, const Wish *wish, const Plan *plan);
void summary_free(Summary *summary);

/* Prints it, and fills in the data of --json. */
void summary_print(Invocation *call, const Summary *summary);

/* "~0.9k tokens", or "" for none. */
char *describe_tokens(guint tokens);

/* Adds each Change to `data.files`, and lists them in a dry run or with -v. */
void report_changes(Invocation *call, const GPtrArray *changes);
