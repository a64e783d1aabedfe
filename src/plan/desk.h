/* A private folder outside the workspace, for handing texts to git's merge and diff. */
#pragma once

#include "base/process.h"

typedef struct Desk Desk;

Desk *desk_new(GError **error);
void desk_free(Desk *desk); /* Removes the folder. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Desk, desk_free)

bool desk_write(Desk *desk, const char *name, GBytes *bytes, GError **error);

/* Runs git there, blind to any repository and to the user's settings. */
bool desk_run(Desk *desk, const char *const *argv, ProcessResult *result, GError **error);
