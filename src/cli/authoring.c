#include "cli/authoring.h"

#include "cli/inspect.h"
#include "cli/print.h"
#include "cli/reconcile.h"
#include "cli/report.h"

#define DEEDS_SHOWN 20

Changeset *
authoring_gather(Invocation *call, Author author, GError **error)
{
    g_auto(Inspection) inspection = {0};
    g_autoptr(Changeset) changes = changeset_new(call->workspace);

    if (!inspection_open(&inspection, call, error))
        return NULL;
    inspection.quiet.offline = call->workspace->offline;
    inspection.quiet.console = call->workspace->console;
    g_autoptr(Studio) studio = studio_new(inspection.project);
    bool gathered = author(call, studio, changes, error);
    workspace_progress(call->workspace, NULL);
    return gathered ? g_steal_pointer(&changes) : NULL;
}

static void
print_deeds(Invocation *call, const Changeset *changes)
{
    Node *list = node_set(call->data, "actions", node_new_list());
    guint count = changes->deeds->len;
    guint shown = call->verbose ? count : MIN(count, DEEDS_SHOWN);

    for (guint i = 0; i < count; i++) {
        const Deed *deed = changes->deeds->pdata[i];
        Node *entry = node_append(list, node_new_map());

        node_set_string(entry, "action", deed->action);
        node_set_string(entry, "subject", deed->subject);
        node_set_string(entry, "place", deed->place);
        if (i >= shown)
            continue;
        if (call->workspace->dry_run)
            print_part(call, STYLE_BOLD, "Would have %s ", deed->action);
        else
            print_part(call, STYLE_BOLD, "%c%s ", g_ascii_toupper(*deed->action), deed->action + 1);
        print_line(call, "%s %s %s", deed->subject, deed->relation, deed->place);
    }
    if (shown < count)
        print_line(call, "and %u more; -v shows all", count - shown);
}

static bool
tell_deeds(Invocation *call, G_GNUC_UNUSED const Plan *plan, void *changes,
           G_GNUC_UNUSED GError **error)
{
    print_deeds(call, changes);
    return true;
}

bool
authoring_reconcile(Invocation *call, Changeset *changes, Request request, GError **error)
{
    request.verb = VERB_INSTALL;
    request.renewed = changes->owners;
    request.prepare = changeset_prepare;
    request.data = changes;
    return reconcile_reviewed(call, request, tell_deeds, error);
}

bool
authoring_commit(Invocation *call, const Changeset *changes, GError **error)
{
    guint files = pending_writes(changes->writes)->len;
    Scope scope = changeset_scope(changes);

    if (!changeset_commit(changes, call->command->name, error))
        return false;
    node_set(call->data, "changed", node_new_bool(files > 0));
    node_set(call->data, "dryRun", node_new_bool(call->workspace->dry_run));
    print_deeds(call, changes);
    report_notes(call);
    if (files == 0)
        print_line(call, "There is nothing to change.");
    else if (call->workspace->dry_run)
        print_line(call, "Dry run: %u file%s would change.", files, plural(files));
    else
        print_line(call, "To take it back: outfit undo%s", scope == SCOPE_USER ? " -g" : "");
    return true;
}

bool
authoring_run(Invocation *call, Author author, GError **error)
{
    g_autoptr(Changeset) changes = authoring_gather(call, author, error);

    if (changes == NULL)
        return false;
    if (!changeset_reaches_tools(changes))
        return authoring_commit(call, changes, error);
    return authoring_reconcile(call, changes, (Request){.only_renewed = !changes->moves_packages},
                               error);
}

char *
authoring_argument(const Invocation *call, guint index, const char *question, GError **error)
{
    if (index < call->arguments->len)
        return g_strdup(argument_at(call, index));
    if (call->workspace->console.input != NULL)
        return call->workspace->console.input(question, "", error);
    g_autofree char *usage = command_usage(call->command);
    fail(error, E_USAGE, "there is no terminal to ask on: %s\nUsage: %s", question, usage);
    return NULL;
}
