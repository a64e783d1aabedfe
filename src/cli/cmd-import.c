#include "cli/print.h"
#include "cli/reconcile.h"
#include "installer/opkg/takeover.h"
#include "migrate/import.h"

typedef struct {
    Invocation *call;
    Import *import;
} Session;

static void
add_to_json(Invocation *call, const ImportReport *report)
{
    Node *copies = node_set(call->data, "imported", node_new_list());
    Node *secrets = node_set(call->data, "secrets", node_new_list());

    node_set(call->data, "takenOver", node_new_strings(report->predecessors));
    for (guint i = 0; i < report->copies->len; i++) {
        const ImportedCopy *copy = report->copies->pdata[i];
        Node *node = node_append(copies, node_new_map());

        node_set_string(node, "item", copy->item);
        node_set_string(node, "from", copy->from);
        node_set(node, "to", node_new_string(copy->to));
        node_set(node, "merged", node_new_bool(copy->merged));
        node_set(node, "differs", node_new_bool(copy->differs));
    }
    for (guint i = 0; i < report->secrets->len; i++) {
        const ImportedSecret *secret = report->secrets->pdata[i];
        Node *node = node_append(secrets, node_new_map());

        node_set_string(node, "item", secret->item);
        node_set_string(node, "variable", secret->variable);
        node_set_string(node, "file", secret->file);
    }
}

static void
print_copies(const Invocation *call, const GPtrArray *copies)
{
    g_autoptr(Table) all = table_new();
    g_autoptr(Table) differing = table_new();
    guint taken = 0;
    guint merged = 0;
    guint different = 0;

    for (guint i = 0; i < copies->len; i++) {
        const ImportedCopy *copy = copies->pdata[i];
        g_autofree char *fate =
            copy->to == NULL ? g_strdup("stays as it is") : g_strconcat("kept in ", copy->to, NULL);

        taken += !copy->merged && !copy->differs;
        merged += copy->merged;
        different += copy->differs;
        if (copy->differs)
            table_add(differing, STYLE_WARN, copy->item, copy->from, fate, NULL);
        else
            table_add(all, STYLE_PLAIN, copy->item, copy->from, copy->merged ? "same as" : "to",
                      copy->to, NULL);
    }
    if (taken + merged > 0) {
        print_part(call, STYLE_PLAIN, "Importing %u item%s into " OWN_FOLDER "/", taken,
                   plural(taken));
        if (merged > 0)
            print_part(call, STYLE_PLAIN, ", and merging %u %s the same", merged,
                       merged == 1 ? "copy that says" : "copies that say");
        print_gap(call);
    }
    if (call->verbose)
        table_print(call, all, 2);
    if (different > 0)
        print_line(call, "These differ from what the other tools get, so each tool keeps its own:");
    table_print(call, differing, 2);
}

static void
print_secrets(const Invocation *call, const GPtrArray *secrets)
{
    for (guint i = 0; i < secrets->len; i++) {
        const ImportedSecret *secret = secrets->pdata[i];

        notes_add(call->workspace->notes, NOTE_WARNING, NULL, secret->item,
                  "its secret stays in %s and was not copied. For the other tools, set %s",
                  secret->file, secret->variable);
    }
}

static void
print_report(Invocation *call, const ImportReport *report)
{
    g_autofree char *formers = strings_join(report->predecessors, ", ");

    add_to_json(call, report);
    if (report->copies->len + report->packages->len == 0)
        print_line(call, "There is nothing to import.");
    else if (report->predecessors->len > 0)
        print_line(call, "Taking over from %s. Its own files stay, for you to delete.", formers);
    print_copies(call, report->copies);
    print_secrets(call, report->secrets);
}

static bool
prepare(Project *project, Wish *wish, void *data, GError **error)
{
    return import_prepare(((Session *)data)->import, project, wish, error);
}

static bool
amend_wish(const Roster *roster, Wish *wish, void *data, GError **error)
{
    const Session *session = data;

    if (!import_hand_over(session->import, roster, wish, error))
        return false;
    workspace_progress(session->call->workspace, NULL);
    print_report(session->call, import_report(session->import));
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    g_autoptr(Import) import = import_new((ImportOptions){
        .platforms = option_values(call, "platforms"),
        .permissions = option_given(call, "permissions"),
        .copy = option_given(call, "copy"),
    });
    Session session = {call, import};
    Request request = import_request(import);

    request.prepare = prepare;
    request.amend_wish = amend_wish;
    request.data = &session;
    return takeover_check_done(call->workspace, error) && reconcile(call, request, error);
}

static const Option OPTIONS[] = {
    OPTION_PLATFORMS("Also import from, and install for, these tools"),
    {"permissions", 0, OPTION_FLAG, NULL, "Also share the tools' allow, ask and deny rules", NULL},
    {"copy", 0, OPTION_FLAG, NULL,
     "Take what another installer fetched as own content, and not as dependencies", NULL},
    {"strict", 0, OPTION_FLAG, NULL, "Fail if anything cannot be carried over to a tool", NULL},
    {"diff", 0, OPTION_FLAG, NULL, "Show the changes to each file first", NULL},
    {0},
};

const Command cmd_import = {
    .name = "import",
    .group = GROUP_AUTHOR,
    .arguments = "",
    .summary = "Share what your tools have now with all of them",
    .description =
        "Turns the rules, commands, agents, skills, root files, MCP servers and hooks that your "
        "tools have into the workspace's own content under " OWN_FOLDER "/, and installs that for "
        "every tool. Copies that say the same are merged. One that differs is shown, and its tool "
        "keeps it. A secret in a server's config becomes a reference to a variable.\n"
        "\n"
        "It also takes over from APM, skills, rulesync and ruler, keeping their pins.",
    .examples = "outfit import --dry-run\n"
                "outfit import --platforms codex cursor\n"
                "outfit import -g",
    .options = OPTIONS,
    .run = run,
};
