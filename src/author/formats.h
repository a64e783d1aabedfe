/* The frontmatter of rules, commands, agents and skills, described for those who write them. */
#pragma once

#include "platform/target.h"

/* `route` is a tool's route for `kind`, or NULL for the universal form. */

Node *formats_schema(Kind kind, const Route *route); /* A JSON Schema. */
GBytes *formats_example(Kind kind, const Route *route);
