/* Writing files that belong to no workspace: caches, scratch folders, what is published. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* The folder must exist. `mode` is for a new file. Fails with E_IO. */
bool file_write(const char *path, Slice text, GFileSetContentsFlags flags, int mode,
                GError **error);

/* Makes the folders on the way to `path` that are missing, with `mode`. */
bool make_parent_folders(const char *path, int mode, GError **error);

/* The path of a private folder, which goes with its content when it is freed. */
typedef char Scratch;

/* Makes one in `parent`, with a name that starts with `prefix`. */
Scratch *scratch_new(const char *parent, const char *prefix, GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* Writes a new file at the relative path `name`, for this user alone. */
bool scratch_write(const Scratch *scratch, const char *name, Slice text, GError **error);
