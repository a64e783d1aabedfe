/* `install --watch`: installs, and again whenever a source is saved. */
#pragma once

#include "cli/reconcile.h"

/* Fails only if the first run does. Otherwise it returns true on Ctrl-C or SIGTERM. */
bool watch_and_reconcile(Invocation *call, Request request, GError **error);
