/* Copies files of the workspace into a package, converted to the universal form. */
#pragma once

#include "author/changeset.h"

typedef struct {
    Editable *package;
    const char *platform; /* The tool whose files they are, as typed. NULL goes by their paths. */
    bool variants;        /* They are for that tool alone. */
    bool force;
} Intake;

/* Whether `spec` is files to copy, and not a source to depend on. */
bool intake_wants(const Workspace *workspace, const char *spec);

/* `spec` is a file, a folder, or an id such as agents/reviewer of something in a tool's folder.
 * If the package is installed for that tool, the originals become its copies. */
bool intake_add(Changeset *changes, Studio *studio, const Intake *intake, const char *spec,
                GError **error);
