/* The JSONPath of a flow's `path`: `$`, `.key`, `['key']`, `[0]`, `[-1]`, `*` and `..`. */
#pragma once

#include "doc/node.h"

bool jsonpath_is_valid(const char *path);

/* A copy of the one match, a list of several, or an empty map for none. */
Node *jsonpath_select(const Node *root, const char *path);
