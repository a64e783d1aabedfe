/* Every installer runs through the same stages: detect, prompts, plan, apply. The host turns the
 * installer's wish into one transaction, so that dry run, undo and uninstall come for free. */
#pragma once

#include "plan/plan.h"

#define E_PLAN_FAILED "INSTALLER.PLAN_FAILED"

/* In the receipt, what an installer plugin wrote belongs to this and its id. */
#define INSTALLER_OWNER_PREFIX "installer:"

typedef struct Installer Installer;
typedef struct InstallerRun InstallerRun;

/* Only `plan` is required. */
struct Installer {
    const char *id;
    const char *version;
    const char *description;
    bool routine; /* It runs so often that what it detects is not worth showing. */
    /* Read-only. Gives {alreadyInstalled, conflicts, notes}, each optional. */
    Node *(*detect)(const Installer *installer, const Workspace *workspace, GError **error);
    /* Gives a list of questions, as installer/prompts.h has them. No lock is held yet. */
    Node *(*prompts)(InstallerRun *run, GError **error);
    bool (*plan)(InstallerRun *run, GError **error);  /* Fills in `run->wish`. */
    bool (*apply)(InstallerRun *run, GError **error); /* After the commit. */
    void *data;
};

struct InstallerRun {
    /* Set by the caller. */
    const Installer *installer;
    const Workspace *workspace;
    const char *label; /* What `undo` calls the run. */
    Node *answers;     /* A map of those given beforehand, or NULL. The run owns it. */
    void *data;
    /* Sees the plan before it is committed, in a dry run too, and may refuse it. May be NULL. */
    bool (*review)(InstallerRun *run, GError **error);

    /* Set by the host, stage by stage. */
    Node *detected;
    Ledger *ledger;
    Wish *wish;
    Plan *plan;
    Node *handle; /* What `apply` may leave for the caller. */
};

/* The detect stage alone. An installer without one gives an empty map. Its error is unchanged. */
Node *lifecycle_detect(const Installer *installer, const Workspace *workspace, GError **error);

/* What detect found, as lines to show. */
GPtrArray *lifecycle_describe(const Installer *installer, const Node *detected);

/* A failure after detect is wrapped as E_PLAN_FAILED. A dry run stops after the review. */
bool lifecycle_run(InstallerRun *run, GError **error);

/* Frees plan, wish and ledger, and so lets other outfits into the workspace. */
void installer_run_release(InstallerRun *run);

void installer_run_clear(InstallerRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InstallerRun, installer_run_clear)
