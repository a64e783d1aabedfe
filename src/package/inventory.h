/* Finding the files of a package that are items, from names alone: no file is read. */
#pragma once

#include "package/package.h"

typedef struct {
    Kind kind;
    char *name;         /* As its path suggests. */
    const char *path;   /* In the tree. SKILL.md for a skill. */
    const char *origin; /* These two are platform ids, or NULL. */
    const char *only_for;
    const Node *document; /* For settings that stand in the manifest at `path`. Else NULL. */
} Finding;

typedef struct {
    GPtrArray *findings; /* Finding*. They borrow from the package. */
    GPtrArray *places;   /* The files and folders that they were found in. */
} Inventory;

/* A path of a manifest that leads nowhere, and content that no tool here can hold, go to `notes`.
 */
Inventory *inventory_package(const Package *package, Notes *notes);
void inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)
