/* Packages to outputs: which item goes where, in which form. */
#pragma once

#include "package/package.h"
#include "platform/target.h"
#include "render/output.h"

/* What the workspace's root files (AGENTS.md and its kin) hold and hide, read before rendering. */
typedef struct RootFiles RootFiles;

/* They are seen as they will be after `pending`, which may be NULL. */
RootFiles *root_files_new(const Workspace *workspace, const Pending *pending);
void root_files_free(RootFiles *root_files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RootFiles, root_files_free)

/* Reads those that matter to `targets`, once each, and adds to `hasher` all of the user's doing
 * that rendering depends on. What outfit itself writes to them adds nothing. */
bool root_files_read(RootFiles *root_files, const Targets *targets, Hasher *hasher, GError **error);

typedef struct {
    const char *owner;
    const Package *package;       /* With its items loaded. */
    const Dependency *dependency; /* For exclusions, prefix, naming and no_exec. May be NULL. */
    const Targets *targets;
    GHashTable *renames; /* Item id to installed name. May be NULL. */

    /* The results, which render_job_clear frees and a new rendering replaces. */
    GPtrArray *outputs;
    Notes *notes;
    GHashTable *tokens; /* Platform id to the tokens that stay in each of its conversations. */
    GHashTable *shares; /* Platform id to "/RULES/DESCRIPTIONS/SKILLS", if the tool limits those. */
} RenderJob;

typedef struct {
    const Workspace *workspace;
    const RootFiles *root_files;
    const Node *models; /* The manifest's overrides of model aliases. May be NULL. */
    /* By owner, the tokens and shares of what is installed: "claude=900/0/3600/14,cursor=310".
     * Those that are not rendered count towards the tools' limits too. May be NULL. */
    GHashTable *bills;
} RenderSettings;

/* Renders each RenderJob*, side by side, with a result that does not depend on the threads. Two
 * outputs of one job never have the same address. */
bool render_jobs(const GPtrArray *jobs, const RenderSettings *settings, GError **error);
void render_job_begin(RenderJob *job); /* Gives it empty results. */
void render_job_clear(RenderJob *job);

/* About what a text of `size` bytes costs. */
guint render_tokens_of(gsize size);

/* `name` and `suffix` as every tool accepts a skill's name. */
char *render_skill_name(const char *name, const char *suffix);

/* The name that an item takes when its own is taken: the package's name goes in front. */
char *render_prefixed_name(const char *package_name, const char *item_name);

typedef enum {
    GRANT_HOOK = 1 << 0,
    GRANT_SERVER = 1 << 1, /* A command that an MCP server runs on this machine. */
    GRANT_RIGHT = 1 << 2,
} GrantKinds;

typedef struct {
    GrantKinds kinds; /* Several, where a file or a header can hold any of them. */
    char *item;       /* Its id. */
    char *when;       /* "when a chat starts", "as the MCP server db", "without asking". */
    char *command;    /* What would run, or what is granted. */
    Digest files;     /* Of the files that `command` names. An approval covers them too. */
} Grant;

/* Grant* for all of `job` that needs consent, sorted. Does not depend on the targets, except for
 * files that a package puts straight into a tool's hook or MCP config. Call after rendering. */
GPtrArray *render_grants(const RenderJob *job);

/* Grant* for what `item` could need consent for in any tool, with no `files`. */
GPtrArray *item_grants(const Item *item);
