/* openpackage.yml: what a workspace or a package asks for. */
#pragma once

#include "doc/node.h"
#include "platform/kind.h"
#include "source/source.h"

typedef struct {
    char *name;
    Source *source;
    char *plugin;         /* The entry to take, if the source is a marketplace. */
    GPtrArray *only;      /* Item ids to install. Empty: all. */
    GPtrArray *exclude;   /* Exclusion*. */
    GPtrArray *platforms; /* Its recorded targets. Empty: the workspace's. */
    char *prefix;         /* `namespace`: put in front of every item's name. */
    char *naming;         /* "colon" or "dash". */
    bool no_exec;         /* Leave out what would need consent. */
    bool dev;
    Node *settings; /* For an installer of its own, such as BMAD's modules and answers. */
    guint line;
} Dependency;

typedef struct {
    char *item;           /* An item id, or a glob over ids. */
    GPtrArray *platforms; /* Empty: for every tool. */
} Exclusion;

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
} Manifest;

Dependency *dependency_new(const char *name, Source *source); /* Takes `source`. */
Dependency *dependency_copy(const Dependency *dependency);
void dependency_free(Dependency *dependency);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dependency, dependency_free)

/* As it stands in a manifest. */
Node *dependency_to_node(const Dependency *dependency);

Manifest *manifest_parse(GBytes *text, const char *name, GError **error);
Manifest *manifest_load(const Workspace *workspace, GError **error); /* Empty without a file. */
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

Dependency *manifest_find(const Manifest *manifest, const char *name);

/* These splice `text`, keeping comments, and change nothing if it already says so. manifest_put
 * adds or replaces each Dependency* by name, all in one pass. A NULL `value` removes the key. */
bool manifest_put(Manifest *manifest, const GPtrArray *dependencies, GError **error);
bool manifest_remove(Manifest *manifest, const GPtrArray *names, GError **error);
bool manifest_set(Manifest *manifest, const char *key, const Node *value, GError **error);
