/* A plugin's plan, checked and turned into outputs. */
#pragma once

#include "installer/lifecycle.h"

/* Adds the list of `operations` to the run's wish, in the name of `owner`. */
bool operations_to_wish(const Node *operations, const char *owner, InstallerRun *run,
                        GError **error);
