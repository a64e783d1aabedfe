#include "installer/lifecycle.h"

Node *
lifecycle_detect(const Installer *installer, const Workspace *workspace, GError **error)
{
    if (installer->detect == NULL)
        return node_new_map();
    return installer->detect(installer, workspace, error);
}

static bool
make_plan(InstallerRun *run, GError **error)
{
    run->ledger = ledger_open(run->workspace, !run->workspace->dry_run, error);
    run->wish = wish_new();
    if (run->ledger == NULL || !run->installer->plan(run, error))
        return false;
    run->plan = plan_make(run->ledger, run->wish, error);
    return run->plan != NULL && (run->review == NULL || run->review(run, error));
}

static bool
apply_plan(InstallerRun *run, GError **error)
{
    if (run->workspace->dry_run)
        return true;
    return plan_commit(run->plan, run->label, error) &&
           (run->installer->apply == NULL || run->installer->apply(run, error));
}

bool
lifecycle_run(InstallerRun *run, GError **error)
{
    run->detected = lifecycle_detect(run->installer, run->workspace, error);
    if (run->detected == NULL)
        return false;
    return (make_plan(run, error) && apply_plan(run, error)) || error_wrap(error, E_PLAN_FAILED);
}

void
installer_run_clear(InstallerRun *run)
{
    g_clear_pointer(&run->plan, plan_free);
    g_clear_pointer(&run->wish, wish_free);
    g_clear_pointer(&run->ledger, ledger_close);
    g_clear_pointer(&run->detected, node_free);
    g_clear_pointer(&run->answers, node_free);
}
