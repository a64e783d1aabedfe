/* The reader and writer of each format, for use within doc/. Readers take text that has passed
 * check_encoding. Writers end lines with LF. */
#pragma once

#include "doc/document.h"

/* Fails with the cause unless `text`, which starts on line `first_line`, is UTF-8 with no NUL. */
bool check_encoding(Slice text, const char *name, guint first_line, GError **error);
bool is_utf16(Slice text);

bool fail_nesting(GError **error, const char *name, guint line);

/* Counts one more value of a document, within the limit: a node costs far more than its text. */
bool count_value(guint *count, const char *name, GError **error);

bool fail_duplicate(GError **error, const char *name, guint line, const Node *first);

/* Appends `text` in double quotes, with only such escapes as all three formats share. */
void write_quoted(const char *text, GString *out);

/* Whether a character must be escaped to be seen, or to stay on its line. */
bool needs_escape(gunichar character);

Node *json_read(Slice text, const char *name, GError **error);

typedef struct {
    const char *margin; /* What the line on which the value starts is indented by. */
    const char *step;   /* One more level. NULL keeps the value on one line. */
    bool tight;         /* No space after a colon or comma. */
    bool trailing_commas;
} JsonLayout;

void json_write(const Node *node, const JsonLayout *layout, GString *out);

typedef struct {
    guint first_line;
    bool last_key_wins; /* Otherwise a repeated key is an error. */
    bool syntax_only;   /* Aliases are not expanded, but read as empty maps. */
} YamlOptions;

Node *yaml_read(Slice text, const char *name, YamlOptions options, GError **error);

/* What YAML 1.2 takes an unquoted scalar for. */
NodeKind yaml_plain_kind(const char *text);

typedef struct {
    guint step;        /* Columns per level. */
    bool flush_lists;  /* A list's dashes stand in the column of its key. */
    bool literal_text; /* Text of several lines is written as such, not quoted on one. */
} YamlLayout;

/* Appends the children of a list or map as whole lines that start in `column`. */
void yaml_write_block(const Node *node, guint column, const YamlLayout *layout, GString *out);

/* The column for the children of `value`, whose key stands in `key_column`. */
guint yaml_column_below(const Node *value, guint key_column, const YamlLayout *layout);

/* Appends a value on one line. `in_brackets` says that it will stand within [] or {}. */
void yaml_write_inline(const Node *node, bool in_brackets, GString *out);

/* Returns whether the key was so long that it had to be marked with "? ". */
bool yaml_write_key(const char *key, bool in_brackets, GString *out);

/* Dates and times are read as strings. */
Node *toml_read(Slice text, const char *name, GError **error);

/* The kind of an unquoted TOML value, or NODE_NULL if it is none. */
NodeKind toml_word_kind(const char *word);

/* TOML has no null: the writers leave out whatever is one. */
void toml_write_inline(const Node *node, GString *out);
void toml_write_pair(const Node *node, GString *out); /* "key = value" */

/* Whether a value is written under headers: a map, or a list of maps. */
bool toml_takes_header(const Node *node);

/* Each appends whole lines, with an empty one before every header. `path` is the dotted name of
 * `table`, "" for the root. */
void toml_write_pairs(const Node *table, const char *margin, GString *out);
void toml_write_subtables(const Node *table, const char *path, GString *out);
void toml_write_table_list(const Node *list, const char *path, GString *out);

char *toml_path_join(const char *path, const char *key);
