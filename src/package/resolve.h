/* From a manifest and its lock to the whole graph of packages. Writes nothing but the cache. */
#pragma once

#include "package/lock.h"
#include "package/package.h"

/* Holds each source open once for a run, however many packages come from it. */
typedef struct Resolver Resolver;

Resolver *resolver_new(const Workspace *workspace, const Lock *lock);
void resolver_free(Resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolver, resolver_free)

/* Writes to local sources that the resolver sees as made. Add them before a source is opened. */
Pending *resolver_pending(const Resolver *resolver);

/* Has `source`, if the lock does not pin it yet, pinned at `revision` and not at its latest. */
void resolver_start_from(Resolver *resolver, const Source *source, const char *revision);

/* Turns what the user typed into Dependency* for the manifest: one per chosen plugin of a
 * marketplace ("*" is all of them), otherwise one. Names are those that `manifest` already has for
 * the same source, in which case nothing is opened and the pin stays; a new name never takes that
 * of another source. A path to a single item comes back as a selection. When there is a choice it
 * asks through the console, or fails with E_NEEDS_ANSWER and lists the names.
 *
 * `only` holds the item ids that were asked for; with them a marketplace needs no `plugins`. Either
 * may be NULL. Each result has a name, a source, a plugin and a selection, and nothing else,
 * but for empty `settings` on one that was opened and has an installer of its own. */
GPtrArray *resolver_identify(Resolver *resolver, const Manifest *manifest, const char *spec,
                             const GPtrArray *plugins, const GPtrArray *only, GError **error);

/* The package that `dependency` would bring, as it is pinned or else as it is now. */
Package *resolver_preview(Resolver *resolver, const Manifest *manifest,
                          const Dependency *dependency, GError **error);

typedef struct {
    const Dependency *dependency; /* The manifest's entry, or else the first that asked for it. */
    LockEntry *entry;             /* In the new lock. */
    const LockEntry *before;      /* In the old one, or NULL. */
    GPtrArray *roots;             /* The manifest's Dependency* that lead here, itself included. */
    bool direct;
    bool remote;
    Package *package; /* NULL until it is opened. */
    Source *source;   /* That of `dependency`, with its path or name looked up. */
} Resolved;

/* Whether no-exec holds for it: its own, or that of every package which leads to it. */
bool resolved_runs_nothing(const Resolved *resolved);

typedef struct {
    bool update_all;         /* Move every pin. */
    const GPtrArray *update; /* Move the pins of these names. */
    bool frozen;             /* Fail where manifest and lock disagree. */
    /* Says that a local package is as it was when it was locked, so that it need not be opened.
     * A remote package whose lock entry still answers its dependency is never opened. */
    bool (*is_unchanged)(const char *name, void *data);
    void *data;
} ResolveOptions;

typedef struct {
    GPtrArray *packages; /* Resolved*: the workspace's own content, if any, then by name. */
    Lock *lock;          /* The new one. Renames and approvals are carried over. */
    Dependency *own;     /* What stands for the own content, which no manifest lists. Or NULL. */
} Resolution;

/* Fetches independent sources side by side. A conflict names both chains. The result borrows from
 * `manifest`, which must not change while it is in use. */
Resolution *resolver_resolve(Resolver *resolver, const Manifest *manifest,
                             const ResolveOptions *options, GError **error);
void resolution_free(Resolution *resolution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolution, resolution_free)

/* Sets `resolved->package` if it is not set yet, verifying the pinned digest. Thread-safe. */
bool resolver_open(Resolver *resolver, Resolved *resolved, GError **error);

/* The package as an entry of the old lock pins it: the base of a merge. */
Package *resolver_open_locked(Resolver *resolver, const LockEntry *entry, GError **error);

/* Sets `*version` if the source has a release past the range that `resolved` is held to. */
bool resolver_newest_version(Resolver *resolver, const Resolved *resolved, char **version,
                             GError **error);
