/* What this machine has for a workspace: the tools' CLIs and the coordinator's plugins.
 * docs/environment.md describes the report. Nothing in this layer writes to a workspace. */
#pragma once

#include "base/text.h"
#include "package/package.h"
#include "platform/target.h"

typedef struct {
    const Platform *platform;
    char *path;    /* NULL if it is not on PATH. */
    char *version; /* NULL if it is not known. */
} Cli;

typedef struct {
    char *name;
    char *id;           /* "name@marketplace", or NULL for one that the registry does not list. */
    const char *source; /* "marketplace", "custom" or "unknown". */
    bool active;
    char *scope; /* These three may be NULL. */
    char *version;
    char *folder;
    Package *package; /* NULL if its files cannot be read. */
    GPtrArray *items; /* Item*, borrowed: those that the coordinator loads. */
    GError *error;    /* Why they cannot. */
} ToolPlugin;

typedef struct {
    const Workspace *workspace;
    Workspace user;       /* The same in user scope. It borrows every field. */
    Node *facts;          /* data/environment.jsonc. */
    Platforms *platforms; /* The built-in ones if a platforms.jsonc is broken. */
    const Platform *coordinator;
    GArray *clis;       /* Cli, for each platform that has a program. */
    GPtrArray *plugins; /* ToolPlugin*. Two marketplaces may give two of one name. */
} Environment;

/* What cannot be read is a warning in the workspace's notes. `refresh` asks each CLI for its
 * version even where that is cached. */
Environment *environment_scan(const Workspace *workspace, bool refresh);
void environment_free(Environment *environment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environment, environment_free)

const Cli *environment_cli(const Environment *environment, const char *platform_id); /* Or NULL. */

/* Sets `available`, `path` and `version` in a map. */
void cli_describe(const Cli *cli, Node *into);

/* One platform's routes in a scope, or NULL if a platforms.jsonc makes them unusable. */
const Target *environment_target(const Environment *environment, const Workspace *scope,
                                 const char *platform_id, GError **error);

/* A map with DevSquad's keys: timestamp, clis, dependencies, summary, plugins, interaction_points
 * and assessment. */
Node *environment_report(const Environment *environment);
