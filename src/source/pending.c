#include "source/pending.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

/* Every file of a tree is looked up, often, and realpath would read each folder above it anew. */
typedef struct {
    GMutex mutex;
    GHashTable *by_given_path;
} RealPaths;

struct Pending {
    const Workspace *workspace;
    GPtrArray *writes;
    GHashTable *by_path; /* These two are keyed by real paths. */
    GHashTable *names;
    RealPaths *real_paths;
};

static const char *
resolve(GHashTable *known, const char *absolute_path)
{
    char *real = g_hash_table_lookup(known, absolute_path);
    const char *name = path_name(absolute_path);

    if (real != NULL)
        return real;
    if (name[strspn(name, ".")] == '\0' || fs_stamp(AT_FDCWD, absolute_path).type == FS_LINK) {
        real = fs_real_path_to_be(absolute_path);
    } else {
        g_autofree char *parent = path_parent(absolute_path);

        real = path_join(resolve(known, parent), name);
    }
    g_hash_table_insert(known, g_strdup(absolute_path), real);
    return real;
}

/* As fs_real_path_to_be. The result belongs to `pending`. */
static const char *
real_path(const Pending *pending, const char *absolute_path)
{
    RealPaths *paths = pending->real_paths;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&paths->mutex);

    return resolve(paths->by_given_path, absolute_path);
}

static void
pending_write_free(PendingWrite *write)
{
    g_free(write->path);
    g_bytes_unref(write->before);
    content_unref(write->after);
    g_free(write);
}

Pending *
pending_new(const Workspace *workspace)
{
    Pending *pending = g_new(Pending, 1);

    *pending = (Pending){
        .workspace = workspace,
        .writes = g_ptr_array_new_with_free_func((GDestroyNotify)pending_write_free),
        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                       (GDestroyNotify)g_ptr_array_unref),
        .real_paths = g_new0(RealPaths, 1),
    };
    g_mutex_init(&pending->real_paths->mutex);
    pending->real_paths->by_given_path =
        g_hash_table_new_full(text_hash, g_str_equal, g_free, g_free);
    return pending;
}

void
pending_free(Pending *pending)
{
    if (pending == NULL)
        return;
    g_hash_table_unref(pending->names);
    g_hash_table_unref(pending->by_path);
    g_ptr_array_unref(pending->writes);
    g_hash_table_unref(pending->real_paths->by_given_path);
    g_mutex_clear(&pending->real_paths->mutex);
    g_free(pending->real_paths);
    g_free(pending);
}

static void
add_name(Pending *pending, const char *path)
{
    char *folder = g_path_get_dirname(path);
    GPtrArray *names = g_hash_table_lookup(pending->names, folder);

    if (names == NULL) {
        names = strings_new();
        g_hash_table_insert(pending->names, g_strdup(folder), names);
        if (*path_name(folder) != '\0')
            add_name(pending, folder);
    }
    g_ptr_array_add(names, g_strdup(path_name(path)));
    g_free(folder);
}

void
pending_put(Pending *pending, const char *path, GBytes *before, Content *after, bool executable)
{
    g_autofree char *absolute = workspace_path(pending->workspace, path);
    const char *real = real_path(pending, absolute);
    PendingWrite *write = g_hash_table_lookup(pending->by_path, real);

    if (write == NULL) {
        write = g_new0(PendingWrite, 1);
        write->path = g_strdup(path);
        write->before = before == NULL ? NULL : g_bytes_ref(before);
        g_ptr_array_add(pending->writes, write);
        add_name(pending, real);
        g_hash_table_insert(pending->by_path, g_strdup(real), write);
    }
    Content *replaced = write->after;
    write->after = after == NULL ? NULL : content_ref(after);
    write->executable = executable;
    content_unref(replaced);
}

const GPtrArray *
pending_writes(const Pending *pending)
{
    return pending == NULL ? NULL : pending->writes;
}

const PendingWrite *
pending_find(const Pending *pending, const char *absolute_path)
{
    if (length_of(pending_writes(pending)) == 0)
        return NULL;
    return g_hash_table_lookup(pending->by_path, real_path(pending, absolute_path));
}

const GPtrArray *
pending_names(const Pending *pending, const char *absolute_folder)
{
    if (length_of(pending_writes(pending)) == 0)
        return NULL;
    return g_hash_table_lookup(pending->names, real_path(pending, absolute_folder));
}

bool
pending_read(const Pending *pending, const char *absolute_path, guint64 limit, GBytes **bytes,
             GError **error)
{
    const PendingWrite *write = pending_find(pending, absolute_path);

    if (write == NULL)
        return fs_read_optional(absolute_path, limit, bytes, error);
    *bytes = write->after == NULL ? NULL : content_read(write->after, error);
    return write->after == NULL || *bytes != NULL;
}
