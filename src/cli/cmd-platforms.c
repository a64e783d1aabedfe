#include "cli/print.h"
#include "platform/target.h"

static const char *
or_none(const char *text)
{
    return text_is_empty(text) ? "none" : text;
}

static void
describe(const Platform *platform, Node *entry)
{
    node_set_string(entry, "id", platform->id);
    node_set_string(entry, "name", platform->name);
    node_set(entry, "aliases", node_new_strings(platform->aliases));
    node_set(entry, "enabled", node_new_bool(platform->enabled));
    node_set(entry, "rootDir", node_new_string(platform->root_dir));
    node_set(entry, "rootFile", node_new_string(platform->root_file));
}

static void
list(Invocation *call, const Platforms *platforms)
{
    const GPtrArray *all = platforms_all(platforms);
    Node *entries = node_set(call->data, "platforms", node_new_list());
    g_autoptr(Table) table = table_new();

    for (guint i = 0; i < all->len; i++) {
        const Platform *platform = all->pdata[i];

        describe(platform, node_append(entries, node_new_map()));
        table_add(table, platform->enabled ? STYLE_BOLD : STYLE_DIM, platform->id, platform->name,
                  platform->enabled ? NULL : "(disabled)", NULL);
    }
    print_line(call, "Available platforms:");
    table_print(call, table, 2);
}

/* As the user would type it. */
static char *
shown_path(const Invocation *call, const char *path)
{
    bool in_home = call->workspace->scope == SCOPE_USER && path != NULL && *path != '/';

    return in_home ? g_strconcat("~/", path, NULL) : g_strdup(path);
}

static void
show_routes(Invocation *call, const Target *target)
{
    Node *entries = node_set(call->data, "routes", node_new_list());
    g_autoptr(Table) table = table_new();

    for (guint i = 0; i < target->routes->len; i++) {
        const Route *route = target->routes->pdata[i];
        Node *entry = node_append(entries, node_new_map());
        g_autofree char *from = strings_join(route->from, ", ");
        g_autofree char *to = shown_path(call, route->to);

        node_set_string(entry, "kind", kind_key(route->kind));
        node_set(entry, "from", node_new_strings(route->from));
        node_set_string(entry, "to", route->to);
        node_set(entry, "dialect", node_new_string(route->dialect));
        table_add(table, STYLE_BOLD, route->dialect != NULL ? kind_key(route->kind) : from, to,
                  NULL);
    }
    table_print(call, table, 2);
    if (target->routes->len == 0)
        print_line(call, "  None applies %s.",
                   call->workspace->scope == SCOPE_USER ? "with -g" : "in this project");
}

static bool
show(Invocation *call, Platforms *platforms, const char *name, GError **error)
{
    const Platform *platform = platforms_find(platforms, name, error);

    if (platform == NULL)
        return false;
    g_autoptr(GPtrArray) ids = strings_new();

    strings_add_once(ids, platform->id);
    const Targets *targets = platforms_targets(platforms, call->workspace, ids, error);

    if (targets == NULL)
        return false;
    const Target *target = targets->list->pdata[targets->list->len - 1];
    guint flows = node_length(node_get(target->definition, "flows"));
    g_autofree char *aliases = strings_join(platform->aliases, ", ");
    g_autofree char *root_dir = shown_path(call, target->root_dir);

    describe(platform, call->data);
    node_set(call->data, "flows", node_new_int(flows));
    node_set(call->data, "definition", node_copy(target->definition));
    print_line(call, "Platform: %s", platform->name);
    print_line(call, "ID: %s", platform->id);
    print_line(call, "Root Directory: %s", or_none(root_dir));
    print_line(call, "Aliases: %s", or_none(aliases));
    print_line(call, "Enabled: %s", platform->enabled ? "true" : "false");
    print_line(call, "Flows: %u configured", flows);
    show_routes(call, target);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    const char *action = argument_at(call, 0) != NULL ? argument_at(call, 0) : "list";
    const char *name = argument_at(call, 1);

    if (choice_index(action, "list|show", "action", error) < 0)
        return false;
    if (g_str_equal(action, "show") != (name != NULL))
        return fail(error, E_USAGE, "give `platforms list`, or `platforms show ID`");
    g_autoptr(Platforms) platforms = platforms_load(call->workspace, error);

    if (platforms == NULL)
        return false;
    if (name != NULL)
        return show(call, platforms, name, error);
    list(call, platforms);
    return true;
}

const Command cmd_platforms = {
    .name = "platforms",
    .group = GROUP_PLATFORMS,
    .arguments = "list|show [PLATFORM]",
    .most_arguments = 2,
    .summary = "List the tools that outfit knows, or show one",
    .description = "`list` names every platform: the built-in ones, and those of platforms.jsonc. "
                   "`show` takes an id or an alias, and says where each kind of content goes in "
                   "this project or, with -g, in the home folder.",
    .examples =
        "outfit platforms list\noutfit platforms show cursor\noutfit platforms show codex -g",
    .run = run,
};
