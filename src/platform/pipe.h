/* The named conversions of `$pipe` and `pipe`, such as "json-to-toml" or "pick-keys(keys=[a, b])".
 * For this layer alone. */
#pragma once

#include "platform/finding.h"

void pipes_check(Report *report, const Node *names);

/* Takes `value`. With `in_markdown` it is a Markdown document that stays one, so a conversion of
 * text works on its body and one of data on its header. */
Node *pipes_apply(Node *value, const Node *names, bool in_markdown, GError **error);
