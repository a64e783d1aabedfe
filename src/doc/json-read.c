/* JSON with comments and trailing commas. */
#include "base/limits.h"
#include "doc/scanner.h"
#include "doc/syntax.h"

#include <jansson.h>
#include <string.h>

#define ESCAPE_SIZE (sizeof "\\u0000" - 1)

static Node *read_value(Scanner *scanner, guint depth);

static Slice
rest_from(Slice text, size_t offset)
{
    return slice_after(text, offset);
}

/* The offset of the first byte from `offset` on that is neither space nor in a comment. */
static size_t
end_of_blank(Slice text, size_t offset)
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
skip_blank(Scanner *scanner)
{
    for (size_t end = end_of_blank(scanner->text, scanner->at); scanner->at < end; scanner->at++)
        scanner->line += scanner->text.data[scanner->at] == '\n';
}

static bool
expected(const Scanner *scanner, const char *what)
{
    if (scanner_sees(scanner, "/*"))
        return scanner_unclosed(scanner, scanner->line, "comment");
    if (scanner_peek(scanner, 0) == '\'')
        return scanner_fail(scanner, "JSON takes double quotes, not single ones");
    return scanner_expected(scanner, what);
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
unescape(const Scanner *scanner, Slice quoted)
{
    g_autofree char *literal = slice_dup(quoted);

    replace_unrepresentable(literal);
    json_t *decoded = json_loads(literal, JSON_DECODE_ANY, NULL);
    char *text = g_strdup(json_string_value(decoded));
    json_decref(decoded);
    if (text == NULL)
        scanner_bad_escape(scanner);
    return text;
}

static char *
read_string(Scanner *scanner)
{
    const char *data = scanner->text.data;
    size_t start = scanner->at;
    size_t at = start + 1;
    bool escaped = false;

    for (; at < scanner->text.size && data[at] != '"' && (guchar)data[at] >= ' '; at++) {
        if (data[at] == '\\') {
            escaped = true;
            at++;
        }
    }
    if (at >= scanner->text.size || data[at] == '\n' || data[at] == '\r') {
        scanner_unclosed(scanner, scanner->line, "string");
        return NULL;
    }
    if (data[at] != '"') {
        scanner_fail(scanner,
                     "this string holds a tab or control character, which must be escaped");
        return NULL;
    }
    scanner->at = at + 1;
    if (escaped)
        return unescape(scanner, (Slice){data + start, scanner->at - start});
    return slice_dup((Slice){data + start + 1, at - start - 1});
}

static bool
take_digits(Scanner *scanner)
{
    size_t start = scanner->at;

    while (g_ascii_isdigit(scanner_peek(scanner, 0)))
        scanner->at++;
    return scanner->at > start;
}

static Node *
read_number(Scanner *scanner)
{
    size_t start = scanner->at;

    scanner_take(scanner, '-');
    bool valid = scanner_take(scanner, '0') ? !take_digits(scanner) : take_digits(scanner);
    if (valid && scanner_take(scanner, '.'))
        valid = take_digits(scanner);
    if (valid && (scanner_take(scanner, 'e') || scanner_take(scanner, 'E'))) {
        if (!scanner_take(scanner, '+'))
            scanner_take(scanner, '-');
        valid = take_digits(scanner);
    }
    if (!valid) {
        scanner_fail(scanner, "this is not a number as JSON writes them");
        return NULL;
    }
    return node_new_take(NODE_NUMBER, scanner_copy_from(scanner, start));
}

static Node *
read_scalar(Scanner *scanner)
{
    if (scanner_peek(scanner, 0) == '"') {
        char *text = read_string(scanner);
        return text == NULL ? NULL : node_new_take(NODE_STRING, text);
    }
    if (scanner_peek(scanner, 0) == '-' || g_ascii_isdigit(scanner_peek(scanner, 0)))
        return read_number(scanner);
    if (scanner_take_word(scanner, "true"))
        return node_new_bool(true);
    if (scanner_take_word(scanner, "false"))
        return node_new_bool(false);
    if (scanner_take_word(scanner, "null"))
        return node_new_null();
    expected(scanner, "a value");
    return NULL;
}

static bool
read_member(Scanner *scanner, Node *map, guint depth)
{
    Span key_span = {.start = scanner->at};
    guint line = scanner->line;

    if (scanner_peek(scanner, 0) != '"')
        return expected(scanner, "a key in double quotes");
    g_autofree char *key = read_string(scanner);
    if (key == NULL)
        return false;
    key_span.end = scanner->at;
    if (node_get(map, key) != NULL)
        return fail_duplicate(scanner->error, scanner->name, line, node_get(map, key));

    skip_blank(scanner);
    if (!scanner_take(scanner, ':'))
        return expected(scanner, "a colon after the key");
    skip_blank(scanner);
    Node *value = read_value(scanner, depth);
    if (value == NULL)
        return false;
    value->key_span = key_span;
    value->line = line;
    node_set_take(map, g_steal_pointer(&key), value);
    return true;
}

static bool
read_element(Scanner *scanner, Node *list, guint depth)
{
    Node *value = read_value(scanner, depth);

    return value != NULL && node_append(list, value) != NULL;
}

static bool
read_children(Scanner *scanner, Node *parent, guint depth)
{
    bool is_map = parent->kind == NODE_MAP;
    guint opened = scanner->line;
    bool separated = true;

    if (depth > LIMIT_NESTING)
        return fail_nesting(scanner->error, scanner->name, scanner->line);
    scanner->at++;
    for (skip_blank(scanner); !scanner_take(scanner, is_map ? '}' : ']'); skip_blank(scanner)) {
        if (scanner_peek(scanner, 0) == '\0')
            return scanner_unclosed(scanner, opened, is_map ? "{" : "[");
        if (!separated)
            return expected(scanner, is_map ? "a comma or }" : "a comma or ]");
        if (!count_value(&scanner->values, scanner->name, scanner->error) ||
            !(is_map ? read_member : read_element)(scanner, parent, depth))
            return false;
        skip_blank(scanner);
        separated = scanner_take(scanner, ',');
    }
    return true;
}

static Node *
read_value(Scanner *scanner, guint depth)
{
    size_t start = scanner->at;
    guint line = scanner->line;
    g_autoptr(Node) node = scanner_peek(scanner, 0) == '{'   ? node_new_map()
                           : scanner_peek(scanner, 0) == '[' ? node_new_list()
                                                             : read_scalar(scanner);

    if (node == NULL || (node_is_container(node) && !read_children(scanner, node, depth + 1)))
        return NULL;
    node->line = line;
    node->span = (Span){start, scanner->at};
    return g_steal_pointer(&node);
}

Node *
json_read(Slice text, const char *name, GError **error)
{
    Scanner scanner = scanner_start(text, name, error);

    skip_blank(&scanner);
    if (scanner.at == text.size) {
        Node *empty = node_new_map();
        empty->style = STYLE_ABSENT;
        return empty;
    }

    g_autoptr(Node) root = read_value(&scanner, 0);
    if (root == NULL)
        return NULL;
    skip_blank(&scanner);
    if (scanner.at < text.size) {
        expected(&scanner, "the end of the file");
        return NULL;
    }
    return g_steal_pointer(&root);
}
