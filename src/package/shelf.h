/* The sources that a run has open, each one once. Every function is thread-safe. */
#pragma once

#include "package/marketplace.h"
#include "package/package.h"

typedef struct Shelf Shelf;

/* One revision of a source. Belongs to the shelf. */
typedef struct {
    Source *source;
    Tree *tree;
    char *revision; /* NULL for a folder. */
    char *file;     /* Set if the source is one local file. The tree is then its folder. */

    GMutex mutex;
    GError *error;
    GHashTable *marketplaces; /* By folder. */
    bool prefetched;
} Volume;

Shelf *shelf_new(const Workspace *workspace, const Pending *pending);
void shelf_free(Shelf *shelf);

/* As source_open, except that a SOURCE_PATH may name a single file. `revision` may be NULL. */
Volume *shelf_open(Shelf *shelf, const Source *source, const char *revision, GError **error);

/* The same revision, dropped from the cache and fetched again. That happens once in a run. */
Volume *shelf_refetch(Shelf *shelf, Volume *volume, GError **error);

const Marketplace *volume_marketplace(Volume *volume, const char *folder, GError **error);

/* Where a dependency's files are. */
typedef struct {
    Volume *volume;
    char *path;
    char *label;
    const Node *listing;            /* Its marketplace entry, or NULL. */
    const Marketplace *marketplace; /* NULL unless it is in the same volume. */
    Source *origin;                 /* Set if the entry sent us to another source. */
} Spot;

/* `volume` holds `source`. A `plugin` is looked up in the marketplace there, and followed. */
bool spot_find(Spot *spot, Shelf *shelf, Volume *volume, const Source *source, const char *plugin,
               GError **error);
void spot_clear(Spot *spot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spot, spot_clear)

/* A `name` other than NULL replaces the package's own. */
Package *spot_open(const Spot *spot, const char *name, GError **error);
