/* A folder of this machine as a Tree. */
#include "source/tree-backend.h"

#include "base/path.h"
#include "base/text.h"
#include "source/origin.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

typedef struct {
    char *root;
    const Pending *pending;
} Store;

static void
add_child(int folder, const struct dirent *entry, TreeListing *listing)
{
    TreeChild child = {.name = entry->d_name, .type = FS_FOLDER};
    char link[PATH_MAX] = "";

    /* A folder's stamp is taken when it is listed. */
    if (entry->d_type != DT_DIR) {
        child.stamp = fs_stamp(folder, entry->d_name);
        child.type = child.stamp.type;
    }
    if (child.type == FS_FILE) {
        child.executable = (child.stamp.mode & S_IXUSR) != 0;
        child.size = child.stamp.size;
    } else if (child.type == FS_LINK && readlinkat(folder, child.name, link, sizeof link - 1) > 0) {
        child.link = link;
    } else if (child.type != FS_FOLDER) {
        child.type = FS_OTHER;
        child.odd = "something that is not a readable file";
    }
    tree_listing_add(listing, &child);
}

/* Lists what pending writes put in `folder`, and adds to `settled` each name that they decide. */
static void
add_pending(const Store *store, const char *folder, TreeListing *listing, GHashTable *settled)
{
    const GPtrArray *names = pending_names(store->pending, folder);

    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *path = path_join(folder, names->pdata[i]);
        const PendingWrite *write = pending_find(store->pending, path);
        TreeChild child = {.name = names->pdata[i], .type = FS_FOLDER};

        g_hash_table_add(settled, names->pdata[i]);
        if (write != NULL && write->after == NULL)
            continue;
        if (write != NULL) {
            child.type = FS_FILE;
            child.executable = write->executable;
            child.size = content_size(write->after);
        }
        tree_listing_add(listing, &child);
    }
}

static bool
list_folder(void *data, const char *folder, TreeListing *listing, Stamp *stamp, GError **error)
{
    const Store *store = data;
    g_autofree char *path = path_join(store->root, folder);
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);

    add_pending(store, path, listing, settled);
    DIR *stream = opendir(path);
    if (stream == NULL) {
        bool is_new = errno == ENOENT && g_hash_table_size(settled) > 0;

        if (!is_new)
            fail_errno(error, "list", path);
        *stamp = fs_stamp_target(AT_FDCWD, path);
        return is_new;
    }
    *stamp = fs_stamp(dirfd(stream), ".");
    for (const struct dirent *entry; (entry = readdir(stream)) != NULL;) {
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..") &&
            !g_hash_table_contains(settled, entry->d_name))
            add_child(dirfd(stream), entry, listing);
    }
    closedir(stream);
    return true;
}

static Content *
file_content(void *data, const char *path, guint64 size, G_GNUC_UNUSED GError **error)
{
    const Store *store = data;
    g_autofree char *absolute = path_join(store->root, path);
    const PendingWrite *write = pending_find(store->pending, absolute);

    return write != NULL ? content_ref(write->after) : content_new_file(absolute, size);
}

static Store *
store_new(const char *root, const Pending *pending)
{
    return g_memdup2(&(Store){g_strdup(root), pending}, sizeof(Store));
}

static void
store_free(void *data)
{
    g_free(((Store *)data)->root);
    g_free(data);
}

static const TreeBackend BACKEND = {
    .list = list_folder, .content = file_content, .release = store_free};

Tree *
tree_open_published(const char *absolute_path)
{
    return tree_new(&BACKEND, store_new(absolute_path, NULL), NULL);
}

Tree *
tree_open_pending(const char *absolute_path, const Pending *pending, GError **error)
{
    FsType type = fs_stamp_target(AT_FDCWD, absolute_path).type;

    if (type != FS_FOLDER && (type != FS_ABSENT || pending_names(pending, absolute_path) == NULL)) {
        g_autofree char *shown = g_canonicalize_filename(absolute_path, "/");

        fail(error, E_NOT_FOUND, "%s %s", shown,
             type == FS_ABSENT ? "does not exist" : "is not a folder");
        return NULL;
    }
    return tree_new(&BACKEND, store_new(absolute_path, pending), absolute_path);
}

Tree *
tree_open_folder(const char *absolute_path, GError **error)
{
    return tree_open_pending(absolute_path, NULL, error);
}
