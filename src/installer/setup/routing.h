/* The section that tells the coordinator what to hand to which CLI. */
#pragma once

#include "environment/environment.h"

/* It holds no time, version or path, so it changes only when a CLI or a plugin comes or goes.
 * `report` is the environment's. */
char *routing_text(const Environment *environment, const Node *report, bool strict);
