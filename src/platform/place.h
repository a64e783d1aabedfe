/* The paths that a platform's definition names, as they are used in one scope. */
#pragma once

#include "base/workspace.h"
#include "doc/node.h"

#define LEADS_OUTSIDE "leads outside the project, into .git or into " OWN_FOLDER

/* `path` made normal and relative to the project, or NULL if it leads elsewhere: outside, into
 * .git, or into outfit's own folder. */
char *place_in_project(const char *path);

/* `path` made relative to the home folder, or absolute if it lies elsewhere. `env` is that of a
 * `user` block, and may be NULL. NULL if it leads into .git or outfit's own folder. */
char *place_in_home(const char *path, const char *home, const Node *env);

/* Whether a flow may write to `path`, which is relative to the workspace root or absolute. */
bool place_is_allowed(const char *path, Scope scope);
