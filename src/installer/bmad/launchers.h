/* The small files by which a tool reaches an artifact, and each tool's copy of the skills. */
#pragma once

#include "installer/bmad/installation.h"

/* In the text of every launcher of outfit's, and of no other installer's. */
#define LAUNCHER_SIGN "from its first line to its last"

/* Call it once every part is unpacked. Fails if two artifacts would get one name. */
bool bmad_add_launchers(Part *part, GError **error);
