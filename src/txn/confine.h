/* Where a transaction may write. This is the last check, made on every path of a commit and again
 * on every path of a journal, whatever the layers above have checked.
 *
 * No run writes in .state/. A project run stays in the project, out of .git and off links, but for
 * the launchers in Codex's prompts folder, outfit's folder in the user's state, and the packages
 * that the user has had this project write to on this machine. */
#pragma once

#include "base/workspace.h"
#include "txn/journal.h"

typedef struct Fence Fence;

/* Remembers the folders that it has looked at, so it serves one pass over the disk. */
Fence *fence_new(const Workspace *workspace);
void fence_free(Fence *fence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fence, fence_free)

/* The path is relative to the root, or absolute if it lies outside. Fails with E_UNSAFE. */
bool fence_check(Fence *fence, const Step *step, GError **error);

/* Lets this project's transactions write below `folder`, a real path outside it. That is recorded
 * in the user's state, which no clone brings along, so that recovery and undo may go there too. */
bool fence_admit(const Workspace *workspace, const char *folder, GError **error);
