/* A Markdown file as flows see it: {frontmatter, body}. For this layer alone. */
#pragma once

#include "base/text.h"
#include "doc/node.h"

#define HEADER_KEY "frontmatter"
#define BODY_KEY "body"

bool markdown_is_path(const char *path);
Node *markdown_read(Slice text, const char *name, GError **error);

/* Whether `value` has the shape that markdown_read gives. */
bool markdown_is_document(const Node *value);

/* Any other map is written as a header with no body. */
void markdown_write(const Node *document, GString *out);
