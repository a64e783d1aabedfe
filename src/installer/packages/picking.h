/* `-i`: choosing items and packages from a list. */
#pragma once

#include "installer/packages/project.h"

/* Narrows `dependency->only` to the items that the user picks from its package. */
bool picking_items(const Project *project, Dependency *dependency, GError **error);

/* The names of the installed packages that the user picks. */
GPtrArray *picking_installed(const Project *project, GError **error);
