/* Files that a run is going to write or remove, so that what reads the workspace before the commit
 * can see it as it will be. Reading is thread-safe once the last write is added. */
#pragma once

#include "base/content.h"
#include "base/workspace.h"

typedef struct Pending Pending;

typedef struct {
    char *path;     /* As it was given. */
    GBytes *before; /* What the file holds now. NULL if there is none. */
    Content *after; /* NULL removes it. */
    bool executable;
} PendingWrite;

Pending *pending_new(const Workspace *workspace);
void pending_free(Pending *pending);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pending, pending_free)

/* `path` is as for workspace_path. Adds its own references. A second write to a file replaces the
 * first one's `after`. */
void pending_put(Pending *pending, const char *path, GBytes *before, Content *after,
                 bool executable);

/* The rest take NULL for no writes. */

const GPtrArray *pending_writes(const Pending *pending); /* PendingWrite*, in order. */
const PendingWrite *pending_find(const Pending *pending, const char *absolute_path);

/* The names that the writes add to, change in or take from a folder. NULL if there are none. */
const GPtrArray *pending_names(const Pending *pending, const char *absolute_folder);

/* As fs_read_optional, with the writes made. */
bool pending_read(const Pending *pending, const char *absolute_path, guint64 limit, GBytes **bytes,
                  GError **error);
