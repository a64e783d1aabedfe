/* Putting a bundle where others can install it. Each of these honours a dry run, and returns the
 * place: a folder, or a registry's URL. */
#pragma once

#include "publish/bundle.h"

/* A version that is there already is E_CONFLICT unless `replace` is set or it is only partial. */
char *publish_locally(const Workspace *workspace, const Bundle *bundle, bool replace,
                      GError **error);

/* A name without a scope gets the user's, in `bundle` too. */
char *publish_to_registry(const Workspace *workspace, Bundle *bundle, GError **error);

typedef struct {
    const char *tag;    /* NULL for "latest", or "next" for a prerelease. */
    const char *access; /* "public", "restricted", or NULL for the registry's default. */
} NpmOptions;

char *publish_to_npm(const Workspace *workspace, const Bundle *bundle, const NpmOptions *options,
                     GError **error);

/* Copies a package from the remote registry to the local one, whole or only `paths`, and with
 * `recursive` what it needs from there. Returns "name@version" for each. */
GPtrArray *pull_package(const Workspace *workspace, const Source *source, const GPtrArray *paths,
                        bool recursive, GError **error);

bool unpublish_locally(const Workspace *workspace, const char *name, const char *version,
                       GError **error);
