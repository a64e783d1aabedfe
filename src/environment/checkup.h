/* What is wrong with the tools' files in a workspace. It reads, and runs nothing. */
#pragma once

#include "environment/environment.h"
#include "state/ledger.h"

/* Adds the keys `tools`, `plugin_details` and `problems` to `report`. `used` are the ids of the
 * workspace's platforms. `ledger` may be NULL. */
void checkup_report(const Environment *environment, const GPtrArray *used, Ledger *ledger,
                    Node *report);
