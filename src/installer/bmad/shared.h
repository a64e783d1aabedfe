/* Launchers in a folder that all projects share, which is Codex's prompts folder. They are the one
 * thing that a project run writes outside the project, so lock and receipt know nothing of them.
 * A register in the user's state says which projects own each, and what each wants there. */
#pragma once

#include "installer/bmad/legacy.h"

/* Adds the register and the launchers to what the installation depends on. */
void shared_observe(Installation *installation);

/* Makes the project own exactly `installation->prompts`, after a yes on this machine. A launcher
 * goes with its last owner. `ides` and `legacy` are for clearing older layouts there. */
bool shared_reconcile(Installation *installation, const GPtrArray *ides, const Legacy *legacy,
                      bool may_ask, Wish *wish, GError **error);
