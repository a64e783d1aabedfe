/* Translates a hook's matcher from the universal tool names to one tool's. Private to this layer.
 */
#pragma once

#include "doc/node.h"

typedef struct {
    char *native;  /* For the tool's config. These two are NULL where everything matches. */
    char *filter;  /* For the launcher: the part of the universal matcher that was understood. */
    bool complete; /* All of it was understood. */
    bool empty;    /* Nothing that the tool has would match. */
} Matcher;

/* For an event about a tool. `matcher` may be NULL. */
Matcher matcher_for_tools(const char *matcher, const Node *options);

/* For any other event, whose matcher names causes such as "startup". */
Matcher matcher_for_causes(const char *matcher);

void matcher_clear(Matcher *matcher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)
