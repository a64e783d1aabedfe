/* Settles a BMAD package's modules and answers, and records them in its entry of the manifest.
 * From there on every clone renders the same files, whatever its folder is called. */
#pragma once

#include "installer/packages/project.h"
#include "installer/packages/request.h"

/* Answers come from `request`, then from the manifest, then from a _bmad/ that outfit did not
 * write. The rest are asked for if the package `is_new` and there is a terminal. */
bool bmad_interview(const Project *project, const Request *request, Dependency *dependency,
                    bool is_new, GError **error);
