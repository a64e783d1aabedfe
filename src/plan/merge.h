/* Three-way merges of a local edit with a package's change: text by line, config by key. */
#pragma once

#include "doc/node.h"

/* Where both sides changed one value, the local one stays and `*conflict` is set. `base` may be
 * NULL. */
Node *merge_nodes(const Node *base, const Node *local, const Node *incoming, bool *conflict);

typedef struct {
    const char *name; /* Tells whether it is a config file. */
    GBytes *base;     /* NULL if it is unknown, which makes every difference a conflict. */
    GBytes *local;
    GBytes *incoming;
} Versions;

/* The result has the local line ends. On a conflict, `*conflict` is set, and the local side stands
 * in it, or with `markers` both do, if this is text. */
GBytes *merge_text(const Versions *versions, bool markers, bool *conflict);
