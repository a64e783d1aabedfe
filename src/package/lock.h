/* outfit.lock: what the manifest was resolved to. */
#pragma once

#include "package/manifest.h"

typedef struct {
    char *name;
    char *version; /* May be NULL. */
    /* As asked for, by source_describe. A folder given by its absolute path is "local:DIGEST". */
    char *source;
    char *plugin; /* The marketplace entry, or NULL. */
    /* Where a marketplace entry sent us, by source_describe, if that is another source. The
     * revision is then that source's, and `listing` what the entry said of the plugin. */
    char *origin;
    Node *listing;
    char *root;     /* What the paths in `requires` start from, within the source. NULL for "". */
    char *revision; /* NULL for a local package, which has no digest either. */
    Digest digest;
    GPtrArray *paths;    /* The files and folders of the source that `digest` covers. */
    GPtrArray *requires; /* Dependency*: with these the graph is known without any source. */
    GHashTable *renames; /* Item id to installed name. */
    char *approved;      /* The digest, in hex, of the commands that were allowed. Or NULL. */
    char *reviewed;      /* The digests, between spaces, of files whose hidden text was accepted. */
} LockEntry;

typedef struct {
    GPtrArray *entries; /* Sorted by name. */
    GBytes *text;       /* As loaded. NULL without a file. */
    bool healed;        /* It had git conflict markers. */
} Lock;

LockEntry *lock_entry_new(const char *name);
LockEntry *lock_entry_copy(const LockEntry *entry);
void lock_entry_free(LockEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockEntry, lock_entry_free)

Lock *lock_new(void);
Lock *lock_parse(GBytes *text, GError **error);
Lock *lock_load(const Workspace *workspace, GError **error); /* Empty without a file. */
void lock_free(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_free)

/* Takes `entry`, and replaces any of the same name. Cheapest in the order of the names. */
void lock_put(Lock *lock, LockEntry *entry);
LockEntry *lock_find(const Lock *lock, const char *name);
GBytes *lock_serialize(const Lock *lock);
