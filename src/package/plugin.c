#include "package/plugin.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "package/apm.h"

/* In the order in which they lead. */
static const struct {
    const char *path;
    const char *tool;
    const char *context_file;
} MANIFESTS[] = {
    {".claude-plugin/plugin.json", "claude", NULL},
    {".cursor-plugin/plugin.json", "cursor", NULL},
    {".codex-plugin/plugin.json", "codex", NULL},
    {".github/plugin/plugin.json", "copilot", NULL},
    {".plugin/plugin.json", NULL, NULL},
    {"plugin.json", "copilot", NULL},
    {"gemini-extension.json", "gemini", "GEMINI.md"},
    {APM_MANIFEST, NULL, NULL},
};

static const char *const NAMING_KEYS[] = {"name", "description", "dependencies", NULL};
static const char *const PROSE_KEYS[] = {"skills", "agents", "commands", "rules", NULL};
static const char *const SETTING_KEYS[] = {"hooks", "mcpServers", "lspServers", NULL};
static const char *const OTHER_KEYS[] = {"strict", "version", NULL};

/* Gives each of `keys` that is written in another letter case its usual one. */
static void
respell(Node *document, const char *const *keys)
{
    for (; *keys != NULL; keys++) {
        for (guint i = 0; node_get(document, *keys) == NULL && i < node_length(document); i++) {
            const Node *field = node_at(document, i);

            if (g_ascii_strcasecmp(field->key, *keys) == 0)
                node_set(document, *keys, node_copy(field));
        }
    }
}

Node *
plugin_read_json(Tree *tree, const char *path, GError **error)
{
    g_autofree char *name = path_join(tree_folder(tree) == NULL ? "" : tree_folder(tree), path);
    g_autoptr(GBytes) text = tree_read(tree, path, LIMIT_CONFIG_BYTES, error);
    g_autoptr(Node) document =
        text == NULL ? NULL
                     : document_parse(format_of_path(path), slice_of_bytes(text), name, error);

    if (document != NULL && !node_is(document, NODE_MAP)) {
        fail_at(error, E_INVALID, name, document->line, "this file must hold keys and values");
        return NULL;
    }
    respell(document, NAMING_KEYS);
    respell(document, PROSE_KEYS);
    respell(document, SETTING_KEYS);
    respell(document, OTHER_KEYS);
    return g_steal_pointer(&document);
}

GPtrArray *
plugin_manifest_paths(Tree *tree, const char *folder)
{
    GPtrArray *paths = strings_new();

    for (size_t i = 0; i < G_N_ELEMENTS(MANIFESTS); i++) {
        g_autofree char *path = path_join(folder, MANIFESTS[i].path);
        const TreeEntry *entry = tree_find(tree, path);

        if (entry != NULL && !entry->is_folder)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

void
plugin_manifest_free(PluginManifest *manifest)
{
    g_free(manifest->path);
    node_free(manifest->fields);
    g_free(manifest);
}

static bool
has_any(const Node *fields, const char *const *keys)
{
    while (*keys != NULL && node_get(fields, *keys) == NULL)
        keys++;
    return *keys != NULL;
}

bool
plugin_lists_content(const Node *fields)
{
    return has_any(fields, PROSE_KEYS) || has_any(fields, SETTING_KEYS);
}

Node *
plugin_listing_essentials(const Node *listing)
{
    Node *essentials = node_new_map();

    for (guint i = 0; i < node_length(listing); i++) {
        const Node *field = node_at(listing, i);

        if (g_strv_contains(PROSE_KEYS, field->key) || g_strv_contains(SETTING_KEYS, field->key) ||
            g_strv_contains(OTHER_KEYS, field->key))
            node_set(essentials, field->key, node_copy(field));
    }
    return essentials;
}

const Node *
plugin_repository_lists(const PluginManifest *manifest)
{
    return node_get(node_get(manifest->fields, "extensions"), "com.github.awesome-copilot");
}

const char *
plugin_text(const Package *package, const char *key)
{
    for (guint i = 0; i < package->manifests->len; i++) {
        const PluginManifest *manifest = package->manifests->pdata[i];
        const char *text = node_get_text(manifest->fields, key);

        if (!text_is_empty(text))
            return text;
    }
    return NULL;
}

static const char *
tool_of(const char *relative_path)
{
    size_t i = 0;

    while (!g_str_equal(MANIFESTS[i].path, relative_path))
        i++;
    return MANIFESTS[i].tool;
}

const char *
plugin_context_file(const PluginManifest *manifest)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MANIFESTS) && !manifest->is_listing; i++) {
        if (g_strcmp0(MANIFESTS[i].tool, manifest->tool) == 0)
            return MANIFESTS[i].context_file;
    }
    return NULL;
}

static bool
read_manifest(Package *package, const char *path, GError **error)
{
    PluginManifest manifest = {
        .tool = tool_of(path_below(path, package->home)),
        .fields = plugin_read_json(package->tree, path, error),
    };

    if (manifest.fields == NULL)
        return false;
    manifest.path = g_strdup(path);
    g_ptr_array_add(package->manifests, g_memdup2(&manifest, sizeof manifest));
    if (!g_str_equal(path_name(path), APM_MANIFEST))
        return true;
    apm_restate_servers(manifest.fields);
    return apm_read_dependencies(manifest.fields, path, package->root, package->dependencies,
                                 error);
}

static void
add_listing(Package *package, const PackageSite *site)
{
    PluginManifest manifest = {
        .tool = "claude",
        .path = g_strdup(site->market_file != NULL ? site->market_file : package->home),
        .fields = node_copy(site->listing),
        .is_listing = true,
    };

    if (package->manifests->len > 0)
        manifest.tool = ((const PluginManifest *)package->manifests->pdata[0])->tool;
    g_ptr_array_add(package->manifests, g_memdup2(&manifest, sizeof manifest));
    package->shares_folder =
        has_any(site->listing, PROSE_KEYS) && g_strcmp0(site->market_folder, package->home) == 0;
}

/* A plugin can need others of its marketplace, by name. */
static void
add_sibling_dependencies(Package *package, const PluginManifest *manifest, const char *market)
{
    const Node *list = node_get(manifest->fields, "dependencies");
    g_autofree char *way = path_relative(package->root, market);

    for (guint i = 0; node_is(list, NODE_LIST) && i < node_length(list); i++) {
        const Node *entry = node_at(list, i);
        const char *plugin = node_is(entry, NODE_MAP) ? node_get_text(entry, "name") : entry->text;

        if (plugin == NULL || node_get(entry, "marketplace") != NULL)
            continue;
        g_autofree char *name = package_name_from(plugin);
        Dependency *dependency = dependency_new(name, source_new(SOURCE_PATH, way, NULL, NULL));
        dependency->plugin = g_strdup(plugin);
        g_ptr_array_add(package->dependencies, dependency);
    }
}

bool
plugin_read_manifests(Package *package, const PackageSite *site, GError **error)
{
    g_autoptr(GPtrArray) paths = plugin_manifest_paths(package->tree, package->home);

    if (!tree_prefetch(package->tree, paths, error))
        return false;
    for (guint i = 0; i < paths->len; i++) {
        if (!read_manifest(package, paths->pdata[i], error))
            return false;
    }
    if (site->listing != NULL)
        add_listing(package, site);
    if (package->manifests->len == 0)
        return true;

    const PluginManifest *leading = package->manifests->pdata[0];
    if (plugin_repository_lists(leading) != NULL) {
        text_set(&package->root, site->market_folder != NULL ? site->market_folder : "");
    }
    if (site->market_folder != NULL)
        add_sibling_dependencies(package, leading, site->market_folder);
    return true;
}
