/* Checks a package as the strictest tool would read it. Installing repairs much of what this finds,
 * but a tool that loads the package directly, as a plugin or a skill, does not. */
#pragma once

#include "package/package.h"
#include "platform/platform.h"

/* Finding* for the package at `absolute_path`, a folder or a single item, by file and line. Their
 * files start with `shown`. `*items` is how many were checked. */
GPtrArray *lint_package(const Workspace *workspace, Platforms *platforms, const char *absolute_path,
                        const char *shown, guint *items, GError **error);

/* The message, with its "file:line: ", if `note` says that a file or an entry of a package could
 * not be read. Else NULL. */
char *lint_unreadable(const Note *note);
