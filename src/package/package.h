/* A tree of files, understood as a package. */
#pragma once

#include "dialect/item.h"
#include "package/manifest.h"

typedef enum {
    LAYOUT_OPENPACKAGE, /* Has openpackage.yml. The workspace's own content too. */
    LAYOUT_PLUGIN,      /* Has a plugin manifest or a marketplace entry, of any tool. */
    LAYOUT_LOOSE,       /* Skills, rules or agents, with no manifest. */
    LAYOUT_BMAD,
} Layout;

typedef struct {
    char *name;
    char *version; /* These two may be NULL. */
    char *description;
    Layout layout;
    Tree *tree;              /* A view of its own, which observes what the package is made from. */
    char *root;              /* Its folder in the tree. */
    GPtrArray *dependencies; /* Dependency*. */
    GPtrArray *items;        /* Item*, sorted by kind and name. NULL until package_load_items. */
} Package;

void package_free(Package *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Package, package_free)

/* Finds and parses the items that `only` names (empty: all). `platform_ids` tells a variant such
 * as x.cursor.md from a name with a dot. A broken item is named in `notes` and skipped; an id in
 * `only` that matches nothing is an error with a suggestion. Thread-safe across packages. */
bool package_load_items(Package *package, const GPtrArray *only, const GPtrArray *platform_ids,
                        Notes *notes, GError **error);

/* Asset* for the files that a plugin's items can reach through ${CLAUDE_PLUGIN_ROOT}. */
GPtrArray *package_support_files(const Package *package, Notes *notes, GError **error);
