/* The sizes past which input is refused. docs/security.md states each one. */
#pragma once

#include "base/error.h"

#define MIB ((guint64)1024 * 1024)

#define LIMIT_FRONTMATTER_BYTES (1 * MIB)
#define LIMIT_CONFIG_BYTES (64 * MIB)
#define LIMIT_CONFIG_VALUES 1000000
#define LIMIT_NESTING 128
#define LIMIT_YAML_TAGS 1000
#define LIMIT_FILE_BYTES (256 * MIB)
#define LIMIT_PACKAGE_FILES 200000
#define LIMIT_PACKAGE_BYTES (2048 * MIB)
#define LIMIT_DEPENDENCY_DEPTH 64

/* "WHERE: past the NAME limit of VALUE". A whole number of MiB is printed as a size. */
bool fail_limit(GError **error, const char *where, const char *name, guint64 value);
