/* A folder of this machine as a Tree. */
#include "source/tree-backend.h"

#include "base/path.h"
#include "source/origin.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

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

static bool
list_folder(void *root, const char *folder, TreeListing *listing, Stamp *stamp, GError **error)
{
    g_autofree char *path = path_join(root, folder);
    DIR *stream = opendir(path);

    if (stream == NULL) {
        fail_errno(error, "list", path);
        *stamp = fs_stamp_target(AT_FDCWD, path);
        return false;
    }
    *stamp = fs_stamp(dirfd(stream), ".");
    for (const struct dirent *entry; (entry = readdir(stream)) != NULL;) {
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            add_child(dirfd(stream), entry, listing);
    }
    closedir(stream);
    return true;
}

static Content *
file_content(void *root, const char *path, guint64 size, G_GNUC_UNUSED GError **error)
{
    g_autofree char *absolute = path_join(root, path);

    return content_new_file(absolute, size);
}

static const TreeBackend BACKEND = {
    .list = list_folder, .content = file_content, .release = g_free};

Tree *
tree_open_published(const char *absolute_path)
{
    return tree_new(&BACKEND, g_strdup(absolute_path), NULL);
}

Tree *
tree_open_folder(const char *absolute_path, GError **error)
{
    FsType type = fs_stamp_target(AT_FDCWD, absolute_path).type;

    if (type != FS_FOLDER) {
        g_autofree char *shown = g_canonicalize_filename(absolute_path, "/");

        fail(error, E_NOT_FOUND, "%s %s", shown,
             type == FS_ABSENT ? "does not exist" : "is not a folder");
        return NULL;
    }
    return tree_new(&BACKEND, g_strdup(absolute_path), absolute_path);
}
