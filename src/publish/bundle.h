/* A package of the user's own, as the files that leave this machine. */
#pragma once

#include "dialect/item.h"
#include "package/manifest.h"

#define PACKAGES_PATH OWN_FOLDER "/packages"

typedef struct {
    char *folder;
    Manifest *manifest; /* Has a name. */
    char *version;      /* "0.0.0" if the manifest has none. */
    GPtrArray *files;   /* Asset*, sorted by path. */
} Bundle;

/* `spec` is a path, the name of a package in the project's or the user's packages/, or NULL for
 * the current folder or else the workspace's own content. Secrets are left out with a warning, and
 * so, silently, are tools' litter and what the package's .gitignore names. */
Bundle *bundle_collect(const Workspace *workspace, const char *spec, GError **error);

/* All of a package that was published before. */
Bundle *bundle_of_tree(Tree *tree, const char *shown, GError **error);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* Keeps the manifest and these paths alone, and marks the copy as `partial`. */
bool bundle_narrow(Bundle *bundle, const GPtrArray *paths, GError **error);

/* Changes a key in the bundle's copy of the manifest. Takes `value`. */
bool bundle_set(Bundle *bundle, const char *key, Node *value, GError **error);

/* Fails if no one else could install it: it has no version, or needs a folder of this machine. */
bool bundle_check_publishable(const Bundle *bundle, GError **error);

/* The name as a file can have it: "scope-name". */
char *bundle_stem(const Bundle *bundle);

/* A map of the manifest's name, version, description and the other keys that registries show. */
Node *bundle_metadata(const Bundle *bundle);

/* Sets `name`, `version` and the paths of `files` in `map`, as --json shows them. */
void bundle_describe(const Bundle *bundle, const GPtrArray *files, Node *map);
