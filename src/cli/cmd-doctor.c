#include "base/path.h"
#include "base/write.h"
#include "cli/inspect.h"
#include "cli/print.h"
#include "doc/document.h"
#include "environment/checkup.h"
#include "installer/packages/targeting.h"

#define COMMANDS_SHOWN 4

static GPtrArray *
find_detected(const Environment *environment)
{
    const Workspace *workspace = environment->workspace;
    const GPtrArray *platforms = platforms_all(environment->platforms);
    GPtrArray *ids = strings_new();

    platforms_detect(environment->platforms, workspace, workspace->scope, NULL, NULL);
    for (guint i = 0; i < platforms->len; i++) {
        const Platform *platform = platforms->pdata[i];

        if (platform->detected)
            strings_add_once(ids, platform->id);
    }
    return ids;
}

static GPtrArray *
find_used(const Project *project)
{
    GPtrArray *ids = targeting_present(project);
    g_autoptr(GPtrArray) recorded = targeting_recorded(project, NULL, NULL);

    strings_add_missing(ids, recorded);
    strings_sort(ids);
    return ids;
}

static Node *
examine(const Invocation *call)
{
    g_autoptr(Environment) environment =
        environment_scan(call->workspace, option_given(call, "refresh"));
    Node *report = environment_report(environment);
    g_autoptr(Notes) repeated = notes_new();
    g_autoptr(GError) error = NULL;
    Workspace dry = *call->workspace; /* So that not even a cache is written. */
    g_auto(Inspection) inspection = {0};

    dry.dry_run = true;
    dry.notes = repeated;
    if (!inspection_open(&inspection, &(Invocation){.workspace = &dry}, &error))
        notes_add(call->workspace->notes, NOTE_WARNING, NULL, NULL, "%s", error->message);
    /* A workspace whose own files are broken still gets a report. */
    g_autoptr(GPtrArray) used =
        inspection.project != NULL ? find_used(inspection.project) : find_detected(environment);
    checkup_report(environment, used, inspection.ledger, report);
    return report;
}

/* A link in a cloned workspace must not lead the report out of it. */
static bool
check_destination(const Workspace *workspace, const char *path, GError **error)
{
    FsType type = fs_stamp(AT_FDCWD, path).type;
    g_autofree char *untrusted = workspace_untrusted_folder(workspace);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = NULL;

    if (type != FS_FILE && type != FS_ABSENT)
        return fail_at(error, E_INVALID, path, 0, "--output needs a regular file");
    while ((real = fs_real_path(folder)) == NULL && !g_str_equal(folder, "/")) {
        char *parent = g_path_get_dirname(folder);

        g_free(folder);
        folder = parent;
    }
    if (untrusted != NULL && path_below(path, untrusted) != NULL &&
        path_below(real, untrusted) == NULL)
        return fail_at(error, E_UNSAFE, folder, 0, "is a link that leaves the project");
    return true;
}

static bool
save_report(const Invocation *call, const char *name, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(name, call->workspace->cwd);
    g_autoptr(GString) text = document_text(FORMAT_JSON, call->data);

    if (!check_destination(call->workspace, path, error))
        return false;
    if (call->workspace->dry_run)
        return true;
    return make_parent_folders(path, 0777, error) &&
           file_write(path, slice_of_string(text), G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static void
add_cli(Table *table, const char *name, const Node *cli)
{
    bool available = node_get_bool(cli, "available", false);
    const char *version = node_get_text(cli, "version");
    const char *path = node_get_text(cli, "path");
    g_autofree char *label = g_strconcat(available ? "✓ " : "✗ ", name, NULL);
    g_autofree char *shown = text_fit(version != NULL ? version : "", 40);

    table_add(table, available ? STYLE_GOOD : STYLE_DIM, label, available ? shown : "not on PATH",
              path != NULL ? path : "", NULL);
}

static void
print_clis(const Invocation *call)
{
    const Node *clis = node_get(call->data, "clis");
    const Node *tools = node_get(call->data, "tools");
    const Node *dependencies = node_get(call->data, "dependencies");
    g_autoptr(Table) table = table_new();

    for (guint i = 0; i < node_length(clis); i++)
        add_cli(table, node_at(clis, i)->key, node_at(clis, i));
    for (guint i = 0; i < node_length(tools); i++) {
        const Node *tool = node_at(tools, i);

        if (node_get(clis, tool->key) == NULL &&
            (call->verbose || node_get_bool(tool, "available", false)))
            add_cli(table, node_get_text(tool, "program"), tool);
    }
    for (guint i = 0; i < node_length(dependencies); i++)
        add_cli(table, node_at(dependencies, i)->key, node_at(dependencies, i));
    print_part(call, STYLE_BOLD, "CLIs\n");
    table_print(call, table, 2);
}

static char *
describe_commands(const Invocation *call, const Node *plugin)
{
    const Node *known =
        node_get(node_get(call->data, "interaction_points"), node_get_text(plugin, "name"));
    g_autoptr(GPtrArray) commands = node_strings(node_get(plugin, "commands"));

    if (node_get(plugin, "path") == NULL)
        return g_strdup(node_get_text(known, "commands"));
    if (!call->verbose && commands->len > COMMANDS_SHOWN) {
        char *more = g_strdup_printf("and %u more", commands->len - COMMANDS_SHOWN);

        g_ptr_array_set_size(commands, COMMANDS_SHOWN);
        g_ptr_array_add(commands, more);
    }
    return strings_join(commands, " ");
}

static void
print_plugins(const Invocation *call)
{
    const Node *plugins = node_get(call->data, "plugin_details");
    g_autoptr(Table) table = table_new();

    if (node_length(plugins) == 0)
        return;
    for (guint i = 0; i < node_length(plugins); i++) {
        const Node *plugin = node_at(plugins, i);
        const char *version = node_get_text(plugin, "version");
        bool active = node_get_bool(plugin, "active", false);
        g_autofree char *label =
            g_strconcat(active ? "✓ " : "✗ ", node_get_text(plugin, "name"), NULL);
        g_autofree char *commands = describe_commands(call, plugin);

        table_add(table, active ? STYLE_GOOD : STYLE_DIM, label, version != NULL ? version : "",
                  active ? commands : "disabled", NULL);
    }
    print_part(call, STYLE_BOLD, "\nPlugins\n");
    table_print(call, table, 2);
}

static void
print_finding(const Invocation *call, const char *subject, const char *text, const char *advice)
{
    g_autofree char *label = text_fit(subject, 0);
    g_auto(GStrv) lines = g_strsplit(advice != NULL ? advice : "", "\n", -1);

    print_part(call, STYLE_WARN, "  %s", label);
    print_line(call, ": %s", text);
    for (char **line = lines; *line != NULL; line++)
        print_part(call, STYLE_DIM, "    %s\n", *line);
}

static void
print_assessment(const Invocation *call, const Node *assessment)
{
    const Node *advice = node_get(assessment, "advice");

    print_part(call, STYLE_BOLD, "\nDelegation: %s\n", node_get_text(assessment, "mode"));
    for (guint i = 0; i < node_length(advice); i++) {
        const Node *entry = node_at(advice, i);
        g_autofree char *subject = g_strconcat("without ", node_get_text(entry, "missing"), NULL);

        print_finding(call, subject, node_get_text(entry, "effect"),
                      node_get_text(entry, "install"));
    }
}

static void
print_problems(const Invocation *call, const Node *conflicts, const Node *problems)
{
    guint count = node_length(conflicts) + node_length(problems);

    if (count == 0) {
        print_part(call, STYLE_GOOD, "\nNo problems found in the tools' files.\n");
        return;
    }
    print_part(call, STYLE_BOLD, "\n%u thing%s to look at\n", count, plural(count));
    for (guint i = 0; i < node_length(conflicts); i++) {
        const Node *conflict = node_at(conflicts, i);
        g_autofree char *subject = g_strconcat("plugin ", node_get_text(conflict, "plugin"), NULL);

        print_finding(call, subject, node_get_text(conflict, "detail"), NULL);
    }
    for (guint i = 0; i < node_length(problems); i++) {
        const Node *problem = node_at(problems, i);
        g_autoptr(GPtrArray) ids = node_strings(node_get(problem, "tools"));
        g_autofree char *tools = strings_join(ids, ", ");
        const char *about = node_get_text(problem, "subject");
        g_autofree char *subject =
            g_str_equal(about, tools) ? g_strdup(about) : g_strdup_printf("%s (%s)", about, tools);

        print_finding(call, subject, node_get_text(problem, "message"),
                      node_get_text(problem, "advice"));
    }
}

static bool
run(Invocation *call, GError **error)
{
    const char *output = option_value(call, "output");

    node_free(call->data);
    call->data = examine(call);
    const Node *assessment = node_get(call->data, "assessment");

    print_clis(call);
    print_plugins(call);
    print_assessment(call, assessment);
    print_problems(call, node_get(assessment, "conflicts"), node_get(call->data, "problems"));
    return output == NULL || save_report(call, output, error);
}

static const Option OPTIONS[] = {
    {"output", 'o', OPTION_VALUE, "FILE", "Also save the bare report there, as JSON", NULL},
    {"refresh", 0, OPTION_FLAG, NULL, "Ask each CLI for its version, even if that is cached", NULL},
    {0},
};

const Command cmd_doctor = {
    .name = "doctor",
    .group = GROUP_ENVIRONMENT,
    .summary = "Check the tools, plugins and configs on this machine",
    .description =
        "Reports which tools' CLIs are on PATH, what can be delegated to them, and Claude Code's "
        "plugins. Finds MCP servers and hooks that cannot start, files that a tool would reject, "
        "and clashes between plugins and packages, each with advice.\n\n"
        "It runs nothing but each CLI's --version, changes nothing, and exits with 0 whatever it "
        "finds.",
    .examples = "outfit doctor\n"
                "outfit doctor --json\n"
                "outfit doctor -q --output .devsquad/environment.json",
    .options = OPTIONS,
    .run = run,
};
