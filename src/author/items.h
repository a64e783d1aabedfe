/* Items of the packages that the user maintains: put in, taken out, renamed and moved. */
#pragma once

#include "author/changeset.h"

typedef struct {
    Editable *package;
    const char *name;     /* What it is called there. */
    const char *only_for; /* The tool whose variant it becomes, or NULL. */
    bool convert;         /* To the universal form. Else its file is copied. */
    bool force;           /* Replace what is there. */
} Destination;

bool items_put(Changeset *changes, Studio *studio, const Item *item, const Destination *to,
               GError **error);

/* What the user typed to mean an item. */
typedef struct {
    const char *spec;     /* An id, a name, a path in the package, or the path of a tool's copy. */
    const char *package;  /* As for studio_find. NULL also looks through the installed folders. */
    const char *platform; /* Means this tool's variant alone. May be NULL. */
} ItemQuery;

/* `spec` may also be a dependency, or any other file or folder of the package. */
bool items_remove(Changeset *changes, Studio *studio, const ItemQuery *query, GError **error);

/* `name` and `to` (as for studio_find) are NULL for what stays the same. */
bool items_move(Changeset *changes, Studio *studio, const ItemQuery *query, const char *name,
                const char *to, bool force, GError **error);

/* The ids of the package's items and the names of its dependencies, to choose from. */
GPtrArray *items_list(const Changeset *changes, Studio *studio, Editable *package, GError **error);
