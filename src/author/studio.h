/* The packages whose files the user may change from a workspace: its own content, and folders. */
#pragma once

#include "installer/packages/roster.h"

typedef struct {
    char *name;   /* As messages call it. */
    char *folder; /* Absolute, with links resolved. It may not exist yet. */
    /* Its name in the receipt, if a change to it has to reach the tools. Else NULL. */
    const char *owner;
    GPtrArray *items; /* These two are behind editable_items. */
    Package *package;
} Editable;

typedef struct {
    Project *project;
    /* Set by studio_survey. Every local member is stale, so that it can be rendered. */
    Roster *roster;
    Request request;
    GPtrArray *editables;
} Studio;

Studio *studio_new(Project *project);
void studio_free(Studio *studio);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Studio, studio_free)

/* Resolves the manifest, once. */
bool studio_survey(Studio *studio, GError **error);

/* Editables belong to the studio. */
Editable *studio_at(Studio *studio, const char *name, const char *absolute_folder);
Editable *studio_of_member(Studio *studio, const Member *member, GError **error);

/* `spec` is the name of a dependency, that of a package in the project's or the user's packages/,
 * or a path. NULL is the own content, unless there is none and the current folder is a package. */
Editable *studio_find(Studio *studio, const char *spec, GError **error);

/* The package that the current folder is, or NULL. */
Editable *studio_here(Studio *studio);

bool editable_is_own(const Editable *editable, const Workspace *workspace);

/* Item*, as the package has them on disk. */
const GPtrArray *editable_items(Studio *studio, Editable *editable, GError **error);
