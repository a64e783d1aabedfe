/* From a package's files to those of _bmad/, and to the list of its artifacts. */
#pragma once

#include "installer/bmad/installation.h"

/* Call it after bmad_configure. */
bool bmad_unpack(Part *part, GError **error);

/* Whether a path of the project is one that BMAD leaves to the user. */
bool bmad_is_users(const char *path);
