/* The local registry as a target. */
#include "publish/publish.h"

#include "base/path.h"
#include "base/text.h"
#include "publish/write.h"
#include "source/registry.h"

#include <unistd.h>

char *
publish_locally(const Workspace *workspace, const Bundle *bundle, bool replace, GError **error)
{
    const char *name = bundle->manifest->name;
    g_autofree char *folder = registry_local_folder(workspace, name, bundle->version);

    if (!replace && registry_local_has(workspace, name, bundle->version)) {
        fail(error, E_CONFLICT,
             "%s@%s is in the local registry already\nRaise the version, or replace it with "
             "--force.",
             name, bundle->version);
        return NULL;
    }
    if (!workspace->dry_run && !write_folder(folder, bundle->files, error))
        return NULL;
    return g_steal_pointer(&folder);
}

bool
unpublish_locally(const Workspace *workspace, const char *name, const char *version, GError **error)
{
    g_autofree char *folder = registry_local_folder(workspace, name, version);
    g_autofree char *package = path_parent(folder);
    g_autofree char *scope = path_parent(package);

    if (workspace->dry_run)
        return true;
    if (!remove_folder(folder, error))
        return false;
    if (rmdir(package) == 0 && *name == '@')
        rmdir(scope);
    return true;
}

static bool
pull_one(const Workspace *workspace, const Source *source, const GPtrArray *paths,
         GPtrArray *needed, GPtrArray *pulled, GError **error)
{
    g_autofree char *version = NULL;
    g_autoptr(Tree) tree = source_open(workspace, source, &version, error);

    if (tree == NULL)
        return false;
    g_autofree char *id = g_strconcat(source->location, "@", version, NULL);
    if (!strings_add_once(pulled, id))
        return true;
    g_autoptr(Bundle) bundle = bundle_of_tree(tree, id, error);
    if (bundle == NULL || (paths != NULL && !bundle_narrow(bundle, paths, error)))
        return false;

    /* Filed under the name that was asked for, whatever the manifest claims. */
    g_autofree char *folder = registry_local_folder(workspace, source->location, version);
    if (!workspace->dry_run && !registry_local_has(workspace, source->location, version) &&
        !write_folder(folder, bundle->files, error))
        return false;
    for (guint i = 0; needed != NULL && i < length_of(bundle->manifest->dependencies); i++) {
        const Dependency *dependency = bundle->manifest->dependencies->pdata[i];

        if (dependency->source->kind == SOURCE_REGISTRY && !dependency->dev)
            g_ptr_array_add(needed, source_copy(dependency->source));
    }
    return true;
}

GPtrArray *
pull_package(const Workspace *workspace, const Source *source, const GPtrArray *paths,
             bool recursive, GError **error)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GPtrArray) pulled = strings_new();
    Workspace remote = *workspace;

    remote.registry.remote_only = true;
    g_ptr_array_add(queue, source_copy(source));
    for (guint i = 0; i < queue->len; i++) {
        if (!pull_one(&remote, queue->pdata[i], i == 0 ? paths : NULL, recursive ? queue : NULL,
                      pulled, error))
            return NULL;
    }
    return g_steal_pointer(&pulled);
}
