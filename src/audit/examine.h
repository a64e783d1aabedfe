/* The checks on one package's content. */
#pragma once

#include "audit/audit.h"

/* The package must be open, with its items loaded. */
bool examine_package(Audit *audit, const Resolved *resolved, GError **error);
