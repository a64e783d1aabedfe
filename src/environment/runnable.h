/* Whether an MCP server or a hook could start, told from its command line alone. What only a
 * shell could work out is taken to be fine. */
#pragma once

#include "base/workspace.h"
#include "dialect/item.h"

/* Where a command starts. */
typedef struct {
    const Workspace *workspace;
    const char *plugin_root; /* May be NULL. */
    const char *cwd;         /* NULL if it is not known, as for a config that every project uses. */
} Launchpad;

/* Strings that follow "the hook NAME": what is missing and, on a second line, what to do. They
 * never hold a variable's value. Empty for an item of any other kind. */
GPtrArray *setting_faults(const Launchpad *pad, const Item *item);

/* The absolute paths of the program and the script that a shell command names by path. */
GPtrArray *command_files(const Launchpad *pad, const char *command);
