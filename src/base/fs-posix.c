#include "base/fs.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND ((gint64)1000000000)
#define DELETIONS_PER_THREAD 3
#define DELETIONS_AT_ONCE 16

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define FILE_TIME_CLOCK CLOCK_REALTIME
#else
#define FILE_TIME_CLOCK CLOCK_REALTIME_COARSE
#endif

static gint64
nanoseconds(struct timespec time)
{
    return (gint64)((guint64)time.tv_sec * NS_PER_SECOND + (guint64)time.tv_nsec);
}

/* Whether a change from now on is certain to give other times than `stamp` holds. */
static bool
stamp_is_settled(const Stamp *stamp)
{
    struct timespec now;
    /* A file system that keeps whole seconds may round by up to two. */
    gint64 margin = stamp->ctime_ns % NS_PER_SECOND == 0 ? 2 * NS_PER_SECOND : 0;

    clock_gettime(FILE_TIME_CLOCK, &now);
    return stamp->ctime_ns < nanoseconds(now) - margin;
}

Stamp
stamp_from_stat(const struct stat *status)
{
    Stamp stamp = {
        .type = S_ISREG(status->st_mode)   ? FS_FILE
                : S_ISDIR(status->st_mode) ? FS_FOLDER
                : S_ISLNK(status->st_mode) ? FS_LINK
                                           : FS_OTHER,
        .mode = status->st_mode & 07777,
        .size = (guint64)status->st_size,
        .inode = status->st_ino,
        .mtime_ns = nanoseconds(status->st_mtim),
        .ctime_ns = nanoseconds(status->st_ctim),
    };

    stamp.racy = !stamp_is_settled(&stamp);
    return stamp;
}

static Stamp
take_stamp(int folder, const char *path, int flags)
{
    struct stat status;

    if (fstatat(folder, path, &status, flags) != 0)
        return (Stamp){.type = FS_ABSENT};
    return stamp_from_stat(&status);
}

Stamp
fs_stamp(int folder, const char *path)
{
    return take_stamp(folder, path, AT_SYMLINK_NOFOLLOW);
}

Stamp
fs_stamp_target(int folder, const char *path)
{
    return take_stamp(folder, path, 0);
}

bool
stamp_equal(const Stamp *a, const Stamp *b)
{
    return a->type == b->type && a->mode == b->mode && a->size == b->size && a->inode == b->inode &&
           a->mtime_ns == b->mtime_ns && a->ctime_ns == b->ctime_ns;
}

static GBytes *
read_open_file(int fd, const char *path, guint64 limit, GError **error)
{
    struct stat status;
    size_t done = 0;

    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        fail(error, E_IO, "cannot read %s: it is not a regular file", path);
        return NULL;
    }
    size_t size = (size_t)status.st_size;
    if (size > limit) {
        fail_limit(error, path, limit == LIMIT_CONFIG_BYTES ? "config size" : "file size", limit);
        return NULL;
    }
    g_autofree char *data = g_malloc(size + 1);
    while (done < size) {
        ssize_t count = read(fd, data + done, size - done);

        if (count == 0)
            break;
        if (count > 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            fail_errno(error, "read", path);
            return NULL;
        }
    }
    data[done] = '\0';
    return g_bytes_new_take(g_steal_pointer(&data), done);
}

GBytes *
fs_read_at(int folder, const char *path, guint64 limit, GError **error)
{
    /* O_NONBLOCK: opening a named pipe must not hang. */
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0) {
        if (errno == ENOENT || errno == ENOTDIR)
            fail(error, E_NOT_FOUND, "%s does not exist", path);
        else
            fail_errno(error, "read", path);
        return NULL;
    }
    GBytes *bytes = read_open_file(fd, path, limit, error);
    close(fd);
    return bytes;
}

GBytes *
fs_read(const char *path, guint64 limit, GError **error)
{
    return fs_read_at(AT_FDCWD, path, limit, error);
}

bool
fs_read_optional(const char *path, guint64 limit, GBytes **bytes, GError **error)
{
    g_autoptr(GError) problem = NULL;

    *bytes = fs_read(path, limit, &problem);
    if (*bytes != NULL || error_is(problem, E_NOT_FOUND))
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

GPtrArray *
fs_list(const char *path, GError **error)
{
    DIR *folder = opendir(path);

    if (folder == NULL) {
        fail_errno(error, "list", path);
        return NULL;
    }
    GPtrArray *names = strings_new();
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    }
    closedir(folder);
    strings_sort(names);
    return names;
}

char *
fs_real_path(const char *path)
{
    return realpath(path, NULL);
}

guint
fs_deleting_threads(guint count)
{
    return CLAMP(count / DELETIONS_PER_THREAD, 1, DELETIONS_AT_ONCE);
}

typedef struct {
    const char *folder;
    const GPtrArray *names;
    bool threaded; /* This folder or one above it is being emptied by several threads. */
    gint reason;   /* Atomic: the errno of a failure, on whichever thread. */
} Emptying;

static bool remove_tree(const char *path, bool threaded, GError **error);

static bool
remove_child(guint index, void *data, GError **error)
{
    Emptying *emptying = data;
    g_autofree char *child =
        g_build_filename(emptying->folder, emptying->names->pdata[index], NULL);

    if (remove_tree(child, emptying->threaded, error))
        return true;
    g_atomic_int_set(&emptying->reason, errno);
    return false;
}

static bool
remove_tree(const char *path, bool threaded, GError **error)
{
    if (fs_stamp(AT_FDCWD, path).type != FS_FOLDER)
        return unlink(path) == 0 || errno == ENOENT || fail_errno(error, "remove", path);

    g_autoptr(GPtrArray) names = fs_list(path, error);
    if (names == NULL)
        return false;
    guint threads = threaded ? 1 : fs_deleting_threads(names->len);
    Emptying emptying = {path, names, threaded || threads > 1, 0};
    if (parallel_wait(names->len, threads, remove_child, &emptying, error))
        return rmdir(path) == 0 || errno == ENOENT || fail_errno(error, "remove", path);
    errno = emptying.reason;
    return false;
}

bool
fs_remove_tree(const char *path, GError **error)
{
    return remove_tree(path, false, error);
}

char *
fs_real_path_to_be(const char *absolute_path)
{
    char *real = fs_real_path(absolute_path);

    if (real != NULL)
        return real;
    g_autofree char *path = g_canonicalize_filename(absolute_path, "/");
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *real_parent = fs_real_path_to_be(parent);
    return g_build_filename(real_parent, path_name(path), NULL);
}

bool
fs_takes_colons(const char *folder)
{
    g_autofree char *path = g_strconcat(folder, "/.outfit:XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, S_IRUSR);

    /* File systems refuse a name in many ways. These failures say nothing of it. */
    if (file < 0)
        return errno == EACCES || errno == EROFS || errno == ENOSPC || errno == EDQUOT;
    unlink(path);
    close(file);
    return true;
}
