/* The files of a source that belong to a package, items or not. */
#include "package/package.h"

#include "base/path.h"
#include "base/text.h"
#include "package/inventory.h"
#include "package/layout.h"
#include "package/plugin.h"

#include <string.h>

/* Scripts can be anywhere, so a package that can run any takes its whole folder. */
static bool
takes_whole_folder(const Package *package, const Inventory *inventory)
{
    for (guint i = 0; i < inventory->findings->len && package->file == NULL; i++) {
        const Finding *finding = inventory->findings->pdata[i];

        if (finding->kind == KIND_HOOK || finding->kind == KIND_MCP)
            return true;
    }
    return package->layout == LAYOUT_PLUGIN || package->layout == LAYOUT_OPENPACKAGE;
}

static bool
belongs(const Package *package, const TreeEntry *entry)
{
    if (package->watched != NULL)
        return g_str_equal(entry->name, "hooks") || g_str_equal(entry->name, "scripts");
    if (package->layout == LAYOUT_OPENPACKAGE && g_str_equal(entry->name, EMBEDDED_FOLDER))
        return false;
    if (package->shares_folder && (layout_kind_folder(entry->name) != NULL || *entry->name == '.'))
        return g_str_equal(entry->name, "hooks");
    return !layout_is_private(entry->name);
}

static void
add_home(const Package *package, GPtrArray *paths)
{
    const GPtrArray *entries = tree_list(package->tree, package->home);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];

        if (belongs(package, entry))
            g_ptr_array_add(paths, g_strdup(entry->path));
    }
}

static bool
has_ancestor(GHashTable *paths, const char *path)
{
    g_autofree char *ancestor = g_strdup(path);

    while (*ancestor != '\0') {
        char *slash = strrchr(ancestor, '/');

        *(slash != NULL ? slash : ancestor) = '\0';
        if (g_hash_table_contains(paths, ancestor))
            return true;
    }
    return false;
}

/* Sorted, and without any path that another one covers. */
static GPtrArray *
outermost(const GPtrArray *paths)
{
    g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *result = strings_new();
    GHashTableIter each;

    for (guint i = 0; i < paths->len; i++)
        g_hash_table_add(all, paths->pdata[i]);
    g_hash_table_iter_init(&each, all);
    for (void *path = NULL; g_hash_table_iter_next(&each, &path, NULL);) {
        if (!has_ancestor(all, path))
            g_ptr_array_add(result, g_strdup(path));
    }
    strings_sort(result);
    return result;
}

static GPtrArray *
content_paths(const Package *package)
{
    g_autoptr(Inventory) inventory = inventory_package(package, NULL);
    GPtrArray *paths = strings_new();

    for (guint i = 0; i < inventory->places->len && package->watched == NULL; i++) {
        if (!g_str_equal(inventory->places->pdata[i], package->home) ||
            !takes_whole_folder(package, inventory))
            g_ptr_array_add(paths, g_strdup(inventory->places->pdata[i]));
    }
    if (takes_whole_folder(package, inventory))
        add_home(package, paths);
    if (package->layout == LAYOUT_BMAD)
        package_add_bmad_paths(package, paths);
    return paths;
}

GPtrArray *
package_paths(const Package *package)
{
    g_autoptr(GPtrArray) paths = content_paths(package);

    for (guint i = 0; i < package->manifests->len; i++) {
        const PluginManifest *manifest = package->manifests->pdata[i];

        if (!manifest->is_listing || plugin_lists_content(manifest->fields))
            g_ptr_array_add(paths, g_strdup(manifest->path));
    }
    return outermost(paths);
}

static bool
add_asset(const Package *package, const TreeEntry *file, GPtrArray *assets, GError **error)
{
    const char *path = path_below(file->path, package->home);
    g_autoptr(Content) content = tree_content(package->tree, file, error);

    if (content != NULL)
        g_ptr_array_add(assets,
                        asset_new(path != NULL ? path : path_below(file->path, package->root),
                                  content, file->executable));
    return content != NULL;
}

static bool
add_assets(const Package *package, const char *path, GPtrArray *assets, Notes *notes,
           GError **error)
{
    const TreeEntry *entry = tree_find(package->tree, path);

    if (!entry->is_folder)
        return add_asset(package, entry, assets, error);
    g_autoptr(GPtrArray) files = tree_walk(package->tree, path, notes, error);
    for (guint i = 0; i < length_of(files); i++) {
        if (!add_asset(package, files->pdata[i], assets, error))
            return false;
    }
    return files != NULL;
}

GPtrArray *
package_support_files(const Package *package, Notes *notes, GError **error)
{
    g_autoptr(GPtrArray) all = content_paths(package);
    g_autoptr(GPtrArray) paths = outermost(all);
    g_autoptr(GPtrArray) assets = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);

    for (guint i = 0; i < paths->len; i++) {
        if (!add_assets(package, paths->pdata[i], assets, notes, error))
            return NULL;
    }
    return g_steal_pointer(&assets);
}
