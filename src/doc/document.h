/* Whole documents: bytes to nodes and back. */
#pragma once

#include "base/text.h"
#include "doc/node.h"

typedef enum {
    FORMAT_NONE,
    FORMAT_JSON, /* Read with comments and trailing commas; written strictly. */
    FORMAT_TOML,
    FORMAT_YAML,
} Format;

Format format_of_path(const char *path);

/* `name` is what errors call the file. A BOM and CRLF are accepted, and a document with nothing
 * but space and comments is an empty map. The limits of base/limits.h are enforced. A key
 * that is given twice is an error. TOML's dates are read as strings. */
Node *document_parse(Format format, Slice text, const char *name, GError **error);

/* Appends `node` as a document with a final newline. Every string reads back as that string.
 * TOML can hold only a map, and leaves out nulls. */
void document_write(Format format, const Node *node, GString *out);
GString *document_text(Format format, const Node *node); /* The same, in a new string. */

/* Appends `node` as JSON on one line, with no newline. */
void json_write_compact(const Node *node, GString *out);
