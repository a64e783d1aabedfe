/* Where a package comes from, and how its files are had. */
#pragma once

#include "base/workspace.h"
#include "source/tree.h"

typedef enum {
    SOURCE_PATH,    /* A folder or a single file on this machine. */
    SOURCE_ARCHIVE, /* A tarball or zip, by path or URL. */
    SOURCE_GIT,
    SOURCE_NPM,
    SOURCE_REGISTRY, /* By name: OpenPackage's local registry, then its remote one. */
} SourceKind;

typedef struct Source {
    SourceKind kind;
    char *location; /* A path as typed, a URL, or a package's name. */
    char *ref;      /* A branch, tag, commit, version or range. NULL for the default. */
    char *subpath;  /* A folder or file within the source. NULL for all of it. */
} Source;

/* Reads any of the forms of docs/sources.md. Touches neither disk nor network. */
Source *source_parse(const char *spec, GError **error);
Source *source_new(SourceKind kind, const char *location, const char *ref, const char *subpath);
Source *source_copy(const Source *source);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Refuses what could reach git or a path as anything but a name: text that looks like an option,
 * a transport that runs a command, a subpath that climbs out. Parsing and fetching both call it. */
bool source_check(const Source *source, GError **error);

bool source_is_package_name(const char *name); /* "name" or "@scope/name". */

/* A spec that source_parse reads back, with no password or token in it. */
char *source_describe(const Source *source);

/* A GitHub URL does not show where a branch name with slashes ends and the path begins. This asks
 * the remote, and corrects `ref` and `subpath`. Other sources are left alone. */
bool source_settle(const Workspace *workspace, Source *source, GError **error);

/* The versions on offer, as strings: a git remote's tags, or what a registry has published. */
GPtrArray *source_versions(const Workspace *workspace, const Source *source, GError **error);

/* What `source->ref` stands for now, without fetching content. A revision is a commit, an exact
 * version, or an archive's SHA-256. */
char *source_latest(const Workspace *workspace, const Source *source, GError **error);

/* For a git source: the last `most` commits up to `ref` that changed `subpath`, the newest first.
 */
GPtrArray *source_history(const Workspace *workspace, const Source *source, guint most,
                          GError **error);

/* The whole source; `subpath` is the caller's business. With `*revision` set, that revision comes
 * from the cache if it is there, with no process started. Otherwise `ref` is looked up and
 * `*revision` set (it stays NULL for SOURCE_PATH, whose `location` must be a folder). A relative
 * path is taken from the workspace root. Thread-safe. */
Tree *source_open(const Workspace *workspace, const Source *source, char **revision,
                  GError **error);

/* Drops a cached revision that failed verification, so that the next open fetches it anew. */
void source_forget(const Workspace *workspace, const Source *source, const char *revision);
