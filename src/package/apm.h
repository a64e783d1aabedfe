/* apm.yml, as a package's manifest. */
#pragma once

#include "package/dependency.h"

#define APM_MANIFEST "apm.yml"

/* Adds a Dependency* for each entry of `dependencies.apm`. `root` is the package's folder in its
 * repository, which `git: parent` refers to. */
bool apm_read_dependencies(const Node *manifest, const char *file, const char *root,
                           GPtrArray *dependencies, GError **error);

/* Restates the servers that `dependencies.mcp` spells out as a plugin's `mcpServers`. */
void apm_restate_servers(Node *manifest);
