#include "installer/lifecycle.h"

#include "installer/prompts.h"
#include "installer/trace.h"

typedef bool (*Stage)(InstallerRun *run, GError **error);

static TraceSpan *
open_span(const Installer *installer, const Workspace *workspace, const char *stage)
{
    return trace_open(workspace->trace, stage, installer->id, installer->version);
}

static void
close_span(TraceSpan *span, GError *failure, GError **error)
{
    trace_close(span, failure);
    if (failure != NULL)
        g_propagate_error(error, failure);
}

Node *
lifecycle_detect(const Installer *installer, const Workspace *workspace, GError **error)
{
    GError *failure = NULL;

    if (installer->detect == NULL)
        return node_new_map();
    TraceSpan *span = open_span(installer, workspace, "detect");
    Node *detected = installer->detect(installer, workspace, &failure);
    close_span(span, failure, error);
    return detected;
}

GPtrArray *
lifecycle_describe(const Installer *installer, const Node *detected)
{
    GPtrArray *lines = strings_new();
    const Node *conflicts = node_get(detected, "conflicts");
    const Node *notes = node_get(detected, "notes");

    if (node_get_bool(detected, "alreadyInstalled", false))
        g_ptr_array_add(lines, g_strdup_printf("%s is already installed.", installer->id));
    for (guint i = 0; i < node_length(notes); i++)
        g_ptr_array_add(lines, g_strdup_printf("%s: %s", installer->id, node_at(notes, i)->text));
    for (guint i = 0; i < node_length(conflicts); i++)
        g_ptr_array_add(
            lines, g_strdup_printf("%s: conflict: %s", installer->id, node_at(conflicts, i)->text));
    return lines;
}

static void
show_detected(const InstallerRun *run)
{
    g_autoptr(GPtrArray) lines = lifecycle_describe(run->installer, run->detected);

    for (guint i = 0; i < lines->len; i++)
        workspace_say(run->workspace, "%s", (const char *)lines->pdata[i]);
}

static bool
gather_answers(InstallerRun *run, GError **error)
{
    if (run->answers == NULL)
        run->answers = node_new_map();
    if (run->installer->prompts == NULL)
        return true;
    g_autoptr(Node) questions = run->installer->prompts(run, error);
    return questions != NULL && prompts_ask(run->workspace, questions, run->answers, error);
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

static bool
run_stage(InstallerRun *run, const char *name, Stage stage, GError **error)
{
    GError *failure = NULL;
    TraceSpan *span = open_span(run->installer, run->workspace, name);
    bool done = stage(run, &failure);

    close_span(span, failure, error);
    return done || error_wrap(error, E_PLAN_FAILED);
}

bool
lifecycle_run(InstallerRun *run, GError **error)
{
    run->detected = lifecycle_detect(run->installer, run->workspace, error);
    if (run->detected == NULL)
        return false;
    if (!run->installer->routine)
        show_detected(run);
    return run_stage(run, "prompts", gather_answers, error) &&
           run_stage(run, "plan", make_plan, error) && run_stage(run, "apply", apply_plan, error);
}

void
installer_run_release(InstallerRun *run)
{
    g_clear_pointer(&run->plan, plan_free);
    g_clear_pointer(&run->wish, wish_free);
    g_clear_pointer(&run->ledger, ledger_close);
}

void
installer_run_clear(InstallerRun *run)
{
    installer_run_release(run);
    g_clear_pointer(&run->detected, node_free);
    g_clear_pointer(&run->answers, node_free);
    g_clear_pointer(&run->handle, node_free);
}
