/* The one routine that turns a path of commands into the name of a file in one flat folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    NAMING_COLON, /* Windows refuses these names, so their outputs must be `untracked`. */
    NAMING_DASH,
} Naming;

/* From "colon" or "dash". False for anything else, NULL included. */
bool naming_from_text(const char *text, Naming *naming);

/* "bmad" and "bmm/agents/pm" give "bmad:bmm:agents:pm". `path` may use backslashes, and a final
 * ".md" is dropped. */
char *naming_flatten(Naming naming, const char *prefix, const char *path);
