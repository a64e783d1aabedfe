/* The edits of one shared file, gathered so that it is spliced once. */
#pragma once

#include "doc/edit.h"
#include "state/found.h"

/* Starts as zeros, but for `name`. Every function copies what it is given. */
typedef struct {
    const char *name; /* The file's. */
    GArray *edits;
    GPtrArray *keys;
    GPtrArray *values;
    GArray *sections;
    GPtrArray *bodies;
} Patch;

void patch_clear(Patch *patch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Patch, patch_clear)

void patch_add(Patch *patch, EditKind kind, char **key, const Node *value, guint index);

/* The smallest edits that turn `from`, which stands at `key` or is NULL, into `to`. */
void patch_add_changes(Patch *patch, char **key, const Node *from, const Node *to);

/* Returns the body as it will stand there. `section` is borrowed. */
const char *patch_set_section(Patch *patch, const char *section, GBytes *body);

void patch_remove(Patch *patch, const Claim *claim, const Found *found);

/* `text` is NULL for a new file. `traces` is as for edit_apply. */
GBytes *patch_apply(const Patch *patch, GBytes *text, char **traces, GError **error);
