#include "cli/print.h"
#include "cli/reconcile.h"
#include "cli/report.h"
#include "cli/summary.h"
#include "installer/prompts.h"
#include "installer/setup/setup.h"

typedef struct {
    SetupRun setup; /* First, as the installer takes the run's data for one. */
    Invocation *call;
    guint changes;
} Session;

static void
print_preview(const Session *session, const GPtrArray *changes)
{
    const SetupRun *setup = &session->setup;
    Invocation listing = *session->call;

    if (setup->routing != NULL && changes->len > 0) {
        print_part(&listing, STYLE_BOLD, "The section for %s:\n\n",
                   setup->environment->coordinator->root_file);
        print_part(&listing, STYLE_DIM, "%s\n", setup->routing);
    }
    listing.verbose = true;
    report_changes(&listing, changes);
}

static bool
review(InstallerRun *run, GError **error)
{
    Session *session = run->data;
    const Workspace *workspace = run->workspace;
    const GPtrArray *changes = plan_changes(run->plan);
    bool go_on = true;

    session->changes = changes->len;
    if (workspace->yes && !workspace->dry_run) {
        report_changes(session->call, changes);
        return true;
    }
    print_preview(session, changes);
    if (changes->len > 0 && !workspace->dry_run &&
        !workspace_confirm(workspace, "Write these?", "Pass -y to write them.", &go_on, error))
        return false;
    return go_on || fail(error, E_CANCELLED, "cancelled; nothing was changed");
}

static Node *
read_answers(const Invocation *call, GError **error)
{
    const char *routing = option_value(call, "routing");
    g_autoptr(Node) answers = answers_parse(option_values(call, "set"), error);

    if (answers == NULL ||
        (routing != NULL && choice_index(routing, ROUTING_CHOICES, "--routing", error) < 0))
        return NULL;
    node_set_string(answers, "routing", routing);
    if (option_given(call, "skill") || option_given(call, "no-skill"))
        node_set(answers, "skill", node_new_bool(!option_given(call, "no-skill")));
    return g_steal_pointer(&answers);
}

static void
print_outcome(Invocation *call, const Session *session, const Node *answers)
{
    const Node *report = session->setup.report;
    const char *mode = node_get_text(node_get(report, "assessment"), "mode");
    g_autoptr(GPtrArray) ids = node_strings(node_get(answers, "platforms"));
    g_autofree char *tools = ids->len == 0 ? g_strdup("none") : strings_join(ids, ", ");
    guint changes = session->changes;

    node_set(call->data, "answers", node_copy(answers));
    node_set(call->data, "environment", node_copy(report));
    report_notes(call);
    print_line(call, "Tools: %s. Delegation: %s.", tools, mode);
    if (changes == 0)
        print_line(call, "Nothing to change.");
    else if (call->workspace->dry_run)
        print_line(call, "Would change %u file%s.", changes, plural(changes));
    else
        print_line(call, "Changed %u file%s. To take it back: outfit undo", changes,
                   plural(changes));
    if (session->setup.needs_install && !call->workspace->dry_run)
        print_line(call, "To bring the packages to these tools: outfit install");
}

static bool
run(Invocation *call, GError **error)
{
    Session session = {.setup.named = option_values(call, "platforms"), .call = call};
    g_auto(InstallerRun) lifecycle = {
        .installer = &SETUP_INSTALLER,
        .workspace = call->workspace,
        .label = "setup",
        .answers = read_answers(call, error),
        .data = &session,
        .review = review,
    };

    if (lifecycle.answers == NULL ||
        !read_conflict_options(call, &session.setup.clashes, &session.setup.edits, error))
        return false;
    bool done = lifecycle_run(&lifecycle, error);
    if (done)
        print_outcome(call, &session, lifecycle.answers);
    setup_run_clear(&session.setup);
    return done || error_unwrap(error);
}

static const Option OPTIONS[] = {
    OPTION_PLATFORMS("Add these tools to the workspace's, in place of those that are found"),
    {"routing", 0, OPTION_VALUE, ROUTING_CHOICES,
     "How firmly CLAUDE.md routes work to other CLIs; none leaves the section out", NULL},
    {"no-skill", 0, OPTION_FLAG, NULL, "Leave out the environment-detection skill", NULL},
    {"skill", 0, OPTION_FLAG, NULL, "Take back an earlier --no-skill", NULL},
    CONFLICT_OPTIONS,
    {0},
};

const Command cmd_setup = {
    .name = "setup",
    .group = GROUP_ENVIRONMENT,
    .summary = "Fit the workspace to the tools on this machine",
    .description =
        "Offers the tools that it finds as the workspace's platforms. Writes a section into "
        "CLAUDE.md that routes work to the CLIs that exist, and installs a skill that lets an "
        "agent run the doctor. Where .devsquad/ exists, it refreshes the report there.\n\n"
        "It shows all this first, unless -y is given. \"outfit undo\" and \"outfit uninstall "
        "setup\" take it back.",
    .examples = "outfit setup\n"
                "outfit setup --dry-run\n"
                "outfit setup -y --platforms claude codex --routing strict",
    .options = OPTIONS,
    .run = run,
};
