/* A snapshot in the cache as a Tree. What is missing or damaged is downloaded when it is read. */
#include "source/origin.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "source/tree-backend.h"

#include <string.h>

#define LFS_POINTER "version https://git-lfs.github.com/spec/"
#define MAX_LINK_BYTES 4096

typedef struct {
    Fetch *fetch;
    char *folder;
    GRecMutex mutex; /* For all that follows, and for `fetch`. */
    Snapshot *snapshot;
    GPtrArray *retired; /* Earlier snapshots, whose strings a caller may still hold. */
    GHashTable *warned;
} Remote;

static void
remote_clear(gpointer data)
{
    Remote *remote = data;

    fetch_free(remote->fetch);
    snapshot_free(remote->snapshot);
    g_ptr_array_unref(remote->retired);
    g_hash_table_unref(remote->warned);
    g_rec_mutex_clear(&remote->mutex);
    g_free(remote->folder);
}

static void
remote_release(gpointer remote)
{
    g_atomic_rc_box_release_full(remote, remote_clear);
}

static GPtrArray *
missing_objects(const Snapshot *snapshot, const GPtrArray *paths)
{
    GPtrArray *objects = strings_new();
    SnapshotFile file;

    for (guint i = 0; i < length_of(paths); i++) {
        if (snapshot_find(snapshot, paths->pdata[i], &file) && !file.blob.stored)
            g_ptr_array_add(objects, g_strdup(file.object));
    }
    return objects;
}

static bool
is_sound(const Remote *remote, const Snapshot *snapshot, const char *suspect)
{
    SnapshotFile file;

    if (snapshot == NULL || suspect == NULL)
        return snapshot != NULL;
    if (!snapshot_find(snapshot, suspect, &file))
        return false;
    g_autoptr(GBytes) bytes = snapshot_read(remote->folder, &file.blob);
    return bytes != NULL || !file.blob.stored;
}

static bool
download(Remote *remote, SnapshotWriter *writer, const GPtrArray *paths, const char *suspect,
         GError **error)
{
    Fetch *fetch = remote->fetch;

    /* The writer has the snapshot as it is now, which another run may have mended. */
    if (!is_sound(remote, snapshot_writer_files(writer), suspect) &&
        !(fetch_may_download(fetch, error) && snapshot_restart(writer, error) &&
          fetch->origin->download(fetch, writer, error)))
        return false;
    if (fetch->origin->download_more == NULL)
        return true;
    g_autoptr(GPtrArray) objects = missing_objects(snapshot_writer_files(writer), paths);
    return objects->len == 0 || (fetch_may_download(fetch, error) &&
                                 fetch->origin->download_more(fetch, writer, objects, error));
}

/* Sees to it that there is a snapshot that holds `paths`, and that the file `suspect` is whole. */
static bool
fill(Remote *remote, const GPtrArray *paths, const char *suspect, GError **error)
{
    Fetch *fetch = remote->fetch;
    g_autofree char *status = g_strdup_printf("Fetching %s", fetch->shown);
    g_autoptr(SnapshotWriter) writer = snapshot_writer_open(remote->folder, error);
    Snapshot *filled = NULL;

    workspace_progress(fetch->workspace, status);
    if (writer != NULL && download(remote, writer, paths, suspect, error))
        filled = snapshot_commit(writer, error);
    workspace_progress(fetch->workspace, NULL);
    g_clear_pointer(&fetch->scratch, scratch_free);
    if (filled == NULL)
        return false;
    g_ptr_array_add(remote->retired, remote->snapshot);
    remote->snapshot = filled;
    return true;
}

static bool
prefetch(void *store, const GPtrArray *paths, GError **error)
{
    Remote *remote = store;
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&remote->mutex);
    g_autoptr(GPtrArray) missing = missing_objects(remote->snapshot, paths);

    return missing->len == 0 || fill(remote, paths, NULL, error);
}

/* Where the bytes of `path` are, after downloading them if they are absent or `damaged`. */
static bool
locate(Remote *remote, const char *path, bool damaged, Blob *blob, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&remote->mutex);
    SnapshotFile file = {0};

    if (damaged || !snapshot_find(remote->snapshot, path, &file) || !file.blob.stored) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new();

        g_ptr_array_add(paths, (char *)path);
        if (!fill(remote, paths, path, error))
            return false;
        if (!snapshot_find(remote->snapshot, path, &file) || !file.blob.stored)
            return fail(error, E_NETWORK, "%s did not send %s", remote->fetch->shown, path);
    }
    *blob = file.blob;
    return blob->size <= LIMIT_FILE_BYTES || fail_limit(error, path, "file size", LIMIT_FILE_BYTES);
}

static void
warn_of_pointer(Remote *remote, const char *path)
{
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&remote->mutex);

    if (g_hash_table_add(remote->warned, g_strdup(path)))
        notes_add(remote->fetch->workspace->notes, NOTE_WARNING, NULL, path,
                  "is a Git LFS pointer, not the file itself: outfit runs no git filters");
}

static GBytes *
read_file(void *store, const char *path, GError **error)
{
    Remote *remote = store;
    GBytes *bytes = NULL;
    Blob blob;

    for (int attempt = 0; attempt < 2 && bytes == NULL; attempt++) {
        if (!locate(remote, path, attempt > 0, &blob, error))
            return NULL;
        bytes = snapshot_read(remote->folder, &blob);
    }
    if (bytes == NULL)
        fail(error, E_IO, "the cached copy of %s is damaged\nRun outfit cache clean.", path);
    else if (slice_has_prefix(slice_of_bytes(bytes), LFS_POINTER))
        warn_of_pointer(remote, path);
    return bytes;
}

static Content *
file_content(void *store, const char *path, G_GNUC_UNUSED guint64 size, GError **error)
{
    Blob blob = {0};

    if (!locate(store, path, false, &blob, error))
        return NULL;
    return content_new_lazy(path, blob.size, read_file, g_atomic_rc_box_acquire(store),
                            remote_release);
}

static bool
list_file(Remote *remote, const SnapshotFile *file, TreeListing *listing, GError **error)
{
    g_autoptr(GBytes) link = NULL;
    TreeChild child = {
        .name = path_name(file->path),
        .type = file->type,
        .executable = file->executable,
        .size = file->blob.size,
        .odd = *file->object != '\0' ? "a submodule" : "a device or a pipe",
    };

    if (file->type == FS_LINK) {
        link = read_file(remote, file->path, error);
        if (link == NULL)
            return false;
        child.link = g_bytes_get_size(link) > MAX_LINK_BYTES ? "/" : slice_of_bytes(link).data;
    }
    tree_listing_add(listing, &child);
    return true;
}

static bool
list_folder(void *store, const char *folder, TreeListing *listing, G_GNUC_UNUSED Stamp *stamp,
            GError **error)
{
    Remote *remote = store;
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&remote->mutex);
    const Snapshot *snapshot = remote->snapshot;
    g_autofree char *prefix = g_strconcat(folder, *folder == '\0' ? "" : "/", NULL);

    for (guint i = snapshot_seek(snapshot, prefix); i < snapshot_length(snapshot); i++) {
        SnapshotFile file = snapshot_at(snapshot, i);

        if (!g_str_has_prefix(file.path, prefix))
            break;
        const char *rest = file.path + strlen(prefix);
        if (strchr(rest, '/') == NULL) {
            if (!list_file(remote, &file, listing, error))
                return false;
            continue;
        }
        g_autofree char *name = g_strndup(rest, strcspn(rest, "/"));
        g_autofree char *past = g_strdup_printf("%s%s%c", prefix, name, '/' + 1);
        guint next = snapshot_seek(snapshot, past);

        tree_listing_add(listing, &(TreeChild){.name = name, .type = FS_FOLDER});
        i = MAX(next, i + 1) - 1;
    }
    return true;
}

Tree *
tree_open_remote(Fetch *fetch, const char *folder, GError **error)
{
    static const TreeBackend backend = {list_folder, file_content, prefetch, remote_release};
    Remote *remote = g_atomic_rc_box_new0(Remote);

    remote->fetch = fetch;
    remote->folder = g_strdup(folder);
    remote->snapshot = snapshot_load(folder);
    remote->retired = g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_free);
    remote->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_rec_mutex_init(&remote->mutex);

    g_autoptr(Tree) tree = tree_new(&backend, remote, NULL);
    if (remote->snapshot == NULL &&
        !(fetch_may_download(fetch, error) && fill(remote, NULL, NULL, error)))
        return NULL;
    g_clear_pointer(&fetch->scratch, scratch_free); /* Of a download that the cache had too. */
    return g_steal_pointer(&tree);
}
