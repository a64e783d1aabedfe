/* Plugins that are programs on PATH. */
#pragma once

#include "installer/plugins/plugin.h"

#define PROGRAM_PREFIX "outfit-installer-"

/* Each id to the first program for it in PATH's absolute entries. One that lies in the project, or
 * is reached through it, is passed over: a clone must not bring code that outfit runs. */
GTree *executables_find(const Workspace *workspace);

/* Has the program describe itself. Free the result with plugin_free. */
Installer *executable_load(const Workspace *workspace, const char *id, const char *program,
                           GError **error);
