#include "publish/preview.h"

#include "base/text.h"

void
preview_free(Preview *preview)
{
    if (preview == NULL)
        return;
    g_ptr_array_unref(preview->packages);
    g_clear_pointer(&preview->dependencies, g_ptr_array_unref);
    g_clear_pointer(&preview->resolver, resolver_free);
    g_clear_pointer(&preview->lock, lock_free);
    g_clear_pointer(&preview->platforms, platforms_free);
    g_free(preview);
}

static bool
take_installed(Preview *preview, const Workspace *workspace, const Dependency *dependency,
               GError **error)
{
    preview->lock = lock_load(workspace, error);
    if (preview->lock == NULL)
        return false;
    preview->resolver = resolver_new(workspace, preview->lock);
    preview->dependencies = g_ptr_array_new_with_free_func((GDestroyNotify)dependency_free);
    g_ptr_array_add(preview->dependencies, dependency_copy(dependency));
    return true;
}

static bool
take_source(Preview *preview, const Workspace *workspace, const char *spec,
            const GPtrArray *plugins, GError **error)
{
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    g_autoptr(Manifest) empty = manifest_parse(nothing, spec, NULL);

    preview->lock = lock_new();
    preview->resolver = resolver_new(workspace, preview->lock);
    preview->dependencies = resolver_identify(preview->resolver, empty, spec, plugins, NULL, error);
    return preview->dependencies != NULL;
}

static bool
open_packages(Preview *preview, const Manifest *manifest, Notes *notes, GError **error)
{
    g_autoptr(GPtrArray) ids = platforms_ids(preview->platforms);

    for (guint i = 0; i < preview->dependencies->len; i++) {
        const Dependency *dependency = preview->dependencies->pdata[i];
        Package *package = resolver_preview(preview->resolver, manifest, dependency, error);

        if (package == NULL)
            return false;
        g_ptr_array_add(preview->packages, package);
        if (!package_load_items(package, dependency->only, ids, notes, error))
            return false;
    }
    return true;
}

Preview *
preview_open(const Workspace *workspace, const char *spec, const GPtrArray *plugins, GError **error)
{
    g_autoptr(Preview) preview = g_new0(Preview, 1);
    g_autoptr(Manifest) manifest = manifest_load(workspace, error);

    preview->packages = g_ptr_array_new_with_free_func((GDestroyNotify)package_free);
    if (manifest == NULL || (preview->platforms = platforms_load(workspace, error)) == NULL)
        return NULL;
    const Dependency *installed =
        workspace->registry.remote_only ? NULL : manifest_find(manifest, spec);
    bool taken = installed != NULL ? take_installed(preview, workspace, installed, error)
                                   : take_source(preview, workspace, spec, plugins, error);
    if (!taken || !open_packages(preview, manifest, workspace->notes, error))
        return NULL;
    return g_steal_pointer(&preview);
}
