/* The download cache. Anything in it may be missing, damaged or in use by another run. */
#pragma once

#include "base/workspace.h"
#include "base/write.h"

/* The path for `key` on one shelf of the cache. Creates nothing. */
char *cache_path(const Workspace *workspace, const char *shelf, const char *key);

/* Makes a folder in the cache, with its parents, for this user alone. */
bool cache_make_folder(const char *path, GError **error);

/* A scratch folder on the file system of the cache. */
Scratch *cache_scratch_new(const Workspace *workspace, GError **error);

/* Keeps the last answer to `question`. A server's is for --offline alone. */
void cache_remember(const Workspace *workspace, const char *question, const char *answer);

/* That answer, or E_OFFLINE naming `subject`. */
char *cache_recall(const Workspace *workspace, const char *question, const char *subject,
                   GError **error);

/* E_OFFLINE: `subject` would have to be downloaded. */
bool fail_offline(GError **error, const char *subject);

guint64 cache_size(const Workspace *workspace);
bool cache_clean(const Workspace *workspace, GError **error);
