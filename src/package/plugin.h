/* The manifests of other ecosystems: Claude, Cursor, Codex and Copilot plugins, Gemini extensions
 * and APM packages. */
#pragma once

#include "package/package.h"

/* A JSON file of the tree that must hold an object. */
Node *plugin_read_json(Tree *tree, const char *path, GError **error);

/* The paths of the manifests in `folder`. */
GPtrArray *plugin_manifest_paths(Tree *tree, const char *folder);

/* Fills in `manifests`, and what follows from them: `root`, `shares_folder` and `dependencies`. */
bool plugin_read_manifests(Package *package, const PackageSite *site, GError **error);
void plugin_manifest_free(PluginManifest *manifest);

/* The value of `key` in the first manifest that has one. */
const char *plugin_text(const Package *package, const char *key);

/* The lists of a manifest whose paths start at the top of the repository, or NULL. */
const Node *plugin_repository_lists(const PluginManifest *manifest);

/* The file of instructions that it has unless it names others. NULL if its format has none. */
const char *plugin_context_file(const PluginManifest *manifest);

/* All of a marketplace entry that bears on what is installed. */
Node *plugin_listing_essentials(const Node *listing);
bool plugin_lists_content(const Node *fields);
