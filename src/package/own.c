/* The workspace's own content, which shares its folder with outfit's files. */
#include "package/package.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "package/layout.h"
#include "platform/platform.h"

bool
package_is_bookkeeping(const char *name)
{
    return glob_match("{.*,outfit.*,openpackage.*,platforms.json*,config.jsonc,credentials,"
                      "plugins,packages,registry,cache}",
                      name);
}

static void
add_observation(GPtrArray *observations, const char *path, Stamp stamp)
{
    Observation observation = {g_strdup(path), stamp};

    g_ptr_array_add(observations, g_memdup2(&observation, sizeof observation));
}

/* A flow that the user wrote can make content of a file of any name. */
static bool
has_user_flows(const Workspace *workspace)
{
    static const char *const FILES[] = {PLATFORMS_PATH, PLATFORMS_FALLBACK_PATH,
                                        "~/" PLATFORMS_PATH, "~/" PLATFORMS_FALLBACK_PATH};

    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autofree char *path = workspace_path(workspace, FILES[i]);

        if (fs_stamp_target(AT_FDCWD, path).type == FS_FILE)
            return true;
    }
    return false;
}

/* Each place that can hold own content, whether or not it exists. */
static GPtrArray *
watch_own_content(const Workspace *workspace, const char *folder)
{
    GPtrArray *watched = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    g_autoptr(GPtrArray) names = layout_content_names();

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = path_join(folder, names->pdata[i]);

        add_observation(watched, path, fs_stamp_target(AT_FDCWD, path));
    }
    /* This costs one more rendering after each run that writes. */
    if (has_user_flows(workspace))
        add_observation(watched, folder, fs_stamp_target(AT_FDCWD, folder));
    return watched;
}

/* Whether `name` is, or has in it, any file once the pending writes are made. */
static bool
will_hold_files(const char *folder, const char *name, const Pending *pending)
{
    g_autoptr(Tree) tree = tree_open_pending(folder, pending, NULL);
    const TreeEntry *entry = tree == NULL ? NULL : tree_find(tree, name);

    if (entry == NULL || !entry->is_folder)
        return entry != NULL;
    g_autoptr(GPtrArray) files = tree_walk(tree, name, NULL, NULL);
    return files == NULL || files->len > 0;
}

bool
package_has_own_content(const Workspace *workspace, const Pending *pending)
{
    g_autofree char *folder = workspace_path(workspace, OWN_FOLDER);
    g_autoptr(GPtrArray) present = fs_list(folder, NULL);
    g_autoptr(GPtrArray) names = layout_content_names();
    const GPtrArray *arriving = pending_names(pending, folder);
    bool has_other_files = false;

    if (present == NULL)
        present = strings_new();
    for (guint i = 0; i < length_of(arriving); i++) {
        if (will_hold_files(folder, arriving->pdata[i], pending))
            strings_add_once(present, arriving->pdata[i]);
        else
            strings_remove(present, arriving->pdata[i]);
    }
    for (guint i = 0; i < length_of(present); i++) {
        const char *name = present->pdata[i];

        if (g_ptr_array_find_with_equal_func(names, name, layout_same_name, NULL))
            return true;
        has_other_files |= !package_is_bookkeeping(name);
    }
    return has_other_files && has_user_flows(workspace);
}

Package *
package_open_own_content(const Workspace *workspace, const Pending *pending, GError **error)
{
    g_autofree char *folder = workspace_path(workspace, OWN_FOLDER);
    g_autoptr(Tree) tree = tree_open_pending(folder, pending, error);

    if (tree == NULL)
        return NULL;
    Package *package = package_new(tree, "", folder);
    package->layout = LAYOUT_OPENPACKAGE;
    package->name = g_strdup(OWN_CONTENT);
    package->watched = watch_own_content(workspace, folder);
    return package;
}

GPtrArray *
package_observations(const Package *package)
{
    g_autoptr(GPtrArray) seen = tree_observations(package->tree);

    if (package->watched == NULL)
        return g_steal_pointer(&seen);
    /* The folder itself changes whenever the lock or the receipt is replaced. */
    GPtrArray *observations = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    for (guint i = 0; i < seen->len + package->watched->len; i++) {
        const Observation *observation =
            i < seen->len ? seen->pdata[i] : package->watched->pdata[i - seen->len];

        if (i >= seen->len || !g_str_equal(observation->path, package->label))
            add_observation(observations, observation->path, observation->stamp);
    }
    return observations;
}
