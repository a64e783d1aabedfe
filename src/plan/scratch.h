/* A private folder outside the workspace, for handing texts to git's merge and diff. */
#pragma once

#include "base/process.h"

typedef struct Scratch Scratch;

Scratch *scratch_new(GError **error);
void scratch_free(Scratch *scratch); /* Removes the folder. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

bool scratch_write(Scratch *scratch, const char *name, GBytes *bytes, GError **error);

/* Runs git there, blind to any repository and to the user's settings. */
bool scratch_run(Scratch *scratch, const char *const *argv, ProcessResult *result, GError **error);
