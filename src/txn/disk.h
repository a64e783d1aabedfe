/* Writing and moving files relative to open folders. A failure leaves its reason in errno, for
 * the caller to report under the name that the user knows. */
#pragma once

#include "base/fs.h"
#include "base/text.h"

#define NS_PER_SECOND 1000000000

typedef struct {
    int fd;
    char *path; /* Absolute. NULL while the folder is not open. */
} Folder;

/* Does not follow a final link. `parent` is NULL for an absolute `name`. */
bool folder_open(Folder *folder, const Folder *parent, const char *name);
void folder_close(Folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_close)

/* These take a relative or an absolute `name`. */
char *folder_path(const Folder *folder, const char *name);
bool folder_remove_tree(const Folder *folder, const char *name);
bool folder_sync(const Folder *folder, const char *name); /* A file, or a folder's entries. */

/* Removes each of these folders that is empty once those within it have gone, many at a time. */
bool folder_remove_empty(const Folder *folder, const GPtrArray *names, GError **error);

typedef struct {
    guint mode;
    bool exact_mode; /* Whatever the umask says. */
    gint64 mtime_ns; /* 0 for now. */
    bool will_sync;  /* folder_sync follows. */
} NewFile;

/* Creates a file that must not exist. `stamp` may be NULL. */
bool folder_write(const Folder *folder, const char *name, Slice bytes, const NewFile *how,
                  Stamp *stamp);

typedef enum {
    MOVE_REPLACE = 1 << 0, /* Otherwise a taken name is EEXIST. */
    MOVE_DURABLE = 1 << 1, /* A copy reaches the disk before it gets its name. */
} MoveFlags;

bool folder_rename(const Folder *from, const char *from_name, const Folder *to, const char *to_name,
                   MoveFlags flags);

/* What stands in for a rename between file systems: copies a file, link or tree to `via`, a name
 * beside the destination, and renames that. The source stays. */
bool folder_copy(const Folder *from, const char *from_name, const Folder *to, const char *to_name,
                 const char *via, MoveFlags flags);
