#include "installer/setup/routing.h"

static void
write_clis(GString *out, const Environment *environment)
{
    const Node *agents = node_get(environment->facts, "agents");

    g_string_append(out, "| CLI | Status | Role |\n|---|---|---|\n");
    for (guint i = 0; i < node_length(agents); i++) {
        const Node *agent = node_at(agents, i);
        bool available = environment_cli(environment, agent->key)->path != NULL;

        g_string_append_printf(out, "| %s | %s | %s |\n", agent->key,
                               available ? "available" : "not installed",
                               node_get_text(agent, "role"));
    }
}

static void
write_routes(GString *out, const Environment *environment)
{
    const Node *agents = node_get(environment->facts, "agents");
    const char *coordinator = environment->coordinator->id;

    g_string_append(out, "\n| Work | Goes to |\n|---|---|\n");
    for (guint i = 0; i < node_length(agents); i++) {
        const Node *agent = node_at(agents, i);
        const Node *work = node_get(agent, "takes");
        g_autofree char *route =
            work != NULL && environment_cli(environment, agent->key)->path != NULL
                ? g_strdup_printf("%s: `%s`", agent->key, node_get_text(agent, "call"))
                : g_strdup_printf("%s (you)", coordinator);

        for (guint j = 0; j < node_length(work); j++)
            g_string_append_printf(out, "| %s | %s |\n", node_at(work, j)->text, route);
    }
    g_string_append_printf(out, "| Synthesis | %s (you), always |\n", coordinator);
}

/* A name comes from a plugin's author, and must stay a name. */
static void
write_plugins(GString *out, const Node *report)
{
    const Node *plugins = node_get(report, "plugins");
    g_autoptr(GPtrArray) names = strings_new();

    for (guint i = 0; i < node_length(plugins); i++) {
        const Node *plugin = node_at(plugins, i);
        g_autofree char *name = g_strdup(node_get_text(plugin, "name"));

        g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '-');
        if (node_get_bool(plugin, "active", false))
            g_ptr_array_add(names, g_strdup_printf("`%s`", name));
    }
    g_autofree char *joined = strings_join(names, ", ");
    if (names->len == 0)
        g_string_append(out, "- Plugins: none found.\n");
    else
        g_string_append_printf(out, "- Plugins: %s. Leave their state folders to them.\n", joined);
}

char *
routing_text(const Environment *environment, const Node *report, bool strict)
{
    const char *home = environment->workspace->scope == SCOPE_USER ? "~/" : "";
    GString *out = g_string_new("## Delegation\n\n"
                                "You are the coordinator: you plan the work, hand it out as below, "
                                "check what comes back and put it together.\n\n");

    write_clis(out, environment);
    write_routes(out, environment);
    g_string_append(out, strict ? "\n- Mode: strict. Do work that is routed to another CLI "
                                  "yourself only if that CLI fails.\n"
                                : "\n- Mode: advisory. Prefer these routes, and do a small task "
                                  "yourself.\n");
    write_plugins(out, report);
    g_string_append_printf(out,
                           "- Config: `%s" MANIFEST_PATH "`. State: `%s" STATE_PATH "/`.\n"
                           "- Commands: `outfit doctor --json` reports the environment, and "
                           "`outfit setup` writes this section anew.\n",
                           home, home);
    return g_string_free(out, FALSE);
}
