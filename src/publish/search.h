/* The packages on this machine that can be installed by name. */
#pragma once

#include "base/workspace.h"
#include "doc/node.h"

typedef enum {
    SHELF_PROJECT = 1 << 0,  /* .openpackage/packages */
    SHELF_GLOBAL = 1 << 1,   /* ~/.openpackage/packages */
    SHELF_REGISTRY = 1 << 2, /* ~/.openpackage/registry */
    SHELF_ALL = SHELF_PROJECT | SHELF_GLOBAL | SHELF_REGISTRY,
} Shelves;

/* A list of {name, source, versions, description, keywords} for those whose name, description or
 * keywords hold every word of `query`, in any letter case. Versions are newest first. */
Node *search_packages(const Workspace *workspace, const char *query, Shelves shelves);
