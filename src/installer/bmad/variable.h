/* The variables of a module.yaml: from a question and its answer to a value of config.yaml. */
#pragma once

#include "base/workspace.h"
#include "doc/node.h"

#define PROJECT_ROOT "{project-root}"

/* Whether this child of a module's definition has a question, or else a fixed value. */
bool variable_is_asked(const Node *variable);
bool variable_is_fixed(const Node *variable);

/* The answer that the text `given` stands for, with its type. If that is NULL it is the default
 * or, with `ask`, what the user says. `known` holds the values so far, and `directory_name`. */
Node *variable_answer(const Workspace *workspace, const Node *variable, const Node *known,
                      const Node *given, bool ask, GError **error);

/* What config.yaml says for `answer`, which is NULL for a fixed variable. */
Node *variable_value(const Node *variable, const Node *known, const Node *answer);

/* `text` with each {name} of `known` filled in, and {project-root} once at most. */
char *variable_expand(const char *text, const Node *known);

/* What is known before the first answer. */
Node *variables_begin(const Workspace *workspace);
