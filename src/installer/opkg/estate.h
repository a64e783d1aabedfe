/* What one package that OpenPackage installed has left in the workspace. For this folder alone. */
#pragma once

#include "installer/opkg/drafts.h"
#include "installer/opkg/index.h"
#include "installer/packages/request.h"

/* A file, a section of a root file, or an MCP server in a config. */
typedef struct {
    /* Without an owner. Its digest is UNKNOWN_DIGEST unless the index proves it unedited. */
    Claim claim;
    char *source;            /* The package's file that it was most likely made from. */
    char *prefix;            /* What OpenPackage put in front of its name, or NULL. */
    const char *source_hash; /* May be NULL. */
    bool exists;
    bool intact;
    /* A server with no key but those listed, in a file that nobody has changed since. */
    bool seems_intact;
} Relic;

/* What no file has, so that what stands there counts as edited from a version that is lost. */
#define UNKNOWN_DIGEST ((Digest){{1}})

typedef struct {
    IndexPackage *listed;
    const char *name;
    GPtrArray *platform_ids;
    const Targets *targets;
    GPtrArray *relics;

    /* These are set only where the package's source can be had. */
    Resolved *resolved;
    bool is_same_revision; /* That which OpenPackage installed. */
    RenderJob job;         /* How outfit would have installed it. */
} Estate;

/* Estate* for the packages of `index`, with no relics yet. */
GPtrArray *estates_new(const Project *project, const Index *index, GError **error);

/* relics.c: looks at what the index lists. */
bool estate_survey(Estate *estate, const Project *project, GError **error);
bool index_target_is_root_file(const Project *project, const IndexTarget *target);
void relic_free(Relic *relic);

/* Puts the estates into the ledger, as if outfit had written them. */
bool estates_enter(const GPtrArray *estates, Project *project, GError **error);

/* The item that a relic was made from, or NULL. For a skill's other files `*asset` is set. */
const Item *estate_find_item(const Estate *estate, const Relic *relic, const Asset **asset);

/* The package's file at `path`, or NULL. */
GBytes *estate_read_source(const Estate *estate, const char *path);

/* Renders `package` with the estate's targets and names. The caller clears `job`. */
bool estate_render(const Estate *estate, const Project *project, const Package *package,
                   RenderJob *job, GError **error);
