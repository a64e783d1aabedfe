/* The plugins that the coordinator has installed, as its own files record them. */
#pragma once

#include "environment/environment.h"

/* The result is Environment.plugins. Those of other projects and orphans are left out. */
GPtrArray *tool_plugins_scan(const Environment *environment);

/* What its items are named after: the name in its manifest, which may not be the registry's. */
const char *tool_plugin_prefix(const ToolPlugin *plugin);

/* "/plugin:git:commit", or NULL if the item is nothing that the user can type. The plugin is NULL
 * for a file of the workspace or the user. */
char *slash_command_of(const ToolPlugin *plugin, const Item *item);

/* A list with what each plugin really holds. */
Node *tool_plugins_describe(const GPtrArray *plugins);
