/* Plugins that use a command prefix or a state folder that is not theirs. */
#pragma once

#include "environment/environment.h"

/* A list of {plugin, kind, detail}. */
Node *plugin_conflicts_find(const Environment *environment);
