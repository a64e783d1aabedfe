#include "environment/plugins.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "dialect/prose.h"
#include "doc/document.h"
#include "package/plugin.h"

#define REGISTRY_PATH "plugins/installed_plugins.json"
#define CACHE_PATH "plugins/cache"
#define ORPHAN_MARK ".orphaned_at"
#define PLUGINS_PER_THREAD 2

typedef struct {
    const Environment *environment;
    char *folder;     /* The coordinator's, in user scope. */
    Node *enabled;    /* By id, whether the settings turn it on. */
    GPtrArray *named; /* Every plugin and marketplace in the registry, whoever it is for. */
    GPtrArray *platform_ids;
    GPtrArray *plugins;
} Scan;

static void
tool_plugin_free(void *data)
{
    ToolPlugin *plugin = data;

    g_free(plugin->name);
    g_free(plugin->id);
    g_free(plugin->scope);
    g_free(plugin->version);
    g_free(plugin->folder);
    g_ptr_array_unref(plugin->items);
    package_free(plugin->package);
    g_clear_error(&plugin->error);
    g_free(plugin);
}

static ToolPlugin *
add_plugin(const Scan *scan, const char *name, const char *source)
{
    ToolPlugin *plugin = g_new0(ToolPlugin, 1);

    plugin->name = g_strdup(name);
    plugin->source = source;
    plugin->active = true;
    plugin->items = g_ptr_array_new();
    g_ptr_array_add(scan->plugins, plugin);
    return plugin;
}

static bool
has_entry(const char *folder, const char *name, FsType type)
{
    g_autofree char *path = path_join(folder, name);

    return fs_stamp_target(AT_FDCWD, path).type == type;
}

/* The map at `key` of a JSON file. NULL if there is none, with a warning if that is a fault. */
static Node *
read_map(const Scan *scan, const char *folder, const char *name, const char *key)
{
    g_autofree char *path = path_join(folder, name);
    g_autoptr(GBytes) text = NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) document = NULL;

    if (fs_read_optional(path, LIMIT_CONFIG_BYTES, &text, &error) && text != NULL)
        document = document_parse(FORMAT_JSON, slice_of_bytes(text), path, &error);
    const Node *map = node_is(document, NODE_MAP) ? node_get(document, key) : document;
    if (map != NULL && (map == document || !node_is(map, NODE_MAP)))
        fail_at(&error, E_INVALID, path, map->line, "expected an object that has an object \"%s\"",
                key);
    if (error != NULL)
        notes_add(scan->environment->workspace->notes, NOTE_WARNING, NULL, NULL,
                  "%s\nThe report on plugins leaves this file out.", error->message);
    return error != NULL ? NULL : node_copy(map);
}

static void
read_switches(const Scan *scan, const char *folder, const char *name)
{
    g_autoptr(Node) switches = read_map(scan, folder, name, "enabledPlugins");

    node_overlay(scan->enabled, switches);
}

/* A later file beats an earlier one. */
static void
read_settings(const Scan *scan)
{
    const Environment *environment = scan->environment;
    const Workspace *workspace = environment->workspace;
    g_autofree char *own = workspace_path(workspace, environment->coordinator->root_dir);

    read_switches(scan, scan->folder, "settings.json");
    if (workspace->scope == SCOPE_USER)
        return;
    if (!g_str_equal(own, scan->folder))
        read_switches(scan, own, "settings.json");
    read_switches(scan, own, "settings.local.json");
}

static bool
applies_here(const Workspace *workspace, const Node *entry)
{
    const char *project = node_get_text(entry, "projectPath");
    const char *folder = node_get_text(entry, "installPath");

    if (folder != NULL && has_entry(folder, ORPHAN_MARK, FS_FILE))
        return false;
    if (project == NULL || g_strcmp0(node_get_text(entry, "scope"), "user") == 0)
        return true;
    g_autofree char *real = fs_real_path(project);
    return workspace->scope == SCOPE_PROJECT &&
           (g_strcmp0(real, workspace->root) == 0 || g_strcmp0(real, workspace->cwd) == 0);
}

/* The registry has a list of installations for each plugin, and once had a single one. That of
 * this project comes before the user's. */
static const Node *
choose_installation(const Workspace *workspace, const Node *listed)
{
    const Node *chosen = NULL;

    if (!node_is(listed, NODE_LIST) || node_length(listed) == 0)
        return applies_here(workspace, listed) ? listed : NULL;
    for (guint i = 0; i < node_length(listed); i++) {
        const Node *entry = node_at(listed, i);

        if (applies_here(workspace, entry) && node_get(chosen, "projectPath") == NULL)
            chosen = entry;
    }
    return chosen;
}

static void
add_registered(const Scan *scan, const Node *listed)
{
    const char *at = *listed->key == '\0' ? NULL : strchr(listed->key + 1, '@');
    g_autofree char *name =
        at == NULL ? g_strdup(listed->key) : g_strndup(listed->key, (gsize)(at - listed->key));
    const Node *entry = choose_installation(scan->environment->workspace, listed);

    g_ptr_array_add(scan->named, g_strdup(name));
    if (at != NULL)
        g_ptr_array_add(scan->named, g_strdup(at + 1));
    if (entry == NULL)
        return;
    ToolPlugin *plugin = add_plugin(scan, name, "marketplace");
    plugin->id = g_strdup(listed->key);
    plugin->active = node_get_bool(scan->enabled, listed->key, false);
    plugin->scope = g_strdup(node_get_text(entry, "scope"));
    plugin->version = g_strdup(node_get_text(entry, "version"));
    plugin->folder = g_strdup(node_get_text(entry, "installPath"));
}

static void
scan_registry(const Scan *scan)
{
    g_autoptr(Node) registry = read_map(scan, scan->folder, REGISTRY_PATH, "plugins");
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    for (guint i = 0; i < node_length(registry); i++)
        g_ptr_array_add(ids, node_at(registry, i)->key);
    strings_sort(ids);
    if (ids->len > 0)
        read_settings(scan);
    for (guint i = 0; i < ids->len; i++)
        add_registered(scan, node_get(registry, ids->pdata[i]));
}

/* Uninstalling leaves a version's folder behind with a mark, at most `depth` levels down. */
static bool
is_live(const char *folder, guint depth)
{
    g_autoptr(GPtrArray) names = fs_list(folder, NULL);
    bool has_folders = false;

    if (names == NULL || strings_contain(names, ORPHAN_MARK))
        return false;
    for (guint i = 0; depth > 0 && i < names->len; i++) {
        g_autofree char *child = path_join(folder, names->pdata[i]);

        if (fs_stamp_target(AT_FDCWD, child).type != FS_FOLDER)
            continue;
        if (is_live(child, depth - 1))
            return true;
        has_folders = true;
    }
    return !has_folders;
}

/* As cache/NAME or as cache/MARKETPLACE/NAME. */
static bool
is_cached(const char *cache, const GPtrArray *marketplaces, const char *name)
{
    for (guint i = 0; i < length_of(marketplaces); i++) {
        g_autofree char *top = path_join(cache, marketplaces->pdata[i]);
        g_autofree char *below = path_join(top, name);

        if (is_live(below, 1) || (g_str_equal(marketplaces->pdata[i], name) && is_live(top, 2)))
            return true;
    }
    return false;
}

static void
scan_own_folders(const Scan *scan, const Node *known)
{
    for (guint i = 0; i < node_length(known); i++) {
        const char *folder = node_get_text(node_at(known, i), "folder");

        if (folder == NULL || !has_entry(scan->folder, folder, FS_FOLDER))
            continue;
        add_plugin(scan, node_at(known, i)->key, "custom");
        g_ptr_array_add(scan->named, g_strdup(node_at(known, i)->key));
    }
}

static void
scan_cache(const Scan *scan, const Node *known)
{
    g_autofree char *cache = path_join(scan->folder, CACHE_PATH);
    g_autoptr(GPtrArray) marketplaces = fs_list(cache, NULL);

    for (guint i = 0; i < node_length(known); i++) {
        const Node *plugin = node_at(known, i);

        if (!strings_contain(scan->named, plugin->key) &&
            is_cached(cache, marketplaces, plugin->key))
            add_plugin(scan, plugin->key, node_get(plugin, "folder") ? "custom" : "unknown");
    }
}

static bool
load_plugin(guint index, void *data, G_GNUC_UNUSED GError **error)
{
    const Scan *scan = data;
    ToolPlugin *plugin = scan->plugins->pdata[index];
    const char *tool = scan->environment->coordinator->id;

    if (plugin->folder == NULL || *plugin->folder != '/')
        return true;
    g_autoptr(Package) package = package_open_folder(plugin->folder, &plugin->error);
    if (package == NULL ||
        !package_load_items(package, NULL, scan->platform_ids, NULL, &plugin->error))
        return true;
    for (guint i = 0; i < package->items->len; i++) {
        Item *item = package->items->pdata[i];

        if (item->only_for == NULL && (item->origin == NULL || g_str_equal(item->origin, tool)))
            g_ptr_array_add(plugin->items, item);
    }
    plugin->package = g_steal_pointer(&package);
    return true;
}

GPtrArray *
tool_plugins_scan(const Environment *environment)
{
    const Node *known = node_get(environment->facts, "plugins");
    const Target *target =
        environment_target(environment, &environment->user, environment->coordinator->id, NULL);
    GPtrArray *plugins = g_ptr_array_new_with_free_func(tool_plugin_free);

    if (target == NULL || target->root_dir == NULL)
        return plugins;
    g_autofree char *folder = workspace_path(&environment->user, target->root_dir);
    g_autoptr(Node) enabled = node_new_map();
    g_autoptr(GPtrArray) named = strings_new();
    g_autoptr(GPtrArray) platform_ids = platforms_ids(environment->platforms);
    Scan scan = {environment, folder, enabled, named, platform_ids, plugins};

    scan_own_folders(&scan, known);
    scan_registry(&scan);
    scan_cache(&scan, known);
    parallel_for(plugins->len, PLUGINS_PER_THREAD, load_plugin, &scan, NULL);
    return plugins;
}

const char *
tool_plugin_prefix(const ToolPlugin *plugin)
{
    const char *declared = plugin->package == NULL ? NULL : plugin_text(plugin->package, "name");

    return declared != NULL ? declared : plugin->name;
}

char *
slash_command_of(const ToolPlugin *plugin, const Item *item)
{
    if ((item->kind != KIND_COMMAND && item->kind != KIND_SKILL) ||
        !node_get_bool(item->prose->header, "user-invocable", true))
        return NULL;
    g_autofree char *name = g_strdelimit(g_strdup(item->name), "/", ':');

    return plugin == NULL ? g_strconcat("/", name, NULL)
                          : g_strconcat("/", tool_plugin_prefix(plugin), ":", name, NULL);
}

static GPtrArray *
sorted_slash_commands(const ToolPlugin *plugin)
{
    GPtrArray *commands = strings_new();

    for (guint i = 0; i < plugin->items->len; i++) {
        g_autofree char *command = slash_command_of(plugin, plugin->items->pdata[i]);

        if (command != NULL)
            strings_add_once(commands, command);
    }
    strings_sort(commands);
    return commands;
}

static Node *
describe_plugin(const ToolPlugin *plugin)
{
    static const Kind listed[] = {KIND_SKILL, KIND_AGENT, KIND_HOOK, KIND_MCP};
    g_autoptr(GPtrArray) commands = sorted_slash_commands(plugin);
    Node *node = node_new_map();

    node_set_string(node, "name", plugin->name);
    node_set_string(node, "id", plugin->id);
    node_set(node, "active", node_new_bool(plugin->active));
    node_set_string(node, "version", plugin->version);
    node_set_string(node, "scope", plugin->scope);
    node_set_string(node, "path", plugin->folder);
    node_set(node, "commands", node_new_strings(commands));
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++)
        node_set(node, kind_key(listed[i]), node_new_list());
    for (guint i = 0; i < plugin->items->len; i++) {
        const Item *item = plugin->items->pdata[i];
        Node *names = node_get(node, kind_key(item->kind));

        if (names != NULL && item->kind != KIND_COMMAND)
            node_append(names, node_new_string(item->name));
    }
    return node;
}

Node *
tool_plugins_describe(const GPtrArray *plugins)
{
    Node *list = node_new_list();

    for (guint i = 0; i < plugins->len; i++)
        node_append(list, describe_plugin(plugins->pdata[i]));
    return list;
}
