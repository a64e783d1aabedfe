#include "publish/preview.h"

#include "base/text.h"
#include "platform/platform.h"

void
preview_free(Preview *preview)
{
    if (preview == NULL)
        return;
    g_ptr_array_unref(preview->packages);
    g_clear_pointer(&preview->resolution, resolution_free);
    g_clear_pointer(&preview->resolver, resolver_free);
    g_clear_pointer(&preview->manifest, manifest_free);
    g_clear_pointer(&preview->lock, lock_free);
    g_free(preview);
}

/* Gives the preview a manifest that asks for `spec` and nothing else. */
static bool
ask_for(Preview *preview, const Workspace *workspace, const char *spec, const GPtrArray *plugins,
        GError **error)
{
    g_autoptr(Manifest) own = manifest_load(workspace, error);
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    g_autoptr(GPtrArray) wanted = NULL;

    if (own == NULL || (preview->manifest = manifest_parse(nothing, spec, error)) == NULL)
        return false;
    if (manifest_find(own, spec) != NULL && !workspace->registry.remote_only) {
        wanted = g_ptr_array_new();
        g_ptr_array_add(wanted, manifest_find(own, spec));
    } else {
        wanted =
            resolver_identify(preview->resolver, preview->manifest, spec, plugins, NULL, error);
    }
    for (guint i = 0; i < length_of(wanted); i++)
        g_ptr_array_add(preview->manifest->dependencies, dependency_copy(wanted->pdata[i]));
    return wanted != NULL;
}

static bool
load_items(Preview *preview, const Workspace *workspace, GError **error)
{
    g_autoptr(Platforms) platforms = platforms_load(workspace, error);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    if (platforms == NULL)
        return false;
    for (guint i = 0; i < platforms_all(platforms)->len; i++)
        g_ptr_array_add(ids, ((Platform *)platforms_all(platforms)->pdata[i])->id);
    for (guint i = 0; i < preview->resolution->packages->len; i++) {
        Resolved *resolved = preview->resolution->packages->pdata[i];

        if (g_str_equal(resolved->entry->name, OWN_CONTENT))
            continue;
        if (!resolver_open(preview->resolver, resolved, error) ||
            !package_load_items(resolved->package, resolved->dependency->only, ids,
                                workspace->notes, error))
            return false;
        g_ptr_array_add(preview->packages, resolved);
    }
    return true;
}

Preview *
preview_open(const Workspace *workspace, const char *spec, const GPtrArray *plugins, GError **error)
{
    g_autoptr(Preview) preview = g_new0(Preview, 1);

    preview->packages = g_ptr_array_new();
    preview->lock = workspace->registry.remote_only ? lock_new() : lock_load(workspace, error);
    if (preview->lock == NULL)
        return NULL;
    preview->resolver = resolver_new(workspace, preview->lock);
    if (!ask_for(preview, workspace, spec, plugins, error))
        return NULL;
    preview->resolution = resolver_resolve(preview->resolver, preview->manifest,
                                           &(ResolveOptions){.direct_only = true}, error);
    if (preview->resolution == NULL || !load_items(preview, workspace, error))
        return NULL;
    return g_steal_pointer(&preview);
}
