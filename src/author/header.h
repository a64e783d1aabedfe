/* Changes the frontmatter of a Markdown file that a person maintains. */
#pragma once

#include "doc/frontmatter.h"

/* `text`, which `old` was parsed from, with `fields` and `body`. Where its header is valid YAML,
 * only the keys that differ are rewritten, so that comments, order and quoting stay. */
GBytes *header_rewrite(Slice text, const Frontmatter *old, const Node *fields, Slice body);

/* As merge_text, but a header is merged by key where its lines conflict. */
GBytes *header_merge(const char *name, GBytes *base, GBytes *favoured, GBytes *other,
                     bool *conflict);
