/* Every installer that can be named: the built-in ones, and the plugins on PATH. */
#pragma once

#include "installer/lifecycle.h"

typedef struct {
    char *id;
    const char *command; /* The command of a built-in installer. NULL for a plugin. */
    char *program;       /* The executable of a plugin. */
    /* For a plugin, set once it has described itself. */
    const Installer *installer;
    Installer *plugin; /* The same, if it is owned. */
    /* Set by catalog_detect. */
    Node *detected;
    GError *error;
} Listing;

/* Listing*: built-in ones first, then plugins by id. Runs nothing. */
GPtrArray *catalog_list(const Workspace *workspace);

/* The listing of `id`, loaded. An unknown one is E_NOT_FOUND, with a suggestion. */
Listing *catalog_find(const GPtrArray *catalog, const Workspace *workspace, const char *id,
                      GError **error);

/* Loads each installer and runs its detect stage, side by side. Each failure stays in its listing.
 */
void catalog_detect(const GPtrArray *catalog, const Workspace *workspace);
