/* A platform's flows, worked out for one workspace: conditions decided, variables filled in,
 * moved layouts chosen. With targets in hand, rendering needs no I/O. */
#pragma once

#include "platform/kind.h"
#include "platform/platform.h"

typedef struct {
    Kind kind;
    /* Patterns over a package's universal layout. A dialect implies "rules/", "commands/" or
     * "agents/" with any .md below, "skills/" with anything below, "AGENTS.md", "mcp.jsonc",
     * "hooks/hooks.json", "permissions.jsonc" or "ignore". */
    GPtrArray *from;
    /* A pattern or a file, relative to the workspace root. Absolute only in user scope, where a
     * variable moves the tool's folder out of the home folder. */
    char *to;
    const char *dialect; /* NULL for a generic flow. */
    const Node *options; /* The dialect's. May be NULL. */
    const Node *flow;    /* The whole flow, for `map`, `merge`, `embed` and the like. */
    /* What is left of a generic flow's `when` if it depends on the package or the file, or NULL. */
    const Node *condition;
    const Node *variables; /* As in platform/variables.h, without those of the file. */
} Route;

typedef struct {
    const Platform *platform; /* NULL for the target that holds `global.flows`. */
    char *root_dir;           /* In this scope. Either may be NULL. */
    char *root_file;
    GPtrArray *routes;
    GPtrArray *imports; /* Route*, from the tool's files to the universal layout. */
    /* By kind, the other folders and files that the tool loads, as strings. May be NULL. */
    GPtrArray *also_reads[KIND_COUNT];
    /* By kind: a flow that the user wrote for it has a false condition. Without another route the
     * tool gets no such item, in any form, and that is no loss. */
    bool declines[KIND_COUNT];
    const Node *trust; /* By kind's key, the step left to the user in this scope. May be NULL. */
    const Node *definition;
} Target;

typedef struct {
    GPtrArray *list; /* Target*: `global` first, then the platforms by id. */
    Digest digest;   /* Changes whenever anything above does. */
} Targets;

/* For the platforms `ids`, which are also what `when: {platform: X}` is tested against. The result
 * is remembered, and belongs to `platforms`. */
const Targets *platforms_targets(Platforms *platforms, const Workspace *workspace,
                                 const GPtrArray *ids, GError **error);

/* The target of one platform, as if there were no other. */
const Target *platforms_lone_target(Platforms *platforms, const Workspace *workspace,
                                    const char *id, GError **error);

/* The route by which the tool takes `kind`, or NULL. One with a dialect comes before a generic one,
 * which render/generic.h serves. */
const Route *target_route(const Target *target, Kind kind);

/* Where `route` puts `path`, or NULL if it does not match. Where `to` has no `**`, a dialect's
 * route joins subfolders to the name with hyphens. */
char *route_map(const Route *route, const char *path);

/* The folder that `pattern` fixes before its first wildcard, or all of it if it has none. */
char *pattern_folder(const char *pattern);
