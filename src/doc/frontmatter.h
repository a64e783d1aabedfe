/* Markdown with a YAML header, as package authors write it. */
#pragma once

#include "base/text.h"
#include "doc/node.h"

typedef struct {
    Node *fields;    /* Always a map; empty without a header. */
    Slice header;    /* What stands between the fences. These borrow from the parsed text. */
    Slice body;      /* All after the closing fence's line, or all after a BOM. */
    guint body_line; /* The line on which the body starts. */
    bool present;
    bool strict; /* Valid YAML as it stands, at byte 0: no repair, no BOM. */
} Frontmatter;

/* Reads what is not quite YAML (`globs: **`, a colon in a description) as its author meant it. */
bool frontmatter_parse(Slice text, const char *name, Frontmatter *result, GError **error);
void frontmatter_clear(Frontmatter *frontmatter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Frontmatter, frontmatter_clear)

/* Appends a strict YAML header, unless `fields` is empty, and then `body` as it is. */
void frontmatter_write(const Node *fields, Slice body, GString *out);
