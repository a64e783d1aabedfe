#include "package/shelf.h"

#include "base/path.h"
#include "base/text.h"
#include "package/address.h"
#include "package/layout.h"

#include <string.h>

struct Shelf {
    const Workspace *workspace;
    const Pending *pending;
    GMutex mutex;
    GPtrArray *volumes;
    GHashTable *by_key; /* A volume that was opened by ref is found by its revision too. */
};

static void
volume_free(Volume *volume)
{
    g_hash_table_unref(volume->marketplaces);
    g_clear_error(&volume->error);
    g_mutex_clear(&volume->mutex);
    tree_unref(volume->tree);
    source_free(volume->source);
    g_free(volume->revision);
    g_free(volume->file);
    g_free(volume);
}

Shelf *
shelf_new(const Workspace *workspace, const Pending *pending)
{
    Shelf *shelf = g_new0(Shelf, 1);

    shelf->workspace = workspace;
    shelf->pending = pending;
    shelf->volumes = g_ptr_array_new_with_free_func((GDestroyNotify)volume_free);
    shelf->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&shelf->mutex);
    return shelf;
}

void
shelf_free(Shelf *shelf)
{
    g_hash_table_unref(shelf->by_key);
    g_ptr_array_unref(shelf->volumes);
    g_mutex_clear(&shelf->mutex);
    g_free(shelf);
}

static char *
volume_key(const Shelf *shelf, const Source *source, const char *revision)
{
    g_autofree char *location = address_key(shelf->workspace, source);

    if (revision != NULL)
        return g_strconcat(location, "\n=", revision, NULL);
    /* In a repository of several packages, each can have tags of its own. */
    bool by_folder = address_is_range(source->kind, source->ref);
    return g_strjoin("\n#", location, source->ref, by_folder ? source->subpath : NULL, NULL);
}

/* The volume under `key`, or a new one that is not loaded yet. Takes `key`. */
static Volume *
reserve(Shelf *shelf, char *key, const Source *source, const char *revision)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&shelf->mutex);
    Volume *volume = g_hash_table_lookup(shelf->by_key, key);

    if (volume == NULL) {
        volume = g_new0(Volume, 1);
        volume->source = source_copy(source);
        volume->revision = g_strdup(revision);
        volume->marketplaces =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)marketplace_free);
        g_mutex_init(&volume->mutex);
        g_ptr_array_add(shelf->volumes, volume);
    }
    g_hash_table_insert(shelf->by_key, key, volume);
    return volume;
}

static Tree *
open_tree(const Shelf *shelf, Volume *volume, GError **error)
{
    const Workspace *workspace = shelf->workspace;

    if (volume->source->kind != SOURCE_PATH)
        return source_open(workspace, volume->source, &volume->revision, error);
    g_autofree char *path = address_key(workspace, volume->source);
    if (fs_stamp_target(AT_FDCWD, path).type != FS_FILE)
        return tree_open_pending(path, shelf->pending, error);
    volume->file = g_strdup(path_name(path));
    g_autofree char *parent = path_parent(path);
    return tree_open_pending(parent, shelf->pending, error);
}

static Volume *
load(Shelf *shelf, Volume *volume, bool afresh, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&volume->mutex);

    if (volume->tree == NULL && volume->error == NULL) {
        if (afresh)
            source_forget(shelf->workspace, volume->source, volume->revision);
        volume->tree = open_tree(shelf, volume, &volume->error);
    }
    if (volume->tree != NULL)
        return volume;
    g_propagate_error(error, g_error_copy(volume->error));
    return NULL;
}

Volume *
shelf_open(Shelf *shelf, const Source *source, const char *revision, GError **error)
{

    Volume *reserved = reserve(shelf, volume_key(shelf, source, revision), source, revision);
    Volume *volume = load(shelf, reserved, false, error);

    if (volume != NULL && revision == NULL && volume->revision != NULL) {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&shelf->mutex);

        g_hash_table_insert(shelf->by_key, volume_key(shelf, source, volume->revision), volume);
    }
    return volume;
}

Volume *
shelf_refetch(Shelf *shelf, Volume *volume, GError **error)
{
    g_autofree char *key = volume_key(shelf, volume->source, volume->revision);
    Volume *again =
        reserve(shelf, g_strconcat(key, "\nagain", NULL), volume->source, volume->revision);

    return load(shelf, again, true, error);
}

const Marketplace *
volume_marketplace(Volume *volume, const char *folder, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&volume->mutex);
    Marketplace *marketplace = g_hash_table_lookup(volume->marketplaces, folder);

    if (marketplace == NULL) {
        marketplace = marketplace_read(volume->tree, folder, error);
        if (marketplace != NULL)
            g_hash_table_insert(volume->marketplaces, marketplace->folder, marketplace);
    }
    return marketplace;
}

static void
place(Spot *spot, const Shelf *shelf, Volume *volume, const Source *source)
{

    const char *within = volume->file != NULL ? volume->file : source->subpath;
    const char *subpath = within == NULL ? "" : within;
    g_autofree char *embedded = path_join(EMBEDDED_FOLDER, subpath);
    bool is_embedded = *subpath != '\0' && tree_find(volume->tree, subpath) == NULL &&
                       tree_find(volume->tree, embedded) != NULL;

    spot->volume = volume;
    g_free(spot->path);
    g_free(spot->label);
    spot->path = g_strdup(is_embedded ? embedded : subpath);
    spot->label = layout_label(source);
    if (source->kind == SOURCE_PATH) {
        g_autofree char *relative = spot->label;

        spot->label = address_absolute(shelf->workspace, shelf->workspace->root, relative);
    }
}

static bool
follow_entry(Spot *spot, Shelf *shelf, const Source *marketplace, GError **error)
{
    g_autofree char *digest =
        spot->origin->kind == SOURCE_ARCHIVE ? g_steal_pointer(&spot->origin->ref) : NULL;

    if (!address_may_lead_to(marketplace, spot->origin))
        return fail(error, E_UNSAFE, "the marketplace entry %s points at %s, on this machine",
                    node_get_text(spot->listing, "name"), spot->origin->location);
    Volume *volume = shelf_open(shelf, spot->origin, digest, error);
    if (volume != NULL)
        place(spot, shelf, volume, spot->origin);
    return volume != NULL;
}

bool
spot_find(Spot *spot, Shelf *shelf, Volume *volume, const Source *source, const char *plugin,
          GError **error)
{
    g_autofree char *folder = NULL;

    place(spot, shelf, volume, source);
    if (plugin == NULL)
        return true;
    const Marketplace *marketplace = volume_marketplace(volume, spot->path, error);
    spot->listing = marketplace == NULL ? NULL : marketplace_entry(marketplace, plugin, error);
    if (spot->listing == NULL || !marketplace_locate(marketplace, volume->tree, spot->listing,
                                                     &folder, &spot->origin, error))
        return false;
    if (spot->origin != NULL)
        return follow_entry(spot, shelf, source, error);

    g_autofree char *outer = spot->label;
    spot->label = path_join(outer, path_below(folder, spot->path));
    spot->marketplace = marketplace;
    g_free(spot->path);
    spot->path = g_steal_pointer(&folder);
    return true;
}

void
spot_clear(Spot *spot)
{
    g_free(spot->path);
    g_free(spot->label);
    source_free(spot->origin);
    *spot = (Spot){0};
}

Package *
spot_open(const Spot *spot, const char *name, GError **error)
{
    const PackageSite site = {
        .path = spot->path,
        .label = spot->label,
        .listing = spot->listing,
        .market_folder = spot->marketplace == NULL ? NULL : spot->marketplace->folder,
        .market_file = spot->marketplace == NULL ? NULL : spot->marketplace->file,
    };
    Package *package = package_open(spot->volume->tree, &site, error);

    if (package != NULL && name != NULL) {
        text_set(&package->name, name);
    }
    return package;
}
