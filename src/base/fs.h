/* Reading the file system. Writes to a workspace go through txn/ alone, others through write.h. */
#pragma once

#include "base/error.h"

#include <fcntl.h>
#include <sys/stat.h>

typedef enum {
    FS_ABSENT,
    FS_FILE,
    FS_FOLDER,
    FS_LINK,
    FS_OTHER,
} FsType;

/* What stat says of a path. Two equal stamps mean unchanged content, unless one is `racy`. */
typedef struct {
    FsType type;
    guint mode; /* Permission bits. */
    guint64 size;
    guint64 inode;
    gint64 mtime_ns;
    gint64 ctime_ns;
    /* Changed so recently that a further change could leave the same times. */
    bool racy;
} Stamp;

/* `folder` is an open folder or AT_FDCWD. A path that cannot be reached is FS_ABSENT. */
Stamp fs_stamp(int folder, const char *path);        /* Does not follow a final link. */
Stamp fs_stamp_target(int folder, const char *path); /* Follows it. */
Stamp stamp_from_stat(const struct stat *status);
bool stamp_equal(const Stamp *a, const Stamp *b);

/* The whole of a regular file, followed by a NUL that the size leaves out. A missing file is
 * E_NOT_FOUND and one past `limit` E_LIMIT. */
GBytes *fs_read(const char *path, guint64 limit, GError **error);
GBytes *fs_read_at(int folder, const char *path, guint64 limit, GError **error);

/* As fs_read, but a missing file gives true and NULL. */
bool fs_read_optional(const char *path, guint64 limit, GBytes **bytes, GError **error);

/* The sorted names in a folder. */
GPtrArray *fs_list(const char *path, GError **error);

/* The path with every link resolved, or NULL if it does not exist. */
char *fs_real_path(const char *path);

/* The same for as much of the path as exists, with the rest after it. */
char *fs_real_path_to_be(const char *absolute_path);

/* Whether a file in `folder` may have a colon in its name. Makes one for a moment to find out. */
bool fs_takes_colons(const char *folder);

/* How many threads should delete `count` things. Where freed blocks are discarded at once, each
 * deletion waits a millisecond for the disk, and those waits overlap. */
guint fs_deleting_threads(guint count);

/* For outfit's own caches and scratch folders. Never follows a link. */
bool fs_remove_tree(const char *path, GError **error);
