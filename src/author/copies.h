/* Finds what the user has changed in the tools' copies. */
#pragma once

#include "author/studio.h"
#include "plan/drift.h"

/* Which copies a run is about. */
typedef struct {
    const char *owner;       /* Each of these may be NULL, for any. */
    const char *item;        /* An id. */
    char *path;              /* A file or folder, from the root. */
    GPtrArray *platform_ids; /* Never NULL. Empty for any. */
} Focus;

/* `target` is a package, an item's id or name, a path, or NULL. `platforms` are as typed. */
bool focus_on(Focus *focus, const Project *project, const char *target, const GPtrArray *platforms,
              GError **error);
void focus_clear(Focus *focus);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Focus, focus_clear)

bool focus_is_narrow(const Focus *focus);
bool focus_takes(const Focus *focus, const Claim *claim);

/* `typed` as a path from the root, whether it starts there or in the current folder. */
char *copies_path(const Workspace *workspace, const char *typed);

/* The owner of each file that outfit wrote whole, by its path. */
GHashTable *copies_whole_files(const Project *project);

/* The files below `folder`, relative to it, but for litter, secrets, links and the paths in
 * `skipped`, which may be NULL. */
GPtrArray *copies_files_in(const Workspace *workspace, const char *folder, GHashTable *skipped);
