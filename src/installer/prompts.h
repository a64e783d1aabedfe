/* The questions of an installer's prompts stage, and their answers.
 *
 * A question is {name, message, type, default, choices}. Its type is "string" (the default),
 * "number", "confirm", "select" or "multiselect"; the last two take `choices`. */
#pragma once

#include "base/workspace.h"
#include "doc/node.h"

/* A map of the NAME=VALUE in `settings`, which may be NULL. */
Node *answers_parse(const GPtrArray *settings, GError **error);

/* Leaves an answer of the right type in `answers` for every question: the one that is there
 * already, else the default if the workspace says `yes`, else the user's. */
bool prompts_ask(const Workspace *workspace, const Node *questions, Node *answers, GError **error);

/* An answer as it would be typed: a selection is joined by commas. NULL for none. */
char *answer_as_text(const Node *value);
