/* The variables of flows, as a map node: `{x}` in a path and `$$x` in a condition. */
#pragma once

#include "doc/node.h"

typedef enum {
    VARIABLES_OF_WORKSPACE, /* targetRoot, home. */
    VARIABLES_OF_PLATFORM,  /* platform, rootDir, rootFile. */
    VARIABLES_OF_FILE,      /* Known only when a package is rendered: name, source, sourcePath... */
} VariableGroup;

bool variables_include(VariableGroup group, const char *name);

/* Whether any string or key in `node` uses a variable of `group`. */
bool variables_mentioned(const Node *node, VariableGroup group);

/* The name in the first `{name}` at or after `*text`, which is moved to its brace. Else NULL. */
char *variables_next(const char **text);

/* Replaces each `{x}` that `variables` has. NULL if one of those is null. */
char *variables_fill(const char *text, const Node *variables);

/* Decides a checked `when`, in which `platform` and `exists` have been replaced by their answers.
 */
bool condition_holds(const Node *condition, const Node *variables);

/* The value that a checked `$switch` over a variable chooses, or NULL. */
const Node *switch_choose(const Node *choice, const Node *variables);
