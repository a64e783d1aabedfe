/* One entry of a manifest's `dependencies`. */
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

Dependency *dependency_new(const char *name, Source *source); /* Takes `source`. */
Dependency *dependency_copy(const Dependency *dependency);
void dependency_free(Dependency *dependency);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dependency, dependency_free)

GPtrArray *dependencies_new(void); /* Owns its Dependency*. */
void dependency_exclude(Dependency *dependency, const char *item, const GPtrArray *platforms);

/* As it stands in a manifest. */
Node *dependency_to_node(const Dependency *dependency);

/* Reads OpenPackage's old spellings too. `file` is what errors call the manifest. */
Dependency *dependency_from_node(const Node *node, const char *file, GError **error);

/* Whether `name` can stand in a manifest and a lock, and name a folder. */
bool package_name_is_valid(const char *name);

/* `text` in lower case if OpenPackage would take that as a name, else its slug. */
char *package_name_from(const char *text);
