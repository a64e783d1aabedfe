/* What a kind of storage supplies to become a Tree. Links, limits and sorting are tree.c's job. */
#pragma once

#include "source/tree.h"

/* One name in a folder, as it is stored. */
typedef struct {
    const char *name;
    FsType type;
    bool executable;
    guint64 size;
    const char *link; /* The target of an FS_LINK. */
    const char *odd;  /* What an FS_OTHER is, such as "a submodule". */
    Stamp stamp;      /* Of a file on this machine. */
} TreeChild;

typedef struct TreeNode TreeListing;

void tree_listing_add(TreeListing *listing, const TreeChild *child); /* Copies. */

/* Paths given to these hold no link. */
typedef struct {
    bool (*list)(void *store, const char *folder, TreeListing *listing, Stamp *stamp,
                 GError **error);
    Content *(*content)(void *store, const char *path, guint64 size, GError **error);
    bool (*prefetch)(void *store, const GPtrArray *paths, GError **error); /* May be NULL. */
    GDestroyNotify release;
} TreeBackend;

/* Takes `store`. `folder` is the path by which a folder of this machine was named, or NULL. */
Tree *tree_new(const TreeBackend *backend, void *store, const char *folder);
