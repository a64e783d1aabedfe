/* OpenPackage puts no markers around a package's text in a CLAUDE.md that it creates. */
#pragma once

#include "installer/opkg/estate.h"

/* Drafts each root file without the unmarked text that is provably the package's. */
bool unmarked_remove(const Estate *estate, const Project *project, GError **error);
