/* A package as a plugin that Claude Code itself installs. */
#pragma once

#include "publish/bundle.h"

#define PLUGIN_MANIFEST ".claude-plugin/plugin.json"

char *plugin_name(const Bundle *bundle);

/* Asset* for the plugin, which is also a marketplace of one. What a plugin cannot hold is named in
 * the workspace's notes. */
GPtrArray *plugin_files(const Workspace *workspace, const Bundle *bundle, GError **error);
