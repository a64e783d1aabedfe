/* A scratch folder outside the workspace, for handing texts to git's merge and diff. */
#pragma once

#include "base/process.h"
#include "base/write.h"

Scratch *desk_new(GError **error);

/* Runs git there, blind to any repository and to the user's settings. */
bool desk_run(const Scratch *desk, const char *const *argv, ProcessResult *result, GError **error);
