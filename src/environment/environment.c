#include "environment/environment.h"

#include "base/process.h"
#include "doc/document.h"
#include "environment/clis.h"
#include "environment/conflicts.h"
#include "environment/plugins.h"

extern const char embedded_environment_jsonc[];

static Platforms *
load_platforms(const Workspace *workspace)
{
    g_autoptr(GError) error = NULL;
    Platforms *platforms = platforms_load(workspace, &error);

    if (platforms != NULL)
        return platforms;
    notes_add(workspace->notes, NOTE_WARNING, NULL, NULL, "%s", error->message);
    return platforms_new_builtin();
}

Environment *
environment_scan(const Workspace *workspace, bool refresh)
{
    Environment *environment = g_new0(Environment, 1);

    environment->workspace = workspace;
    environment->user = *workspace;
    environment->user.scope = SCOPE_USER;
    environment->user.root = workspace->home;
    environment->facts =
        document_parse(FORMAT_JSON, slice_of(embedded_environment_jsonc), "built-in data", NULL);
    environment->platforms = load_platforms(workspace);
    environment->coordinator = platforms_find(
        environment->platforms, node_get_text(environment->facts, "coordinator"), NULL);
    environment->clis = clis_probe(workspace, environment->platforms, refresh);
    environment->plugins = tool_plugins_scan(environment);
    return environment;
}

void
environment_free(Environment *environment)
{
    if (environment == NULL)
        return;
    g_ptr_array_unref(environment->plugins);
    g_array_unref(environment->clis);
    platforms_free(environment->platforms);
    node_free(environment->facts);
    g_free(environment);
}

const Cli *
environment_cli(const Environment *environment, const char *platform_id)
{
    for (guint i = 0; i < environment->clis->len; i++) {
        const Cli *cli = &g_array_index(environment->clis, Cli, i);

        if (g_str_equal(cli->platform->id, platform_id))
            return cli;
    }
    return NULL;
}

const Target *
environment_target(const Environment *environment, const Workspace *scope, const char *platform_id,
                   GError **error)
{
    return platforms_lone_target(environment->platforms, scope, platform_id, error);
}

void
cli_describe(const Cli *cli, Node *into)
{
    g_autofree char *path = g_utf8_make_valid(cli->path != NULL ? cli->path : "", -1);

    node_set(into, "available", node_new_bool(cli->path != NULL));
    node_set_string(into, "path", path);
    node_set_string(into, "version", cli->version != NULL ? cli->version : "");
}

static void
add_advice(Node *advice, const char *missing, const Node *facts)
{
    Node *entry = node_append(advice, node_new_map());

    node_set_string(entry, "missing", missing);
    node_set_string(entry, "effect", node_get_text(facts, "effect"));
    node_set_string(entry, "install", node_get_text(facts, "install"));
}

/* Fills in `clis` and `summary`, and returns the mode. */
static const char *
report_agents(const Environment *environment, Node *clis, Node *summary, Node *advice)
{
    const Node *agents = node_get(environment->facts, "agents");
    Node *available = node_set(summary, "available_agents", node_new_list());
    Node *missing = node_set(summary, "missing_agents", node_new_list());
    bool can_delegate = false;

    for (guint i = 0; i < node_length(agents); i++) {
        const Node *agent = node_at(agents, i);
        const Cli *cli = environment_cli(environment, agent->key);

        cli_describe(cli, node_set(clis, agent->key, node_new_map()));
        node_append(cli->path != NULL ? available : missing, node_new_string(agent->key));
        if (cli->path == NULL)
            add_advice(advice, agent->key, agent);
        else if (node_get(agent, "takes") != NULL)
            can_delegate = true;
    }
    node_set(summary, "can_delegate", node_new_bool(can_delegate));
    node_set(summary, "degraded", node_new_bool(node_length(missing) > 0));
    if (can_delegate)
        return node_length(missing) > 0 ? "degraded" : "full";
    add_advice(advice, "both", node_get(environment->facts, "solo"));
    return "solo";
}

static void
report_dependencies(const Environment *environment, Node *dependencies, Node *advice)
{
    const Node *known = node_get(environment->facts, "dependencies");

    for (guint i = 0; i < node_length(known); i++) {
        const Node *dependency = node_at(known, i);
        g_autofree char *path = process_find(dependency->key);

        node_set(node_set(dependencies, dependency->key, node_new_map()), "available",
                 node_new_bool(path != NULL));
        if (path == NULL)
            add_advice(advice, dependency->key, dependency);
    }
}

/* Each name once, where it first comes. It is active if any plugin of that name is. */
static void
report_plugins(const Environment *environment, Node *list, Node *interactions)
{
    const Node *known = node_get(environment->facts, "plugins");

    for (guint i = 0; i < environment->plugins->len; i++) {
        const ToolPlugin *plugin = environment->plugins->pdata[i];
        const Node *earlier = node_get(interactions, plugin->name);
        const Node *interaction = node_get(node_get(known, plugin->name), "interaction");
        Node *entry =
            earlier != NULL ? node_at(list, earlier->position) : node_append(list, node_new_map());

        node_set_string(entry, "name", plugin->name);
        node_set_string(entry, "source", plugin->source);
        node_set(entry, "active",
                 node_new_bool(plugin->active || node_get_bool(entry, "active", false)));
        if (interaction == NULL)
            interaction = node_get(environment->facts, "otherPlugin");
        node_set(interactions, plugin->name, node_copy(interaction));
    }
}

Node *
environment_report(const Environment *environment)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_offset(0);
    g_autoptr(GDateTime) now = g_date_time_new_now(utc);
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    Node *report = node_new_map();
    Node *advice = node_new_list();

    node_set_string(report, "timestamp", timestamp);
    Node *clis = node_set(report, "clis", node_new_map());
    Node *dependencies = node_set(report, "dependencies", node_new_map());
    Node *summary = node_set(report, "summary", node_new_map());
    Node *plugins = node_set(report, "plugins", node_new_list());
    Node *interactions = node_set(report, "interaction_points", node_new_map());
    Node *assessment = node_set(report, "assessment", node_new_map());

    node_set_string(assessment, "mode", report_agents(environment, clis, summary, advice));
    report_dependencies(environment, dependencies, advice);
    report_plugins(environment, plugins, interactions);
    node_set(assessment, "advice", advice);
    node_set(assessment, "conflicts", plugin_conflicts_find(environment));
    return report;
}
