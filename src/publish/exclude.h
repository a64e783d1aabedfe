/* What stays behind when a package is packed. */
#pragma once

#include "base/text.h"

/* By name alone: .env files, keys, and the files in which tools keep tokens. */
bool is_secret_name(const char *name);

/* Whether the text holds a private key, and does not just mention one. */
bool holds_private_key(Slice text);

/* Version control, dependencies, caches and editors' leftovers. */
bool is_litter_name(const char *name);

/* Whether the patterns of a .gitignore name `path` itself. Its parents are the caller's business.
 */
bool gitignore_names(Slice patterns, const char *path, bool is_folder);
