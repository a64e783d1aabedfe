/* What the commands that change packages share: a look at the workspace, and then one commit. */
#pragma once

#include "author/changeset.h"
#include "cli/command.h"

/* Fills in `changes`. The workspace is open for reading meanwhile. */
typedef bool (*Author)(Invocation *call, Studio *studio, Changeset *changes, GError **error);

/* The first half alone. NULL if `author` fails. */
Changeset *authoring_gather(Invocation *call, Author author, GError **error);

/* The second half for changes that reach the tools. Completes `request` from them. */
bool authoring_reconcile(Invocation *call, Changeset *changes, Request request, GError **error);

/* The second half for changes that do not. */
bool authoring_commit(Invocation *call, const Changeset *changes, GError **error);

/* Commits what `author` gathers, keeps the tools' files in step, and says what was done. */
bool authoring_run(Invocation *call, Author author, GError **error);

/* The argument at `index`, or else the answer to `question`. Without a terminal, E_USAGE. */
char *authoring_argument(const Invocation *call, guint index, const char *question, GError **error);

// clang-format off
#define OPTION_APPLY {"apply", 0, OPTION_FLAG, NULL, "Has no effect: the tools' files always follow", NULL}
// clang-format on
