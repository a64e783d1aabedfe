#include "cli/print.h"
#include "cli/reconcile.h"
#include "cli/report.h"
#include "cli/summary.h"
#include "installer/catalog.h"
#include "installer/plugins/plugin.h"
#include "installer/prompts.h"

enum {
    ACTION_LIST,
    ACTION_DETECT,
    ACTION_RUN
};

typedef struct {
    PluginPolicy policy; /* First, as the plugin reads the run's data too. */
    Invocation *call;
    guint changes;
} Session;

static Node *
listing_to_node(const Listing *listing)
{
    Node *node = node_new_map();

    node_set_string(node, "id", listing->id);
    if (listing->installer != NULL) {
        node_set_string(node, "version", listing->installer->version);
        node_set_string(node, "description", listing->installer->description);
    }
    node_set(node, "builtIn", node_new_bool(listing->program == NULL));
    node_set_string(node, "path", listing->program);
    if (listing->error == NULL) {
        node_set(node, "detect", node_copy(listing->detected));
    } else {
        Node *failure = node_set(node, "error", node_new_map());

        node_set_string(failure, "code", error_code(listing->error));
        node_set_string(failure, "message", listing->error->message);
    }
    return node;
}

static char *
describe_state(const Listing *listing)
{
    if (listing->error != NULL)
        return g_strdup("failed");
    const Node *installed = node_get(listing->detected, "alreadyInstalled");
    guint conflicts = node_length(node_get(listing->detected, "conflicts"));
    const char *state = node_get_bool(listing->detected, "alreadyInstalled", false) ? "installed"
                        : installed != NULL ? "not installed"
                                            : "-";
    return conflicts == 0
               ? g_strdup(state)
               : g_strdup_printf("%s, %u conflict%s", state, conflicts, plural(conflicts));
}

static void
list_installers(Invocation *call, const GPtrArray *catalog)
{
    g_autoptr(Table) table = table_new();
    Node *list = node_set(call->data, "installers", node_new_list());

    catalog_detect(catalog, call->workspace);
    for (guint i = 0; i < catalog->len; i++) {
        const Listing *listing = catalog->pdata[i];
        const Installer *installer = listing->installer;
        const char *about = installer == NULL ? NULL : installer->description;
        g_autofree char *state = describe_state(listing);

        node_append(list, listing_to_node(listing));
        table_add(table, STYLE_BOLD, listing->id, installer == NULL ? "-" : installer->version,
                  state, about != NULL ? about : listing->program, NULL);
        if (listing->error != NULL)
            notes_add(call->workspace->notes, NOTE_WARNING, NULL, listing->id, "%s",
                      listing->error->message);
    }
    table_print(call, table, 0);
}

static bool
show_detected(Invocation *call, const Installer *installer, GError **error)
{
    Node *detected = lifecycle_detect(installer, call->workspace, error);

    if (detected == NULL)
        return false;
    node_free(call->data);
    call->data = detected;
    g_autoptr(GPtrArray) lines = lifecycle_describe(installer, detected);
    for (guint i = 0; i < lines->len; i++)
        print_line(call, "%s", (const char *)lines->pdata[i]);
    if (lines->len == 0)
        print_line(call, "%s has nothing to report.", installer->id);
    return true;
}

static bool
review(InstallerRun *run, G_GNUC_UNUSED GError **error)
{
    Session *session = run->data;

    session->changes = plan_changes(run->plan)->len;
    report_changes(session->call, plan_changes(run->plan));
    return true;
}

static bool
run_plugin(Invocation *call, const Installer *installer, GError **error)
{
    Session session = {.call = call};
    g_autofree char *label = g_strconcat("installers run ", installer->id, NULL);
    g_auto(InstallerRun) run = {
        .installer = installer,
        .workspace = call->workspace,
        .label = label,
        .answers = answers_parse(option_values(call, "set"), error),
        .data = &session,
        .review = review,
    };

    if (run.answers == NULL ||
        !read_conflict_options(call, &session.policy.clashes, &session.policy.edits, error) ||
        !lifecycle_run(&run, error))
        return false;
    node_set_string(call->data, "id", installer->id);
    node_set(call->data, "detect", g_steal_pointer(&run.detected));
    if (run.handle != NULL)
        node_set(call->data, "handle", g_steal_pointer(&run.handle));

    report_notes(call);
    if (session.changes == 0)
        print_line(call, "%s has no files to change.", installer->id);
    else if (call->workspace->dry_run)
        print_line(call, "%s would change %u file%s.", installer->id, session.changes,
                   plural(session.changes));
    else
        print_line(call, "%s changed %u file%s. To take it back: outfit undo", installer->id,
                   session.changes, plural(session.changes));
    return true;
}

/* A built-in installer has a command of its own, which takes the remaining arguments. */
static bool
run_built_in(Invocation *call, const Listing *listing, GError **error)
{
    g_ptr_array_remove_range(call->arguments, 0, 2);
    call->called = listing->command;
    call->command = command_find(listing->command, error);
    return call->command != NULL && call->command->run(call, error);
}

static bool
run(Invocation *call, GError **error)
{
    const char *word = call->arguments->len == 0 ? "list" : argument_at(call, 0);
    const char *id = argument_at(call, 1);
    int action = choice_index(word, "list|detect|run", "installers", error);

    if (action < 0)
        return false;
    if ((action == ACTION_LIST) != (id == NULL))
        return fail(error, E_USAGE, "installers %s takes %s", word, id == NULL ? "an ID" : "no ID");
    g_autoptr(GPtrArray) catalog = catalog_list(call->workspace);
    if (action == ACTION_LIST) {
        list_installers(call, catalog);
        return true;
    }
    const Listing *listing = catalog_find(catalog, call->workspace, id, error);
    if (listing == NULL)
        return false;
    if (action == ACTION_RUN && listing->command != NULL)
        return run_built_in(call, listing, error);
    if (call->arguments->len > 2)
        return fail(error, E_USAGE, "installers %s takes one ID", word);
    return action == ACTION_RUN ? run_plugin(call, listing->installer, error)
                                : show_detected(call, listing->installer, error);
}

static const Option OPTIONS[] = {
    {"set", 0, OPTION_REPEATED, "NAME=VALUE", "Answer one of the installer's prompts", NULL},
    CONFLICT_OPTIONS,
    {0},
};

const Command cmd_installers = {
    .name = "installers",
    .group = GROUP_ENVIRONMENT,
    .arguments = "[list|detect|run] [ID]",
    .most_arguments = ANY_NUMBER,
    .summary = "List, ask or run installer plugins",
    .description =
        "An installer is built in, or is an executable outfit-installer-ID on PATH. `list` shows "
        "each with what it detects here, and `detect` asks one without changing anything.\n\n"
        "`run` shows what it detects, asks its questions and applies its plan in one transaction. "
        "\"outfit undo\" and \"outfit uninstall ID\" take that back.",
    .examples = "outfit installers list\n"
                "outfit installers detect auditor --json\n"
                "outfit installers run greeter --set name=World --dry-run",
    .options = OPTIONS,
    .run = run,
};
