#include "txn/disk.h"

#include "base/parallel.h"
#include "base/path.h"
#include "txn/os.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

bool
folder_open(Folder *folder, const Folder *parent, const char *name)
{
    int fd = openat(parent == NULL ? AT_FDCWD : parent->fd, name,
                    O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (fd >= 0)
        *folder = (Folder){fd, folder_path(parent, name)};
    return fd >= 0;
}

void
folder_close(Folder *folder)
{
    if (folder->path != NULL)
        close(folder->fd);
    g_clear_pointer(&folder->path, g_free);
}

char *
folder_path(const Folder *folder, const char *name)
{
    return *name == '/' ? g_strdup(name) : path_join(folder->path, name);
}

bool
folder_remove_tree(const Folder *folder, const char *name)
{
    g_autofree char *path = folder_path(folder, name);

    return fs_remove_tree(path, NULL);
}

typedef struct {
    const Folder *folder;
    GPtrArray *names;
} Level;

static bool
remove_if_empty(guint index, void *data, GError **error)
{
    const Level *level = data;
    const char *name = level->names->pdata[index];

    return unlinkat(level->folder->fd, name, AT_REMOVEDIR) == 0 || errno == ENOTEMPTY ||
           errno == EEXIST || errno == ENOENT || errno == EBUSY ||
           fail_errno(error, "remove", name);
}

bool
folder_remove_empty(const Folder *folder, const GPtrArray *names, GError **error)
{
    guint deepest = 0;

    for (guint i = 0; i < names->len; i++)
        deepest = MAX(deepest, path_depth(names->pdata[i]));
    for (guint depth = deepest + 1; depth-- > 0;) {
        g_autoptr(GPtrArray) alike = g_ptr_array_new();

        for (guint i = 0; i < names->len; i++) {
            if (path_depth(names->pdata[i]) == depth)
                g_ptr_array_add(alike, names->pdata[i]);
        }
        if (!parallel_wait(alike->len, fs_deleting_threads(alike->len), remove_if_empty,
                           &(Level){folder, alike}, error))
            return false;
    }
    return true;
}

/* A full disk may show only when the file is closed. */
static bool
close_after(int fd, bool succeeded)
{
    int reason = errno;
    bool closed = close(fd) == 0;

    if (!succeeded)
        errno = reason;
    return succeeded && closed;
}

bool
folder_sync(const Folder *folder, const char *name)
{
    if (*name == '\0')
        return os_sync(folder->fd);
    int fd = openat(folder->fd, name, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && close_after(fd, os_sync(fd));
}

static bool
write_all(int fd, Slice bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(fd, bytes.data + done, bytes.size - done);

        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool
fill(int fd, Slice bytes, const NewFile *how, Stamp *stamp)
{
    struct stat status;
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                               {how->mtime_ns / NS_PER_SECOND, how->mtime_ns % NS_PER_SECOND}};

    if (!write_all(fd, bytes))
        return false;
    /* Some file systems keep no modes or times; the stamp tells what came of these. */
    if (how->exact_mode)
        fchmod(fd, how->mode);
    if (how->mtime_ns > 0)
        futimens(fd, times);
    if (how->will_sync)
        os_start_sync(fd);
    if (stamp == NULL)
        return true;
    if (fstat(fd, &status) != 0)
        return false;
    *stamp = stamp_from_stat(&status);
    return true;
}

bool
folder_write(const Folder *folder, const char *name, Slice bytes, const NewFile *how, Stamp *stamp)
{
    int fd = openat(folder->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, how->mode);

    return fd >= 0 && close_after(fd, fill(fd, bytes, how, stamp));
}

bool
folder_rename(const Folder *from, const char *from_name, const Folder *to, const char *to_name,
              MoveFlags flags)
{
    if (flags & MOVE_REPLACE)
        return renameat(from->fd, from_name, to->fd, to_name) == 0;
    return os_rename_new(from->fd, from_name, to->fd, to_name);
}

static bool
copy_tree(const char *source, const Folder *to, const char *name, bool durable)
{
    Stamp stamp = fs_stamp(AT_FDCWD, source);

    if (stamp.type == FS_LINK) {
        g_autofree char *target = g_file_read_link(source, NULL);

        return target != NULL && symlinkat(target, to->fd, name) == 0;
    }
    if (stamp.type != FS_FOLDER) {
        g_autoptr(GBytes) bytes = fs_read(source, G_MAXUINT64, NULL);
        NewFile how = {.mode = stamp.mode, .exact_mode = true, .mtime_ns = stamp.mtime_ns};

        return bytes != NULL && folder_write(to, name, slice_of_bytes(bytes), &how, NULL) &&
               (!durable || folder_sync(to, name));
    }
    g_autoptr(GPtrArray) children = fs_list(source, NULL);
    if (children == NULL || mkdirat(to->fd, name, stamp.mode) != 0)
        return false;
    for (guint i = 0; i < children->len; i++) {
        g_autofree char *child = path_join(source, children->pdata[i]);
        g_autofree char *copy = path_join(name, children->pdata[i]);

        if (!copy_tree(child, to, copy, durable))
            return false;
    }
    return true;
}

bool
folder_copy(const Folder *from, const char *from_name, const Folder *to, const char *to_name,
            const char *via, MoveFlags flags)
{
    g_autofree char *source = folder_path(from, from_name);
    g_autofree char *parent = path_parent(to_name);
    g_autofree char *copy = path_join(parent, via);
    bool durable = flags & MOVE_DURABLE;

    if (copy_tree(source, to, copy, durable) && folder_rename(to, copy, to, to_name, flags))
        return !durable || folder_sync(to, parent);
    int reason = errno;
    folder_remove_tree(to, copy);
    errno = reason;
    return false;
}
