/* Paths as text, with '/' between the parts. Nothing here touches the disk. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Joins two parts, either of which may be "" (the root of a tree). */
char *path_join(const char *folder, const char *name);

/* Resolves "." and ".." in a relative path. The root is "". NULL if it is absolute or climbs out.
 */
char *path_normalize(const char *path);

/* Whether `path` is normal and relative, and has no control character, backslash or part that
 * any file system takes for `.git`. What a package or a receipt names must pass this. */
bool path_is_safe(const char *path);

/* What follows `folder` in `path`: "" for the folder itself, NULL if `path` lies elsewhere. */
const char *path_below(const char *path, const char *folder);

/* How to get from the folder `from` to `to`; both are normal and share their root. */
char *path_relative(const char *from, const char *to);

char *path_parent(const char *path); /* "" for a top-level name. */
const char *path_name(const char *path);
const char *path_extension(const char *path); /* With its dot, or "". */
char *path_without_extension(const char *path);
guint path_depth(const char *path); /* How many folders it lies in. */

/* Equal for two paths that a case-insensitive or Unicode-normalising file system confuses. */
char *path_fold(const char *path);
