/* Small pieces of text handling that GLib lacks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Borrowed bytes, not terminated. */
typedef struct {
    const char *data;
    size_t size;
} Slice;

Slice slice_of(const char *text);
Slice slice_of_bytes(GBytes *bytes); /* NULL gives an empty slice. */
Slice slice_of_string(const GString *string);
Slice slice_trim(Slice slice);
Slice slice_without_bom(Slice slice);
bool slice_equal(Slice a, Slice b);
bool slice_has_prefix(Slice slice, const char *prefix);
const char *slice_find(Slice slice, const char *needle); /* NULL if absent. */
char *slice_dup(Slice slice);

static inline Slice
slice_between(const char *start, const char *end)
{
    return (Slice){start, (size_t)(end - start)};
}

/* All but the first `count` bytes, which it must have. */
static inline Slice
slice_after(Slice slice, size_t count)
{
    return (Slice){slice.data + count, slice.size - count};
}

/* Moves the next line of `rest`, without its LF or CRLF, into `line`. False at the end. */
bool slice_next_line(Slice *rest, Slice *line);

/* The line, counted from 1, that holds byte `offset`. */
guint slice_line_at(Slice text, size_t offset);

/* As git judges it: by a NUL. */
bool slice_is_binary(Slice slice);

/* Valid UTF-8 with no NUL. */
bool slice_is_text(Slice slice);

/* "Strings" are GPtrArrays that own their char* items. The readers take NULL as empty. */
GPtrArray *strings_new(void);
GPtrArray *strings_split(const char *list); /* At commas, into trimmed words that are not empty. */
GPtrArray *strings_copy(const GPtrArray *strings);
bool strings_contain(const GPtrArray *strings, const char *text);
bool strings_add_once(GPtrArray *strings, const char *text); /* Copies; false if present. */
void strings_add_missing(GPtrArray *strings, const GPtrArray *more);
bool strings_remove(GPtrArray *strings, const char *text);
void strings_sort(GPtrArray *strings);
char *strings_join(const GPtrArray *strings, const char *separator);

/* In place of g_str_hash, which goes byte by byte, for a table of thousands of paths. */
guint text_hash(gconstpointer text);

static inline guint
length_of(const GPtrArray *array)
{
    return array == NULL ? 0 : array->len;
}

/* The keys of a table of strings, in order. They still belong to the table. */
GPtrArray *sorted_keys(GHashTable *table);

/* Whether `word` is in a list such as "claude,codex", which may be NULL. */
bool comma_list_contains(const char *list, const char *word);

GString *string_append_slice(GString *string, Slice slice); /* Returns `string`. */

/* In one pass, where g_string_replace moves all that follows for each match. */
void string_replace_all(GString *text, const char *old, const char *new);

static inline bool
text_is_empty(const char *text)
{
    return text == NULL || *text == '\0';
}

bool text_is_hex(const char *text); /* Lower-case digits only, or none. */

/* Frees `*field` and puts a copy of `text` there. That may be NULL, or a part of the old value. */
void text_set(char **field, const char *text);

/* `text` with every line ending in `line_end`. */
GBytes *text_with_line_ends(Slice text, const char *line_end);

/* Lower-case ASCII letters and digits joined by single hyphens; accents are dropped. May be "". */
char *text_slug(const char *text);

/* The candidate that `typed` most likely meant, or NULL if none is near. */
const char *text_suggest(const char *typed, const GPtrArray *candidates);

/* Shows control and direction-changing characters as escapes. Keeps newline and tab. */
char *text_printable(const char *text);

static inline const char *
plural(guint64 count)
{
    return count == 1 ? "" : "s";
}
