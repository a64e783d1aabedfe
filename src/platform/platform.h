/* The table of tools: built-in data, with the user's and the workspace's platforms.jsonc over it.
 */
#pragma once

#include "base/workspace.h"
#include "doc/node.h"
#include "platform/finding.h"

#define PLATFORMS_PATH OWN_FOLDER "/platforms.jsonc"
#define PLATFORMS_FALLBACK_PATH OWN_FOLDER "/platforms.json"

/* Read by most tools, and so the sign of none. */
#define UNIVERSAL_ROOT_FILE "AGENTS.md"

typedef struct {
    char *id;
    char *name;
    GPtrArray *aliases;
    char *program;  /* Its command on PATH, or NULL. Never a workspace's choice. */
    char *root_dir; /* In a project. Either may be NULL. */
    char *root_file;
    bool enabled;
    bool well_known; /* `status` lists it even when it is not detected. */
    bool detected;   /* Set by platforms_detect, also for a disabled platform. */
    char *signal;    /* What was found: ".cursor/" or "CLAUDE.md". */
} Platform;

/* For one thread, and for one run: it remembers what it saw of the disk. */
typedef struct Platforms Platforms;

/* Runs on every command, so it leaves flows unread until a target asks for them. */
Platforms *platforms_load(const Workspace *workspace, GError **error);
Platforms *platforms_new_builtin(void); /* Without any platforms.jsonc. */
void platforms_free(Platforms *platforms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Platforms, platforms_free)

/* Finding* for all that is wrong with the platforms.jsonc files, where platforms_load stops at the
 * first error. `*count` is the number of platforms. Fails if a file cannot be read as JSON. */
GPtrArray *platforms_check(const Workspace *workspace, guint *count, GError **error);

const GPtrArray *platforms_all(const Platforms *platforms); /* Platform*, sorted by id. */
GPtrArray *platforms_ids(const Platforms *platforms);       /* A new list of their borrowed ids. */

/* The workspace's own platforms.jsonc, or NULL. */
const Node *platforms_own_layer(const Platforms *platforms);

/* In any letter case, id before alias. An unknown name is E_NOT_FOUND, with a suggestion. */
Platform *platforms_find(const Platforms *platforms, const char *name, GError **error);

/* Whether `name` is its id or one of its aliases, in any letter case. */
bool platform_answers_to(const Platform *platform, const char *name);

/* The first child of `map` whose key the platform answers to. Either may be NULL. */
Node *platform_entry_in(const Platform *platform, const Node *map);

/* Says that `path` exists only because outfit wrote it for tools other than `id`. */
typedef bool (*SignalFilter)(const char *path, const char *id, void *data);

/* Looks in the project or, for SCOPE_USER, in the home folder. `ignore` may be NULL. */
void platforms_detect(Platforms *platforms, const Workspace *workspace, Scope scope,
                      SignalFilter ignore, void *data);

/* The platform's merged definition, as it would stand in platforms.jsonc. NULL gives `global`. */
const Node *platform_definition(Platforms *platforms, const Platform *platform);
