/* JSON with comments and trailing commas. */
#include "base/limits.h"
#include "doc/syntax.h"

#include <jansson.h>
#include <string.h>

#define ESCAPE_SIZE (sizeof "\\u0000" - 1)

typedef struct {
    Slice text;
    const char *name;
    GError **error;
    size_t at;
    guint line;
} Reader;

static Node *read_value(Reader *reader, guint depth);

static char
peek(const Reader *reader)
{
    return reader->at < reader->text.size ? reader->text.data[reader->at] : '\0';
}

static Slice
rest_from(Slice text, size_t offset)
{
    return (Slice){text.data + offset, text.size - offset};
}

static bool
take(Reader *reader, char wanted)
{
    if (peek(reader) != wanted)
        return false;
    reader->at++;
    return true;
}

size_t
json_skip_blank(Slice text, size_t offset)
{
    while (offset < text.size) {
        char byte = text.data[offset];
        if (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r') {
            offset++;
        } else if (byte == '/' && slice_has_prefix(rest_from(text, offset), "//")) {
            while (offset < text.size && text.data[offset] != '\n' && text.data[offset] != '\r')
                offset++;
        } else if (byte == '/' && slice_has_prefix(rest_from(text, offset), "/*")) {
            const char *end = slice_find(rest_from(text, offset + 2), "*/");
            if (end == NULL)
                break;
            offset = (size_t)(end - text.data) + 2;
        } else {
            break;
        }
    }
    return offset;
}

static void
skip_blank(Reader *reader)
{
    for (size_t end = json_skip_blank(reader->text, reader->at); reader->at < end; reader->at++)
        reader->line += reader->text.data[reader->at] == '\n';
}

static bool
refuse(const Reader *reader, const char *problem)
{
    return fail_at(reader->error, E_PARSE, reader->name, reader->line, "%s", problem);
}

static bool
expected(const Reader *reader, const char *what)
{
    if (slice_has_prefix(rest_from(reader->text, reader->at), "/*"))
        return refuse(reader, "this comment is never closed");
    if (peek(reader) == '\'')
        return refuse(reader, "JSON takes double quotes, not single ones");

    g_autofree char *found = describe_text_at(reader->text, reader->at);
    return fail_at(reader->error, E_PARSE, reader->name, reader->line, "expected %s, found %s",
                   what, found);
}

static bool
is_surrogate_escape(const char *at, const char *third_digits)
{
    return at[0] == '\\' && at[1] == 'u' && g_ascii_tolower(at[2]) == 'd' && at[3] != '\0' &&
           strchr(third_digits, g_ascii_tolower(at[3])) != NULL && g_ascii_isxdigit(at[4]) &&
           g_ascii_isxdigit(at[5]);
}

/* JavaScript tools do write NUL and halves of surrogate pairs, which a UTF-8 C string cannot hold.
 * They read as U+FFFD; an edit leaves their bytes in the file alone. */
static void
replace_unrepresentable(char *literal)
{
    for (char *at = strchr(literal, '\\'); at != NULL; at = strchr(at + 2, '\\')) {
        if (is_surrogate_escape(at, "89ab") && is_surrogate_escape(at + ESCAPE_SIZE, "cdef"))
            at += ESCAPE_SIZE;
        else if (is_surrogate_escape(at, "89abcdef") || strncmp(at, "\\u0000", ESCAPE_SIZE) == 0)
            memcpy(at, "\\ufffd", ESCAPE_SIZE); // NOLINT(bugprone-not-null-terminated-result)
    }
}

static char *
unescape(const Reader *reader, Slice quoted)
{
    g_autofree char *literal = slice_dup(quoted);

    replace_unrepresentable(literal);
    json_t *decoded = json_loads(literal, JSON_DECODE_ANY, NULL);
    char *text = g_strdup(json_string_value(decoded));
    json_decref(decoded);
    if (text == NULL) {
        refuse(reader, "this string has a backslash that starts no escape");
        error_advise(reader->error, "Write a backslash as \\\\.");
    }
    return text;
}

static char *
read_string(Reader *reader)
{
    const char *data = reader->text.data;
    size_t start = reader->at;
    size_t at = start + 1;
    bool escaped = false;

    for (; at < reader->text.size && data[at] != '"' && (guchar)data[at] >= ' '; at++) {
        if (data[at] == '\\') {
            escaped = true;
            at++;
        }
    }
    if (at >= reader->text.size || data[at] == '\n' || data[at] == '\r') {
        refuse(reader, "this string is not closed on its line");
        return NULL;
    }
    if (data[at] != '"') {
        refuse(reader, "this string holds a tab or control character, which must be escaped");
        return NULL;
    }
    reader->at = at + 1;
    if (escaped)
        return unescape(reader, (Slice){data + start, reader->at - start});
    return slice_dup((Slice){data + start + 1, at - start - 1});
}

static bool
take_digits(Reader *reader)
{
    size_t start = reader->at;

    while (g_ascii_isdigit(peek(reader)))
        reader->at++;
    return reader->at > start;
}

static Node *
read_number(Reader *reader)
{
    size_t start = reader->at;

    take(reader, '-');
    bool valid = take(reader, '0') ? !take_digits(reader) : take_digits(reader);
    if (valid && take(reader, '.'))
        valid = take_digits(reader);
    if (valid && (take(reader, 'e') || take(reader, 'E'))) {
        if (!take(reader, '+'))
            take(reader, '-');
        valid = take_digits(reader);
    }
    if (!valid) {
        refuse(reader, "this is not a number as JSON writes them");
        return NULL;
    }
    return node_new_take(NODE_NUMBER,
                         slice_dup((Slice){reader->text.data + start, reader->at - start}));
}

static bool
take_word(Reader *reader, const char *word)
{
    if (!slice_has_prefix(rest_from(reader->text, reader->at), word))
        return false;
    reader->at += strlen(word);
    return true;
}

static Node *
read_scalar(Reader *reader)
{
    if (peek(reader) == '"') {
        char *text = read_string(reader);
        return text == NULL ? NULL : node_new_take(NODE_STRING, text);
    }
    if (peek(reader) == '-' || g_ascii_isdigit(peek(reader)))
        return read_number(reader);
    if (take_word(reader, "true"))
        return node_new_bool(true);
    if (take_word(reader, "false"))
        return node_new_bool(false);
    if (take_word(reader, "null"))
        return node_new_null();
    expected(reader, "a value");
    return NULL;
}

static bool
read_member(Reader *reader, Node *map, guint depth)
{
    Span key_span = {.start = reader->at};
    guint line = reader->line;

    if (peek(reader) != '"')
        return expected(reader, "a key in double quotes");
    g_autofree char *key = read_string(reader);
    if (key == NULL)
        return false;
    key_span.end = reader->at;
    if (node_get(map, key) != NULL)
        return fail_duplicate(reader->error, reader->name, line, node_get(map, key));

    skip_blank(reader);
    if (!take(reader, ':'))
        return expected(reader, "a colon after the key");
    skip_blank(reader);
    Node *value = read_value(reader, depth);
    if (value == NULL)
        return false;
    value->key_span = key_span;
    value->line = line;
    node_set_take(map, g_steal_pointer(&key), value);
    return true;
}

static bool
read_element(Reader *reader, Node *list, guint depth)
{
    Node *value = read_value(reader, depth);

    return value != NULL && node_append(list, value) != NULL;
}

static bool
read_children(Reader *reader, Node *parent, guint depth)
{
    bool is_map = parent->kind == NODE_MAP;
    guint opened = reader->line;
    bool separated = true;

    if (depth > LIMIT_NESTING)
        return fail_nesting(reader->error, reader->name, reader->line);
    reader->at++;
    for (skip_blank(reader); !take(reader, is_map ? '}' : ']'); skip_blank(reader)) {
        if (peek(reader) == '\0')
            return fail_at(reader->error, E_PARSE, reader->name, opened, "this %c is never closed",
                           is_map ? '{' : '[');
        if (!separated)
            return expected(reader, is_map ? "a comma or }" : "a comma or ]");
        if (!(is_map ? read_member : read_element)(reader, parent, depth))
            return false;
        skip_blank(reader);
        separated = take(reader, ',');
    }
    return true;
}

static Node *
read_value(Reader *reader, guint depth)
{
    size_t start = reader->at;
    guint line = reader->line;
    g_autoptr(Node) node = peek(reader) == '{'   ? node_new_map()
                           : peek(reader) == '[' ? node_new_list()
                                                 : read_scalar(reader);

    if (node == NULL || (node_is_container(node) && !read_children(reader, node, depth + 1)))
        return NULL;
    node->line = line;
    node->span = (Span){start, reader->at};
    return g_steal_pointer(&node);
}

Node *
json_read(Slice text, const char *name, GError **error)
{
    Reader reader = {text, name, error, .at = text.size - slice_without_bom(text).size, .line = 1};

    skip_blank(&reader);
    if (reader.at == text.size) {
        Node *empty = node_new_map();
        empty->style = STYLE_ABSENT;
        return empty;
    }

    g_autoptr(Node) root = read_value(&reader, 0);
    if (root == NULL)
        return NULL;
    skip_blank(&reader);
    if (reader.at < text.size) {
        expected(&reader, "the end of the file");
        return NULL;
    }
    return g_steal_pointer(&root);
}
