/* Opens a workspace for a command that only looks. */
#pragma once

#include "cli/command.h"
#include "installer/packages/project.h"

typedef struct {
    Workspace quiet; /* The call's, but offline, asking nothing and with notes that are dropped. */
    Ledger *ledger;
    Project *project;
} Inspection;

bool inspection_open(Inspection *inspection, const Invocation *call, GError **error);
void inspection_clear(Inspection *inspection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspection, inspection_clear)
