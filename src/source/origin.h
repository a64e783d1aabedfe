/* What each kind of remote source supplies. source.c and tree-remote.c do the rest. */
#pragma once

#include "source/cache.h"
#include "source/snapshot.h"
#include "source/source.h"

typedef struct Origin Origin;

/* One source on its way into the cache. */
typedef struct {
    const Workspace *workspace;
    const Origin *origin;
    Source *source;
    char *shown; /* The source as messages name it. */
    char *revision;
    /* What `resolve` learned on the way, so that `download` need not ask again. May be unset. */
    char *url;
    char *integrity;
    Scratch *scratch;
} Fetch;

struct Origin {
    /* Tells the source from every other, and holds no secret. Starts no program. */
    char *(*address)(const Fetch *fetch, GError **error);
    bool (*is_revision)(const char *text);
    GPtrArray *(*versions)(Fetch *fetch, GError **error); /* May be NULL. */
    bool (*resolve)(Fetch *fetch, GError **error);        /* Sets `revision`. */
    /* Lists every file of the revision, and stores all or some. */
    bool (*download)(Fetch *fetch, SnapshotWriter *writer, GError **error);
    /* Stores these `objects`. NULL if `download` leaves none out. */
    bool (*download_more)(Fetch *fetch, SnapshotWriter *writer, const GPtrArray *objects,
                          GError **error);
};

extern const Origin ARCHIVE_ORIGIN;
extern const Origin GIT_ORIGIN;
extern const Origin NPM_ORIGIN;
extern const Origin REGISTRY_ORIGIN;

void fetch_free(Fetch *fetch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fetch, fetch_free)

/* Fails with E_OFFLINE under --offline. */
bool fetch_may_download(const Fetch *fetch, GError **error);

/* E_NOT_FOUND: none of `versions` answers the source's ref. Names the newest of them. */
bool fail_no_version(GError **error, const Fetch *fetch, const GPtrArray *versions);

/* The snapshot in `folder` as a Tree, downloaded and repaired as needed. Takes `fetch`. */
Tree *tree_open_remote(Fetch *fetch, const char *folder, GError **error);

/* A folder of this machine that counts as remote: it has no tree_folder and no observations. */
Tree *tree_open_published(const char *absolute_path);
