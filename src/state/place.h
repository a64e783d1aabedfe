/* Where a path really leads, through the user's links. Each folder is looked at once, and nothing
 * below one that is absent. Not thread-safe. */
#pragma once

#include "base/fs.h"
#include "base/workspace.h"

typedef struct {
    /* With every link resolved: relative to the root, or absolute where user scope leaves it. */
    const char *path;
    Stamp stamp;
    const char *first_absent; /* The topmost of `path` and its folders that is missing, or NULL. */
    const char *obstacle;     /* A file that stands where one of its folders should, or NULL. */
} Place;

typedef struct Places Places;

/* `root` is the workspace's root, open. */
Places *places_new(const Workspace *workspace, int root);
void places_free(Places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)

void places_forget(Places *places); /* After the disk has changed. */

/* Fails with E_UNSAFE, naming the link, where one leaves a project or leads into .git. The
 * strings belong to `places`, or are `path` itself. */
bool places_find(Places *places, const char *path, Place *place, GError **error);

/* What stands beside the absent `path` under a name that differs only in case or Unicode form. */
const char *places_find_lookalike(Places *places, const char *path);
