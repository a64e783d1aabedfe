/* Three-way merges of a local edit with a package's change: text by line, config by key. */
#pragma once

#include "doc/edit.h"
#include "plan/plan.h"

/* Edits, with the keys and values that they point to. */
typedef struct {
    GArray *edits;
    GPtrArray *keys;
    GPtrArray *values;
} EditList;

void edit_list_clear(EditList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EditList, edit_list_clear)

/* Copies `key` and `value`. */
void edit_list_add(EditList *list, EditKind kind, char **key, const Node *value, guint index);

/* The smallest edits that turn `from`, which stands at `key`, into `to`. */
void edit_list_add_changes(EditList *list, char **key, const Node *from, const Node *to);

/* Where both sides changed one value, the local one stays and `*conflict` is set. `base` may be
 * NULL. */
Node *merge_nodes(const Node *base, const Node *local, const Node *incoming, bool *conflict);

/* Whether two values are alike enough for one to be an edit of the other. */
bool nodes_resemble(const Node *a, const Node *b);

typedef struct {
    const char *name; /* Tells whether it is a config file. */
    GBytes *base;     /* NULL if it is unknown, which makes every difference a conflict. */
    GBytes *local;
    GBytes *incoming;
} Versions;

/* The result has the local line ends. On a conflict, `*conflict` is set, and the local side stands
 * in it, or with `markers` both do, if this is text. */
GBytes *merge_text(const Versions *versions, bool markers, bool *conflict);
