/* Which tools a package is installed for. All lists here are sorted platform ids. */
#pragma once

#include "installer/packages/project.h"

/* The ids for what the user typed. An unknown or disabled platform is an error. */
GPtrArray *targeting_named(const Project *project, const GPtrArray *names, GError **error);

/* Adds those that the receipt serves `owner` for, as far as they are still enabled. */
void targeting_add_served(const Project *project, const char *owner, GPtrArray *ids);

/* Every enabled platform that is detected or that the receipt serves. */
GPtrArray *targeting_present(const Project *project);

/* Those that the manifest records for `dependency` or else for the workspace. May be empty. */
GPtrArray *targeting_recorded(const Project *project, const Dependency *dependency, GError **error);

/* For a workspace with no sign of any tool: asks, and records the answer in the manifest. */
bool targeting_ask(Project *project, GError **error);
