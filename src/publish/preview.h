/* Packages opened for a look, as `install` would see them. Writes nothing but the cache. */
#pragma once

#include "package/resolve.h"

typedef struct {
    GPtrArray *packages; /* Resolved*, with their items loaded. Several for a marketplace. */
    Lock *lock;          /* The rest is what keeps them alive. */
    Manifest *manifest;
    Resolver *resolver;
    Resolution *resolution;
} Preview;

/* `spec` is a source, or the name of one of the workspace's dependencies, which is then seen as it
 * is locked. `plugins` may be NULL. */
Preview *preview_open(const Workspace *workspace, const char *spec, const GPtrArray *plugins,
                      GError **error);
void preview_free(Preview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preview, preview_free)
