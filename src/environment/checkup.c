#include "environment/checkup-private.h"

#include "environment/plugins.h"

static Node *
problem_new(const Patient *patient, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
    g_autofree char *subject = g_utf8_make_valid(patient->subject, -1);
    Node *problem = node_new_map();

    node_set_string(problem, "kind", patient->kind);
    node_set(problem, "tools", node_new_list());
    node_set_string(problem, "subject", subject);
    node_set_string(problem, "message", parts[0]);
    node_set_string(problem, "advice", parts[1]);
    return problem;
}

void
problem_add(const Patient *patient, const char *format, ...)
{
    Checkup *checkup = patient->checkup;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *key = g_strconcat(patient->subject, "\n", text, NULL);
    Node *problem = g_hash_table_lookup(checkup->told, key);
    if (problem == NULL) {
        problem = node_append(checkup->problems, problem_new(patient, text));
        g_hash_table_insert(checkup->told, g_steal_pointer(&key), problem);
    }
    g_autoptr(GPtrArray) tools = node_strings(node_get(problem, "tools"));
    if (strings_add_once(tools, patient->tool->id))
        node_set(problem, "tools", node_new_strings(tools));
}

/* In a project, a tool also starts the servers and hooks of its user's config. */
static void
check_tool(Checkup *checkup, const char *id, GPtrArray *prose)
{
    const Environment *environment = checkup->environment;
    const Workspace *scopes[] = {environment->workspace, &environment->user};
    guint count = environment->workspace->scope == SCOPE_USER ? 1 : 2;

    for (guint i = 0; i < count; i++) {
        g_autoptr(GError) error = NULL;
        const Target *target = environment_target(environment, scopes[i], id, &error);

        if (target != NULL)
            tool_files_check(checkup, scopes[i], target, i == 0 ? prose : NULL);
        else
            notes_add(environment->workspace->notes, NOTE_WARNING, id, NULL, "%s", error->message);
    }
}

static void
check_plugin(Checkup *checkup, const ToolPlugin *plugin)
{
    const Environment *environment = checkup->environment;
    const Launchpad pad = {environment->workspace, plugin->folder, environment->workspace->root};
    g_autofree char *subject = g_strconcat("plugin ", plugin->id, NULL);
    Patient patient = {checkup, "plugin", environment->coordinator, subject};

    if (plugin->error != NULL)
        problem_add(&patient, "%.*s\nInstall it again: /plugin install %s",
                    (int)strcspn(plugin->error->message, "\n"), plugin->error->message, plugin->id);
    settings_check_runnable(patient, &pad, plugin->items);
}

void
settings_check_runnable(Patient patient, const Launchpad *pad, const GPtrArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        g_autoptr(GPtrArray) faults = setting_faults(pad, item);

        patient.kind = item->kind == KIND_MCP ? "server" : "hook";
        for (guint j = 0; j < faults->len; j++)
            problem_add(&patient, "the %s %s %s", kind_noun(item->kind), item->name,
                        (const char *)faults->pdata[j]);
    }
}

static Node *
describe_tools(Checkup *checkup, const GPtrArray *used)
{
    const GArray *clis = checkup->environment->clis;
    const char *scope = checkup->environment->workspace->scope == SCOPE_USER ? " -g" : "";
    Node *tools = node_new_map();

    for (guint i = 0; i < clis->len; i++) {
        const Cli *cli = &g_array_index(clis, Cli, i);
        const Platform *platform = cli->platform;
        bool is_used = strings_contain(used, platform->id);
        Node *tool = node_set(tools, platform->id, node_new_map());

        node_set_string(tool, "name", platform->name);
        node_set_string(tool, "program", platform->program);
        cli_describe(cli, tool);
        node_set(tool, "used", node_new_bool(is_used));
        if (cli->path != NULL && platform->enabled && !is_used)
            problem_add(&(Patient){checkup, "unused", platform, platform->program},
                        "is on PATH, but this workspace does not use it\n"
                        "To install for it too: outfit setup%s --platforms %s",
                        scope, platform->id);
    }
    return tools;
}

static GHashTable *
table_by_path(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

void
checkup_report(const Environment *environment, const GPtrArray *used, Ledger *ledger, Node *report)
{
    g_autoptr(GHashTable) told = table_by_path(NULL);
    g_autoptr(GHashTable) documents = table_by_path((GDestroyNotify)node_free);
    g_autoptr(GHashTable) prose = table_by_path((GDestroyNotify)item_free);
    g_autoptr(GPtrArray) beside_plugins = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    Checkup checkup = {environment, ledger, node_new_list(), told, documents, prose};

    for (guint i = 0; i < used->len; i++) {
        bool coordinates = g_str_equal(used->pdata[i], environment->coordinator->id);

        check_tool(&checkup, used->pdata[i], coordinates ? beside_plugins : others);
    }
    for (guint i = 0; i < environment->plugins->len; i++) {
        const ToolPlugin *plugin = environment->plugins->pdata[i];

        if (plugin->active && plugin->id != NULL)
            check_plugin(&checkup, plugin);
    }
    clashes_check(&checkup, beside_plugins);
    node_set(report, "tools", describe_tools(&checkup, used));
    node_set(report, "plugin_details", tool_plugins_describe(environment->plugins));
    node_set(report, "problems", checkup.problems);
}
