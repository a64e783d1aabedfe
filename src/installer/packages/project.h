/* A workspace's own files, read once for a run. */
#pragma once

#include "audit/policy.h"
#include "installer/lifecycle.h"
#include "package/resolve.h"
#include "render/render.h"
#include "state/ledger.h"

typedef struct {
    const Workspace *workspace;
    Ledger *ledger;       /* Borrowed. */
    Platforms *platforms; /* Detected. */
    Manifest *manifest;
    GBytes *manifest_before; /* NULL without a file. */
    Lock *lock;
    Policy *policy;
    Resolver *resolver;
    Pending *pending; /* The resolver's. See Request.prepare. */
    RootFiles *root_files;
    bool has_opkg_index; /* The ledger then holds its packages too. See opkg/takeover.h. */
} Project;

Project *project_open(const Workspace *workspace, Ledger *ledger, GError **error);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* render_jobs, with the workspace's settings. */
bool project_render(const Project *project, const GPtrArray *jobs, GError **error);

/* In the ledger, the recipe of a package that is still as OpenPackage installed it. */
#define RECIPE_OF_OPKG "opkg"

/* Whether an owner in the receipt is a package, and not another installer. */
bool owner_is_package(const Owner *owner);

/* Whether users know it by name: a package or an installer, and not outfit's own ignore block. */
bool owner_is_listed(const Owner *owner);

/* E_NOT_FOUND, with a suggestion. */
bool fail_not_installed(const Project *project, const char *name, GError **error);

/* The name under which messages show an owner. */
const char *owner_title(const char *name);

/* "1.2.0 (44c9b2d)", or as much of it as the entry has. */
char *entry_release(const LockEntry *entry);
char *entry_title(const LockEntry *entry); /* The name in front of that. */

/* The entry_title of an owner, or its owner_title if the lock has no entry for it. */
char *project_title_of(const Project *project, const char *owner);
