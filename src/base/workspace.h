/* Where a run works, what it may do, and how it reaches the user. Every layer is handed this in
 * place of globals. */
#pragma once

#include "base/error.h"
#include "base/notes.h"

#define OWN_FOLDER ".openpackage"
#define MANIFEST_NAME "openpackage.yml"
#define MANIFEST_PATH OWN_FOLDER "/" MANIFEST_NAME
#define LOCK_PATH OWN_FOLDER "/outfit.lock"
#define RECEIPT_PATH OWN_FOLDER "/outfit.receipt"
#define PLUGINS_PATH OWN_FOLDER "/plugins"
#define STATE_PATH OWN_FOLDER "/.state"

/* The owner, in lock and receipt, of the workspace's own content. No package can have this name. */
#define OWN_CONTENT "."

typedef enum {
    SCOPE_PROJECT,
    SCOPE_USER,
} Scope;

typedef struct {
    const char *value;
    const char *description; /* May be NULL. */
    guint tokens;            /* 0 if unknown. */
    bool chosen;
} Choice;

/* Supplied by the program around the library. The three questions are NULL without a terminal;
 * they fail with E_CANCELLED when the user backs out. `progress` may come from any thread. */
typedef struct {
    bool (*confirm)(const char *question, bool *answer, GError **error);
    bool (*choose)(const char *question, Choice *choices, guint count, bool many, GError **error);
    char *(*input)(const char *question, const char *preset, GError **error);
    void (*say)(const char *line);        /* Shown at once, ahead of a question or a wait. */
    void (*progress)(const char *status); /* Replaces the last status; NULL clears it. */
} Console;

/* How to reach OpenPackage's registries: --local, --remote, --profile and --api-key. */
typedef struct {
    bool local_only;
    bool remote_only;
    const char *profile; /* These two may be NULL. */
    const char *api_key;
} RegistryChoice;

struct Source;

/* Is asked before anything is fetched from a source, from any thread. See audit/policy.h. */
typedef struct {
    bool (*admit)(void *data, const struct Source *source, GError **error); /* May be NULL. */
    void *data;
    GDestroyNotify release;
} SourceGate;

typedef struct {
    Scope scope;
    char *cwd;  /* These four are absolute, with links resolved where they exist. */
    char *root; /* The project, or the home folder for SCOPE_USER. */
    char *home;
    char *cache;
    bool dry_run;
    bool offline;
    bool yes; /* Take every default and give every consent, with no prompt. */
    RegistryChoice registry;
    SourceGate gate;
    Console console;
    Notes *notes;
    struct Trace *trace; /* See installer/trace.h. NULL unless tracing is asked for. */
} Workspace;

/* Finds the workspace for `cwd` (NULL: the current folder). Creates nothing. */
Workspace *workspace_open(const char *cwd, Scope scope, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* The absolute form of a path that is relative to the root, starts with "~/", or is absolute. */
char *workspace_path(const Workspace *workspace, const char *path);

/* The folder that may have come from a stranger: the git checkout or project around `cwd`, also
 * with -g. NULL in the home folder and above it, which hold the user's own programs. */
char *workspace_untrusted_folder(const Workspace *workspace);

/* Whether the absolute `path` lies in `folder`, as written or through links. That may be NULL. */
bool leads_into_folder(const char *path, const char *folder);

void workspace_say(const Workspace *workspace, const char *format, ...) G_GNUC_PRINTF(2, 3);
void workspace_progress(const Workspace *workspace, const char *status);

/* True at once with `yes`. Without a terminal it fails with E_NEEDS_ANSWER and `advice`, which
 * names the flags that answer the question. */
bool workspace_confirm(const Workspace *workspace, const char *question, const char *advice,
                       bool *answer, GError **error);
