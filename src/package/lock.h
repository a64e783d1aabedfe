/* outfit.lock: what the manifest was resolved to. */
#pragma once

#include "package/manifest.h"

typedef struct {
    char *name;
    char *version;  /* May be NULL. */
    char *source;   /* As asked for: source_describe, and the marketplace entry. */
    char *revision; /* NULL for a local package, which has no digest either. */
    Digest digest;
    GPtrArray *requires; /* Dependency*: with these the graph is known without any source. */
    GHashTable *renames; /* Item id to installed name. */
    char *approved;      /* The digest, in hex, of the commands that were allowed. Or NULL. */
} LockEntry;

typedef struct {
    GPtrArray *entries; /* Sorted by name. */
    GBytes *text;       /* As loaded. NULL without a file. */
    bool healed;        /* It had git conflict markers. */
} Lock;

Lock *lock_new(void);
Lock *lock_load(const Workspace *workspace, GError **error); /* Empty without a file. */
void lock_free(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_free)

LockEntry *lock_find(const Lock *lock, const char *name);
GBytes *lock_serialize(const Lock *lock);
