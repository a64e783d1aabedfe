/* Nothing of a remote package's is set up to run without a yes. */
#pragma once

#include "installer/packages/roster.h"

/* Shows what the rendered members would run, asks once for all that the lock has not approved, and
 * records the approvals there. A dry run only shows. */
bool consent_obtain(const Roster *roster, GError **error);

/* After the commit: remembers that this machine has been shown the approved commands. */
void consent_remember(const Roster *roster);
