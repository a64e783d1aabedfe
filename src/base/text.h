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
Slice slice_trim(Slice slice);
Slice slice_without_bom(Slice slice);
bool slice_equal(Slice a, Slice b);
bool slice_has_prefix(Slice slice, const char *prefix);
const char *slice_find(Slice slice, const char *needle); /* NULL if absent. */
char *slice_dup(Slice slice);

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
GPtrArray *strings_copy(const GPtrArray *strings);
bool strings_contain(const GPtrArray *strings, const char *text);
bool strings_add_once(GPtrArray *strings, const char *text); /* Copies; false if present. */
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

/* In one pass, where g_string_replace moves all that follows for each match. */
void string_replace_all(GString *text, const char *old, const char *new);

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
