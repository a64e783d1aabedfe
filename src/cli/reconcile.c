#include "cli/reconcile.h"

#include "cli/print.h"
#include "cli/summary.h"
#include "installer/packages/packages.h"
#include "plan/diff.h"

#include <string.h>

typedef struct {
    PackagesRun packages; /* First, as the installer takes the run's data for one. */
    Invocation *call;
    Reviewer reviewer; /* May be NULL. */
    Summary *summary;
} Session;

static bool
read_policy(const char *word, ClashPolicy *on_clash, EditPolicy *on_edit, GError **error)
{
    static const ClashPolicy clashes[] = {CLASH_NAMESPACE, CLASH_OVERWRITE, CLASH_SKIP, CLASH_ASK,
                                          CLASH_NAMESPACE};
    static const EditPolicy edits[] = {EDITS_WORKSPACE, EDITS_SOURCE, EDITS_MARKERS};
    int index =
        choice_index(word, "namespace|overwrite|skip|ask|keep-both|workspace|source|markers",
                     "--conflicts", error);

    if (index >= (int)G_N_ELEMENTS(clashes))
        *on_edit = edits[(size_t)index - G_N_ELEMENTS(clashes)];
    else if (index >= 0)
        *on_clash = clashes[index];
    return index >= 0;
}

bool
read_conflict_options(const Invocation *call, ClashPolicy *clashes, EditPolicy *edits,
                      GError **error)
{
    const char *policies = option_value(call, "conflicts");
    g_auto(GStrv) words = g_strsplit(policies == NULL ? "" : policies, ",", -1);

    if (option_given(call, "force")) {
        *clashes = CLASH_OVERWRITE;
        *edits = EDITS_SOURCE;
    }
    for (char **word = words; *word != NULL; word++) {
        if (!read_policy(g_strstrip(*word), clashes, edits, error))
            return false;
    }
    return true;
}

bool
reconcile_read_options(const Invocation *call, Request *request, GError **error)
{
    if (!read_conflict_options(call, &request->clashes, &request->edits, error))
        return false;
    if (option_given(call, "exec") && option_given(call, "no-exec"))
        return fail(error, E_USAGE, "--exec and --no-exec exclude each other");
    if (option_given(call, "exec"))
        request->exec = EXEC_TAKE;
    if (option_given(call, "no-exec"))
        request->exec = EXEC_LEAVE_OUT;
    if (request->platforms == NULL)
        request->platforms = option_values(call, "platforms");
    request->accept_hidden = option_given(call, "accept-hidden");
    request->strict = option_given(call, "strict");
    request->retell = call->verbose;
    return true;
}

static bool
show_diff(Invocation *call, const Plan *plan, GError **error)
{
    const Workspace *workspace = call->workspace;
    g_autofree char *diff = plan_diff(plan, error);
    bool go_on = true;

    if (diff == NULL)
        return false;
    node_set_string(call->data, "diff", diff);
    print_diff(call, diff);
    if (*diff != '\0' && !workspace->dry_run && workspace->console.confirm != NULL &&
        !workspace->console.confirm("Apply these changes?", &go_on, error))
        return false;
    return go_on || fail(error, E_CANCELLED, "cancelled; nothing was changed");
}

static bool
review(InstallerRun *run, GError **error)
{
    Session *session = run->data;

    workspace_progress(run->workspace, NULL);
    if (session->reviewer != NULL &&
        !session->reviewer(session->call, run->plan, session->packages.request.data, error))
        return false;
    session->summary = summary_new(session->packages.roster, run->wish, run->plan);
    return !option_given(session->call, "diff") || show_diff(session->call, run->plan, error);
}

/* Without any password that a URL among the arguments may hold. */
static char *
describe_run(const Invocation *call)
{
    GString *label = g_string_new(call->command->name);

    for (guint i = 0; i < call->arguments->len; i++) {
        const char *word = argument_at(call, i);
        g_autoptr(Source) source = strstr(word, "://") == NULL ? NULL : source_parse(word, NULL);
        g_autofree char *safe = source == NULL ? g_strdup(word) : source_describe(source);

        g_string_append_printf(label, " %s", safe);
    }
    return g_string_free(label, FALSE);
}

/* Taking a large run apart costs a tenth of its time, and the exit that follows frees it at once.
 * Only the ledger has something left to do. */
static void
leave_to_exit(InstallerRun *run, Session *session)
{
    g_clear_pointer(&run->ledger, ledger_close);
    run->plan = NULL;
    run->wish = NULL;
    session->packages = (PackagesRun){0};
}

bool
reconcile_reviewed(Invocation *call, Request request, Reviewer reviewer, GError **error)
{
    g_autofree char *label = describe_run(call);
    Session session = {.packages.request = request, .call = call, .reviewer = reviewer};
    g_auto(InstallerRun) run = {
        .installer = &PACKAGE_INSTALLER,
        .workspace = call->workspace,
        .label = label,
        .data = &session,
        .review = review,
    };

    bool done = lifecycle_run(&run, error);
    workspace_progress(call->workspace, NULL);
    if (done)
        summary_print(call, session.summary);
    summary_free(session.summary);
    if (done && !call->repeats && !FREE_BEFORE_EXIT)
        leave_to_exit(&run, &session);
    packages_run_clear(&session.packages);
    /* These commands are the installer, so its own code says more than the host's. */
    return done || error_unwrap(error);
}

bool
reconcile(Invocation *call, Request request, GError **error)
{
    return reconcile_read_options(call, &request, error) &&
           reconcile_reviewed(call, request, NULL, error);
}
