/* The one routine that turns a path of commands into the name of a file in a tool's folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* With the prefix "bmad" and the path "bmm/agents/pm". The last three are for paths of that shape,
 * MODULE/TYPE/NAME, and take any other as NAMING_DASH does. */
typedef enum {
    NAMING_COLON,    /* bmad:bmm:agents:pm. Windows refuses it, so outputs must be `untracked`. */
    NAMING_DASH,     /* bmad-bmm-agents-pm */
    NAMING_NESTED,   /* bmad/agents/bmm-pm */
    NAMING_SINGULAR, /* bmad-agent-bmm-pm */
    NAMING_AGENT,    /* bmad-bmm-pm.agent, without a module that the prefix already ends in. */
} Naming;

/* From "colon", "dash", "nested", "singular" or "agent". Anything else, NULL included, gives
 * NAMING_DASH and false. */
bool naming_from_text(const char *text, Naming *naming);

/* `path` may use backslashes, and a final ".md" is dropped. NULL where NAMING_AGENT is given
 * something that is no agent. */
char *naming_flatten(Naming naming, const char *prefix, const char *path);
