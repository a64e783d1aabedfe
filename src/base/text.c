#include "base/text.h"

#include <string.h>
#include <xxhash.h>

#define LONGEST_SUGGESTION 64
#define ASCII_BLOCK 64

Slice
slice_of(const char *text)
{
    return (Slice){text, strlen(text)};
}

Slice
slice_of_bytes(GBytes *bytes)
{
    if (bytes == NULL || g_bytes_get_size(bytes) == 0)
        return slice_of("");
    return (Slice){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

Slice
slice_of_string(const GString *string)
{
    return (Slice){string->str, string->len};
}

Slice
slice_trim(Slice slice)
{
    while (slice.size > 0 && g_ascii_isspace(slice.data[0]))
        slice = slice_after(slice, 1);
    while (slice.size > 0 && g_ascii_isspace(slice.data[slice.size - 1]))
        slice.size--;
    return slice;
}

Slice
slice_without_bom(Slice slice)
{
    return slice_has_prefix(slice, "\xef\xbb\xbf") ? slice_after(slice, 3) : slice;
}

bool
slice_equal(Slice a, Slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool
slice_has_prefix(Slice slice, const char *prefix)
{
    size_t same = 0;

    while (prefix[same] != '\0' && same < slice.size && slice.data[same] == prefix[same])
        same++;
    return prefix[same] == '\0';
}

const char *
slice_find(Slice slice, const char *needle)
{
    /* memchr is many times faster, and most texts lack even the first character. */
    const char *from = slice.size == 0   ? NULL
                       : *needle == '\0' ? slice.data
                                         : memchr(slice.data, *needle, slice.size);

    return from == NULL
               ? NULL
               : memmem(from, slice.size - (size_t)(from - slice.data), needle, strlen(needle));
}

char *
slice_dup(Slice slice)
{
    return g_strndup(slice.size == 0 ? "" : slice.data, slice.size);
}

bool
slice_next_line(Slice *rest, Slice *line)
{
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, '\n', rest->size);
    size_t taken = end == NULL ? rest->size : (size_t)(end - rest->data) + 1;

    *line = (Slice){rest->data, end == NULL ? taken : taken - 1};
    if (line->size > 0 && line->data[line->size - 1] == '\r')
        line->size--;
    *rest = (Slice){rest->data + taken, rest->size - taken};
    return true;
}

guint
slice_line_at(Slice text, size_t offset)
{
    guint line = 1;

    for (size_t i = 0; i < MIN(offset, text.size); i++)
        line += text.data[i] == '\n';
    return line;
}

bool
slice_is_binary(Slice slice)
{
    return slice.size > 0 && memchr(slice.data, '\0', slice.size) != NULL;
}

bool
slice_is_text(Slice slice)
{
    /* GLib goes byte by byte, so it gets only the blocks that are not plain ASCII. */
    while (slice.size > ASCII_BLOCK) {
        size_t size = ASCII_BLOCK;
        guchar odd = 0;

        for (size_t i = 0; i < ASCII_BLOCK; i++)
            odd |= (guchar)(slice.data[i] | (slice.data[i] - 1));
        while (odd >= 0x80 && size < slice.size && (guchar)slice.data[size] >= 0x80)
            size++;
        if (odd >= 0x80 && !g_utf8_validate_len(slice.data, size, NULL))
            return false;
        slice = (Slice){slice.data + size, slice.size - size};
    }
    return g_utf8_validate_len(slice.data, slice.size, NULL);
}

GPtrArray *
strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

GPtrArray *
strings_split(const char *list)
{
    g_auto(GStrv) words = g_strsplit(list == NULL ? "" : list, ",", -1);
    GPtrArray *strings = strings_new();

    for (char **word = words; *word != NULL; word++) {
        if (*g_strstrip(*word) != '\0')
            g_ptr_array_add(strings, g_strdup(*word));
    }
    return strings;
}

GPtrArray *
strings_copy(const GPtrArray *strings)
{
    GPtrArray *copy = strings_new();

    for (guint i = 0; i < length_of(strings); i++)
        g_ptr_array_add(copy, g_strdup(strings->pdata[i]));
    return copy;
}

bool
strings_contain(const GPtrArray *strings, const char *text)
{
    return strings != NULL &&
           g_ptr_array_find_with_equal_func((GPtrArray *)strings, text, g_str_equal, NULL);
}

bool
strings_add_once(GPtrArray *strings, const char *text)
{
    if (strings_contain(strings, text))
        return false;
    g_ptr_array_add(strings, g_strdup(text));
    return true;
}

void
strings_add_missing(GPtrArray *strings, const GPtrArray *more)
{
    for (guint i = 0; i < length_of(more); i++)
        strings_add_once(strings, more->pdata[i]);
}

bool
strings_remove(GPtrArray *strings, const char *text)
{
    guint index = 0;

    if (strings == NULL || !g_ptr_array_find_with_equal_func(strings, text, g_str_equal, &index))
        return false;
    g_ptr_array_remove_index(strings, index);
    return true;
}

static int
compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void
strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

char *
strings_join(const GPtrArray *strings, const char *separator)
{
    GString *joined = g_string_new(NULL);

    for (guint i = 0; i < length_of(strings); i++) {
        if (i > 0)
            g_string_append(joined, separator);
        g_string_append(joined, strings->pdata[i]);
    }
    return g_string_free(joined, FALSE);
}

guint
text_hash(gconstpointer text)
{
    return (guint)XXH3_64bits(text, strlen(text));
}

GPtrArray *
sorted_keys(GHashTable *table)
{
    GPtrArray *keys = g_ptr_array_new();
    GHashTableIter each;
    gpointer key = NULL;

    g_hash_table_iter_init(&each, table);
    while (g_hash_table_iter_next(&each, &key, NULL))
        g_ptr_array_add(keys, key);
    strings_sort(keys);
    return keys;
}

bool
comma_list_contains(const char *list, const char *word)
{
    for (const char *at = list; !text_is_empty(at); at += *at == ',') {
        Slice listed = {at, strcspn(at, ",")};

        if (slice_equal(listed, slice_of(word)))
            return true;
        at += listed.size;
    }
    return false;
}

GString *
string_append_slice(GString *string, Slice slice)
{
    return g_string_append_len(string, slice.data, (gssize)slice.size);
}

void
string_replace_all(GString *text, const char *old, const char *new)
{
    if (*old == '\0' || slice_find(slice_of_string(text), old) == NULL)
        return;
    g_autoptr(GString) before = g_string_new_len(text->str, (gssize)text->len);
    Slice rest = slice_of_string(before);

    g_string_truncate(text, 0);
    for (const char *at; (at = slice_find(rest, old)) != NULL;) {
        size_t passed = (size_t)(at - rest.data) + strlen(old);

        g_string_append(g_string_append_len(text, rest.data, at - rest.data), new);
        rest = slice_after(rest, passed);
    }
    string_append_slice(text, rest);
}

bool
text_is_hex(const char *text)
{
    return text[strspn(text, G_CSET_DIGITS "abcdef")] == '\0';
}

void
text_set(char **field, const char *text)
{
    char *copy = g_strdup(text);

    g_free(*field);
    *field = copy;
}

GBytes *
text_with_line_ends(Slice text, const char *line_end)
{
    GString *out = g_string_sized_new(text.size);

    for (Slice line; slice_next_line(&text, &line);) {
        if (text.data[-1] != '\n') {
            g_string_append_len(out, line.data, text.data - line.data);
            break;
        }
        string_append_slice(out, line);
        g_string_append(out, line_end);
    }
    return g_string_free_to_bytes(out);
}

char *
text_slug(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *ascii = g_str_to_ascii(valid, "C");
    GString *slug = g_string_new(NULL);
    bool gap = false;

    for (const char *c = ascii; *c != '\0'; c++) {
        if (!g_ascii_isalnum(*c)) {
            gap = slug->len > 0;
            continue;
        }
        if (gap)
            g_string_append_c(slug, '-');
        g_string_append_c(slug, g_ascii_tolower(*c));
        gap = false;
    }
    return g_string_free(slug, FALSE);
}

/* Edit distance, in which swapping two neighbours is one edit. */
static size_t
distance(Slice a, Slice b)
{
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];

    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = g_ascii_tolower(a.data[i - 1]) == g_ascii_tolower(b.data[j - 1]);
            size_t best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);

            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.size][b.size];
}

const char *
text_suggest(const char *typed, const GPtrArray *candidates)
{
    Slice word = slice_of(typed);
    const char *best = NULL;
    size_t allowed = MAX(1, (word.size + 1) / 3);
    size_t least = allowed + 1;

    for (guint i = 0; i < length_of(candidates) && word.size <= LONGEST_SUGGESTION; i++) {
        Slice candidate = slice_of(candidates->pdata[i]);

        if (candidate.size > LONGEST_SUGGESTION)
            continue;
        size_t edits = distance(word, candidate);
        if (word.size >= 3 && slice_has_prefix(candidate, typed))
            edits = MIN(edits, allowed);
        if (edits < least) {
            least = edits;
            best = candidate.data;
        }
    }
    return best;
}

static bool
steers_the_terminal(gunichar c)
{
    return (g_unichar_iscntrl(c) && c != '\n' && c != '\t') || (c >= 0x202a && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0x2028 || c == 0x2029;
}

char *
text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *shown = g_string_new(NULL);

    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);

        if (steers_the_terminal(c))
            g_string_append_printf(shown, "\\u%04x", c);
        else
            g_string_append_unichar(shown, c);
    }
    return g_string_free(shown, FALSE);
}
