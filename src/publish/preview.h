/* Packages opened for a look, as `install` would see them. Writes nothing but the cache. */
#pragma once

#include "package/resolve.h"
#include "platform/platform.h"

typedef struct {
    GPtrArray *dependencies; /* Dependency*. Several for plugins of a marketplace. */
    GPtrArray *packages;     /* The Package* of each, with its items loaded. */
    Platforms *platforms;
    Lock *lock; /* Empty unless an installed package was named. */
    Resolver *resolver;
} Preview;

/* `spec` is a source, or the name of one of the workspace's dependencies, which is then seen as it
 * is locked. `plugins` may be NULL. */
Preview *preview_open(const Workspace *workspace, const char *spec, const GPtrArray *plugins,
                      GError **error);
void preview_free(Preview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preview, preview_free)
