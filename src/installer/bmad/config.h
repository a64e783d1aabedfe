/* The answers, as the config files that BMAD reads. */
#pragma once

#include "installer/bmad/installation.h"

/* Works out each module's values, and adds its config.yaml and the folders that it asks for. */
bool bmad_configure(Part *part, GError **error);

/* Adds what the generation of skills reads: config.toml and the user's layers over it. */
void bmad_configure_centrally(Installation *installation);
