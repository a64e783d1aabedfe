/* Files (Asset*) as an archive or as a folder. Neither is part of a workspace. */
#pragma once

#include "dialect/item.h"

/* A gzipped tar that depends on nothing but the paths, bytes and execute bits, in their order.
 * `wrapper` is the folder to put them in, or "". */
GBytes *tarball_of(const GPtrArray *files, const char *wrapper, GError **error);

/* These replace what is at `path` whole or not at all, and make the folders above it. */
bool write_folder(const char *path, const GPtrArray *files, GError **error);
bool write_file(const char *path, GBytes *bytes, int mode, GError **error);

/* Takes a folder away in one step, so that no one reads half of it. */
bool remove_folder(const char *path, GError **error);

/* Adds `document` to `files` as JSON. */
void add_json_file(GPtrArray *files, const char *path, const Node *document);
