/* _bmad/_config/: the lists of what is installed, most of which BMAD reads at run time. */
#pragma once

#include "installer/bmad/installation.h"

/* They belong to the package with core, and list every part. Call it last: one of them holds the
 * digest of each file. Links that lead nowhere are found on the way, and go to the remarks. */
bool bmad_add_manifests(Installation *installation, GError **error);

/* "_bmad/_config/agent-manifest.csv". */
char *bmad_manifest_path(ArtifactType type);
