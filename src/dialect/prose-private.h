/* What the prose dialects share. */
#pragma once

#include "dialect/prose.h"

/* The header that a dialect is building. */
typedef struct {
    const Conversion *conversion;
    const Prose *prose;
    const Node *options;
    Node *fields;
    GPtrArray *defaults; /* Keys that a file of the tool's own may leave out. Borrowed. */
    char *body;          /* NULL while the conversion's body stands. */
    Converted *result;
} Draft;

/* prose-fields.c */

/* In any letter case, and with or without hyphens and underscores. */
Node *header_find(const Node *header, const char *key);

/* The same, but the key is no longer one of the extras. NULL for an empty value. */
const Node *prose_take(Prose *prose, const char *key);

bool field_is_empty(const Node *value);
bool field_is_true(const Node *value);

/* A value as one string. `[file]`, which YAML takes for a list, is the text that its author saw. */
char *field_as_text(const Node *value);

/* The prose's description or, failing that, its first line of text. */
char *prose_summary(const Prose *prose, const char *name);

Draft draft_begin(const Conversion *conversion);
Slice draft_body(const Draft *draft);
void draft_lose(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool draft_accepts(const Draft *draft, const char *key);
void draft_put_title(Draft *draft);
void draft_put_description(Draft *draft);

/* Sets the keys of `fixed`; a null one is removed. */
void draft_put_fixed(Draft *draft, const Node *fixed);

/* Sets `spec.key` to `values` in the first of `spec.style`, or leaves the source's spelling where
 * that is one of the others and `as_written` says that it means the same. */
void draft_put_list(Draft *draft, const Node *spec, const GPtrArray *values, bool as_written);
bool spec_has_style(const Node *spec, const char *style);

/* Carries over the extras that the tool takes, and reports the others. */
void draft_put_extras(Draft *draft);

/* Ends the draft. */
Converted *draft_finish(Draft *draft);

/* prose-grants.c */

/* Puts the drafted keys that need consent into the result or, with `no_exec`, takes them out. */
void draft_settle_grants(Draft *draft);

/* One reader and one writer for each kind. `path` is the file's, and `options` may be NULL. */

void rule_read(Prose *prose, const char *path, const Node *options);
const char *rule_obstacle(const Prose *prose, const Node *options);
void rule_write(Draft *draft);

void command_read(Prose *prose, const char *path, const Node *options);
const char *command_obstacle(const Prose *prose, const Node *options);
void command_write(Draft *draft);

/* Gives the draft a body with the placeholders of `options.arguments`. */
void command_convert_body(Draft *draft);

/* `body` without the closing lines that explain placeholders to a tool that has none. */
Slice command_without_legend(Slice body);

/* `text` with nothing that a tool would run as a shell snippet, or NULL if it has none. */
char *text_without_snippets(Slice text);

void agent_read(Prose *prose, const Node *options);
const char *agent_obstacle(const Prose *prose, const Node *options);
void agent_write(Draft *draft);

/* prose-tools.c */

/* The names in a list of tools, or in a string with commas outside parentheses. */
GPtrArray *tools_split(const Node *value);

/* Adds the universal names for one tool as any tool spells it. `spec` is `options.tools`. */
void tools_add_universal(GPtrArray *names, const char *spelling, const Node *spec);

/* Adds what the tool of `spec` calls the universal `name`. False if it has no such tool. */
bool tools_add_spelled(GPtrArray *spellings, const char *name, const Node *spec);

bool tool_edits(const char *name);

/* Whether it is a universal name of the past, which still works where those do. */
bool tool_is_former_name(const char *name);
