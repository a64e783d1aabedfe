/* What the files behind resolve.h share. */
#pragma once

#include "package/resolve.h"
#include "package/shelf.h"

struct Resolver {
    const Workspace *workspace;
    const Lock *lock;
    Pending *pending;
    Shelf *shelf;
    GHashTable *first_pins;
};

/* What resolver_start_from was given for `source`, or NULL. */
const char *resolver_first_pin(const Resolver *resolver, const Source *source);

/* Opens `source` at the highest version that satisfies all of `ranges`, or at its own ref if they
 * are empty. `*version` is set if one was chosen. E_CONFLICT if no version will do. */
Volume *resolver_open_latest(Resolver *resolver, const Source *source, const GPtrArray *ranges,
                             char **version, GError **error);

/* One package of the graph, as it is being resolved. */
typedef struct Visit {
    Resolved *resolved;
    const struct Visit *parent; /* The first that asked for it. NULL for the manifest. */
    const char *revision;       /* Set if it lies within its parent's source, and so shares this. */
    const GPtrArray *demands;   /* Demand*, besides that of the first to ask. May be NULL. */
    GPtrArray *children;
    Spot spot;
} Visit;

/* A ref that a package asks of a dependency. */
typedef struct {
    char *ref;
    char *chain; /* "a -> b": how the manifest leads to the one who asks. */
} Demand;

char *visit_chain(const Visit *visit);

/* Whether the package that `entry` pins will do for one who asks for `ref`. */
bool entry_satisfies(const LockEntry *entry, SourceKind kind, const char *ref);

/* Gives each Visit* its lock entry: the old one if that still holds, else from its source. */
bool visits_pin(Resolver *resolver, const GPtrArray *visits, const ResolveOptions *options,
                GError **error);
