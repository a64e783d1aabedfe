#include "package/package.h"

#include "base/limits.h"
#include "base/path.h"
#include "package/layout.h"
#include "package/plugin.h"

Package *
package_new(Tree *tree, const char *folder, const char *label)
{
    Package *package = g_new0(Package, 1);

    package->tree = tree_view(tree);
    package->root = g_strdup(folder);
    package->home = g_strdup(folder);
    package->label = g_strdup(label);
    package->dependencies = dependencies_new();
    package->manifests = g_ptr_array_new_with_free_func((GDestroyNotify)plugin_manifest_free);
    return package;
}

void
package_free(Package *package)
{
    if (package == NULL)
        return;
    g_clear_pointer(&package->items, g_ptr_array_unref);
    g_clear_pointer(&package->watched, g_ptr_array_unref);
    g_ptr_array_unref(package->dependencies);
    g_ptr_array_unref(package->manifests);
    tree_unref(package->tree);
    g_free(package->name);
    g_free(package->version);
    g_free(package->description);
    g_free(package->root);
    g_free(package->home);
    g_free(package->file);
    g_free(package->label);
    g_free(package);
}

static const TreeEntry *
find_manifest(Tree *tree, const char *folder)
{
    const TreeEntry *entry = layout_find_file(tree, folder, MANIFEST_NAME);

    return entry != NULL ? entry : layout_find_file(tree, folder, "openpackage.yaml");
}

bool
package_has_manifest(Tree *tree, const char *folder)
{
    g_autoptr(GPtrArray) paths = plugin_manifest_paths(tree, folder);

    return paths->len > 0 || find_manifest(tree, folder) != NULL;
}

static void
describe(Package *package, const char *name, const char *version, const char *description)
{
    package->name = name != NULL ? package_name_from(name) : layout_name_of_label(package->label);
    package->version = g_strdup(version);
    package->description = g_strdup(description);
}

/* "child" and "parent/child" both mean packages/child/, where there is one. */
static void
prefer_embedded(const Package *package, Dependency *dependency)
{
    const Source *source = dependency->source;
    bool qualified = source->subpath != NULL && g_str_equal(source->location, package->name);

    if (source->kind != SOURCE_REGISTRY || (source->subpath != NULL && !qualified))
        return;
    g_autofree char *child =
        path_join(EMBEDDED_FOLDER, qualified ? source->subpath : source->location);
    g_autofree char *path = path_join(package->root, child);
    if (find_manifest(package->tree, path) != NULL) {
        source_free(dependency->source);
        dependency->source = source_new(SOURCE_PATH, child, NULL, NULL);
    }
}

static bool
read_openpackage(Package *package, const TreeEntry *file, GError **error)
{
    const char *folder = tree_folder(package->tree);
    g_autofree char *name =
        folder != NULL ? path_join(folder, file->path) : path_join(package->label, file->name);
    g_autoptr(GBytes) text = tree_read(package->tree, file->path, LIMIT_CONFIG_BYTES, error);
    g_autoptr(Manifest) manifest = text == NULL ? NULL : manifest_parse(text, name, error);

    if (manifest == NULL)
        return false;
    package->layout = LAYOUT_OPENPACKAGE;
    describe(package, manifest->name, manifest->version, manifest->description);
    for (guint i = 0; i < manifest->dependencies->len; i++) {
        const Dependency *declared = manifest->dependencies->pdata[i];

        if (!declared->dev) {
            Dependency *dependency = dependency_copy(declared);

            prefer_embedded(package, dependency);
            g_ptr_array_add(package->dependencies, dependency);
        }
    }
    return true;
}

static bool
read_plugin(Package *package, const PackageSite *site, GError **error)
{
    if (!plugin_read_manifests(package, site, error))
        return false;
    package->layout = package->manifests->len > 0 ? LAYOUT_PLUGIN : LAYOUT_LOOSE;
    describe(package, plugin_text(package, "name"), plugin_text(package, "version"),
             plugin_text(package, "description"));
    return true;
}

static bool
read_folder(Package *package, const PackageSite *site, GError **error)
{
    const TreeEntry *manifest = find_manifest(package->tree, package->root);

    if (site->market_file != NULL) {
        /* Asking for its content makes the package observe the file that its entry is in. */
        g_autoptr(Content) market =
            tree_content(package->tree, tree_find(package->tree, site->market_file), error);

        if (market == NULL)
            return false;
    }
    if (manifest != NULL && !plugin_lists_content(site->listing))
        return read_openpackage(package, manifest, error);
    BmadShape shape =
        site->listing == NULL ? package_bmad_shape(package->tree, package->root) : BMAD_NONE;
    if (shape != BMAD_NONE)
        return package_read_bmad(package, shape, error);
    return read_plugin(package, site, error);
}

Package *
package_open(Tree *tree, const PackageSite *site, GError **error)
{
    const TreeEntry *entry = tree_find(tree, site->path);

    if (entry == NULL) {
        fail(error, E_NOT_FOUND, "%s does not exist", site->label);
        return NULL;
    }
    g_autofree char *folder = entry->is_folder ? g_strdup(site->path) : path_parent(site->path);
    g_autoptr(Package) package = package_new(tree, folder, site->label);
    if (entry->is_folder)
        return read_folder(package, site, error) ? g_steal_pointer(&package) : NULL;
    package->file = g_strdup(site->path);
    if (package_is_agent_file(site->path))
        return package_read_bmad(package, BMAD_AGENT, error) ? g_steal_pointer(&package) : NULL;
    if (!layout_knows_file(site->label)) {
        fail(error, E_INVALID,
             "cannot tell what kind of item %s is\n"
             "Put it in a folder named rules, commands or agents, or name the package's folder.",
             site->label);
        return NULL;
    }
    package->layout = LAYOUT_LOOSE;
    describe(package, NULL, NULL, NULL);
    return g_steal_pointer(&package);
}

Package *
package_open_folder(const char *absolute_path, GError **error)
{
    g_autoptr(Tree) tree = tree_open_folder(absolute_path, error);
    const PackageSite site = {.path = "", .label = absolute_path};

    return tree == NULL ? NULL : package_open(tree, &site, error);
}
