/* openpackage.yml: what a workspace or a package asks for. */
#pragma once

#include "package/dependency.h"

typedef struct {
    char *name; /* These three may be NULL. */
    char *version;
    char *description;
    GPtrArray *platforms;
    GPtrArray *dependencies; /* Dependency*, the dev ones too. */
    bool gitignore;
    guint context_budget; /* 0 for none. */
    Node *document;       /* For the keys that other layers read: `models`, `policy`. */
    GBytes *text;         /* As it would be saved. Empty if there is no file yet. */
    bool changed;
    char *file;          /* What errors call it. */
    char *new_name;      /* The name that it gets when it is first written. May be NULL. */
    GHashTable *by_name; /* Behind manifest_find. */
} Manifest;

Manifest *manifest_parse(GBytes *text, const char *name, GError **error);
Manifest *manifest_load(const Workspace *workspace, GError **error); /* Empty without a file. */
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

Dependency *manifest_find(const Manifest *manifest, const char *name); /* In any letter case. */

/* These splice `text`, keeping comments, and change nothing if it already says so. manifest_put
 * adds or replaces each Dependency* by name, all in one pass. A NULL `value` removes the key.
 * After a change, what was borrowed from the manifest before is no longer valid. */
bool manifest_put(Manifest *manifest, const GPtrArray *dependencies, GError **error);
bool manifest_remove(Manifest *manifest, const GPtrArray *names, GError **error);
bool manifest_set(Manifest *manifest, const char *key, const Node *value, GError **error);
