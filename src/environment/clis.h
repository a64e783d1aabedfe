/* Finds the tools' programs on PATH, and asks them for their versions. */
#pragma once

#include "environment/environment.h"

/* The result is Environment.clis. All are asked side by side, within one time limit. */
GArray *clis_probe(const Workspace *workspace, const Platforms *platforms, bool refresh);
