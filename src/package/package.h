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

#define BMAD_MODULE_FILE "module.yaml"
#define BMAD_INSTALLED_FILE "_config/manifest.yaml"
#define BMAD_REMOVALS_FILE "removals.txt"

/* In the order in which they are rendered. */
typedef enum {
    BMAD_NONE,
    BMAD_METHOD,    /* A source tree, with core. */
    BMAD_MODULE,    /* One module, which needs core. */
    BMAD_AGENT,     /* One X.agent.yaml. */
    BMAD_INSTALLED, /* A project's _bmad/. */
} BmadShape;

/* What plugin.json, one of its kin or a marketplace entry says. */
typedef struct {
    const char *tool; /* The id of the platform that it was written for, or NULL. */
    char *path;       /* In the tree. */
    Node *fields;
    bool is_listing; /* It is a marketplace entry. */
} PluginManifest;

typedef struct {
    char *name;
    char *version; /* These two may be NULL. */
    char *description;
    Layout layout;
    BmadShape bmad;
    Tree *tree;              /* A view of its own, which observes what the package is made from. */
    char *root;              /* Its folder in the tree. */
    GPtrArray *dependencies; /* Dependency*. */
    GPtrArray *items;        /* Item*, sorted by kind and name. NULL until package_load_items. */

    /* What finding its files goes by. */
    char *home;           /* `root`, unless a plugin takes its files from around its folder. */
    char *file;           /* In the tree, if the package is that one file. Else NULL. */
    char *label;          /* Its whole address, whose last parts name it and hint at kinds. */
    GPtrArray *manifests; /* PluginManifest*, the leading one first. */
    bool shares_folder;   /* Its marketplace entry picks items from a folder that others use. */
    GPtrArray *watched;   /* Observation*, for the workspace's own content. Else NULL. */
} Package;

/* Where in a tree a package is. */
typedef struct {
    const char *path; /* A folder, or a single file. */
    const char *label;
    const Node *listing;       /* Its marketplace entry, or NULL. */
    const char *market_folder; /* These two are NULL unless the marketplace is in the same tree. */
    const char *market_file;
} PackageSite;

Package *package_new(Tree *tree, const char *folder, const char *label); /* With nothing read. */

/* Reads manifests only. The name is the one that the package gives itself, or its folder's. */
Package *package_open(Tree *tree, const PackageSite *site, GError **error);
Package *package_open_folder(const char *absolute_path, GError **error);

/* Whether a name in .openpackage/ is one of outfit's or opkg's own, and so no content. */
bool package_is_bookkeeping(const char *name);

/* These see the own content as it will be after `pending`, which may be NULL. */
bool package_has_own_content(const Workspace *workspace, const Pending *pending);
Package *package_open_own_content(const Workspace *workspace, const Pending *pending,
                                  GError **error);

/* Whether `folder` has openpackage.yml or a plugin manifest. */
bool package_has_manifest(Tree *tree, const char *folder);

BmadShape package_bmad_shape(Tree *tree, const char *folder);
bool package_is_agent_file(const char *path); /* BMAD's X.agent.yaml. */
char *package_agent_name(const char *path);   /* Its X. */

/* What package_open and package_paths do for BMAD. */
bool package_read_bmad(Package *package, BmadShape shape, GError **error);
void package_add_bmad_paths(const Package *package, GPtrArray *paths);

void package_free(Package *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Package, package_free)

/* Finds and parses the items that `only` names (empty: all): by id, by a glob over ids, by the name
 * in the frontmatter, or by path. `platform_ids` tells a variant such as x.cursor.md from a name
 * with a dot. A broken item is named in `notes` and skipped; an id in `only` that matches nothing
 * is an error with a suggestion. Thread-safe across packages. */
bool package_load_items(Package *package, const GPtrArray *only, const GPtrArray *platform_ids,
                        Notes *notes, GError **error);

/* Whether `pattern`, an id or a glob over ids, names the item. */
bool item_matches(const char *pattern, const Item *item);

/* Whether `pattern` names one of the package's Markdown items. */
bool package_offers(const Package *package, const char *pattern);

/* The files and folders of the tree that the package takes anything from, sorted. */
GPtrArray *package_paths(const Package *package);

/* Asset* for the files that a plugin's items can reach through ${CLAUDE_PLUGIN_ROOT}. */
GPtrArray *package_support_files(const Package *package, Notes *notes, GError **error);

/* As tree_observations, but blind to outfit's own files beside the workspace's own content. */
GPtrArray *package_observations(const Package *package);
