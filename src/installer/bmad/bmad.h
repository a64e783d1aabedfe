/* BMAD Method. Its packages stand in manifest and lock like any other, and the package installer
 * hands them to the functions below in place of render/. docs/bmad.md describes the result. */
#pragma once

#include "installer/bmad/installation.h"
#include "installer/packages/roster.h"

/* Has the detect stage. The later ones are those of PACKAGE_INSTALLER. */
extern const Installer BMAD_INSTALLER;

/* Once the stale members are loaded: if a BMAD package changes or leaves, the others must be
 * rendered with it. Marks them as stale, and returns them for the caller to load. */
GPtrArray *bmad_rally(const Roster *roster, const Wish *wish);

/* Fills in the results of each RenderJob*. */
Installation *bmad_render(const Project *project, const GPtrArray *jobs, GError **error);

/* What an install does besides writing outputs: it takes over an earlier _bmad/, clears old
 * layouts, and keeps the launchers outside the project. */
bool bmad_tidy(const Roster *roster, Wish *wish, GError **error);
