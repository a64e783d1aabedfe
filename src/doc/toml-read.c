/* TOML 1.0. */
#include "base/limits.h"
#include "doc/lines.h"
#include "doc/scanner.h"
#include "doc/syntax.h"

#include <string.h>

/* A table, and how many containers deep it is. */
typedef struct {
    Node *node;
    guint depth;
} Table;

static Node *read_value(Scanner *scanner, guint depth);

static void
skip_space(Scanner *scanner)
{
    scanner->at = skip_spaces(scanner->text, scanner->at);
}

static bool
take_newline(Scanner *scanner)
{
    size_t size = ending_at(scanner->text, scanner->at);

    scanner->at += size;
    scanner->line += size > 0;
    return size > 0;
}

static bool
is_control(char byte)
{
    return g_ascii_iscntrl(byte) && byte != '\t';
}

static void
skip_space_and_comment(Scanner *scanner)
{
    skip_space(scanner);
    if (scanner_peek(scanner, 0) != '#')
        return;
    while (!is_control(scanner_peek(scanner, 0)))
        scanner->at++;
}

static void
skip_blank_lines(Scanner *scanner)
{
    do
        skip_space_and_comment(scanner);
    while (take_newline(scanner));
}

static bool
read_code_point(Scanner *scanner, int digits, GString *out)
{
    gunichar character = 0;

    for (int i = 0; i < digits; i++, scanner->at++) {
        if (!g_ascii_isxdigit(scanner_peek(scanner, 0)))
            return scanner_bad_escape(scanner);
        character = character << 4 | (gunichar)g_ascii_xdigit_value(scanner_peek(scanner, 0));
    }
    if (!g_unichar_validate(character))
        return scanner_bad_escape(scanner);
    /* A NUL becomes U+FFFD, so that it cannot cut the string short. */
    g_string_append_unichar(out, character == 0 ? 0xFFFD : character);
    return true;
}

/* Reads what follows a backslash. */
static bool
read_escape(Scanner *scanner, bool multiline, GString *out)
{
    static const char letters[] = "btnfr\"\\";
    static const char meanings[] = "\b\t\n\f\r\"\\";

    for (size_t i = 0; letters[i] != '\0'; i++) {
        if (scanner_take(scanner, letters[i]))
            return g_string_append_c(out, meanings[i]) != NULL;
    }
    if (scanner_take(scanner, 'u'))
        return read_code_point(scanner, 4, out);
    if (scanner_take(scanner, 'U'))
        return read_code_point(scanner, 8, out);

    skip_space(scanner);
    if (!multiline || !take_newline(scanner))
        return scanner_bad_escape(scanner);
    do
        skip_space(scanner);
    while (take_newline(scanner));
    return true;
}

/* Of four or five quotes in a row, the last three close a multi-line string. */
static bool
take_closing_quotes(Scanner *scanner, char quote, bool multiline, GString *out)
{
    size_t count = 0;

    if (!multiline)
        return scanner_take(scanner, quote);
    while (count < 5 && scanner_peek(scanner, count) == quote)
        count++;
    if (count < 3)
        return false;
    g_string_append_len(out, scanner->text.data + scanner->at, (gssize)count - 3);
    scanner->at += count;
    return true;
}

static char *
read_string(Scanner *scanner, bool may_span_lines)
{
    char quote = scanner_peek(scanner, 0);
    bool multiline = may_span_lines && scanner_sees(scanner, quote == '"' ? "\"\"\"" : "'''");
    guint opened = scanner->line;
    g_autoptr(GString) out = g_string_new(NULL);

    scanner->at += multiline ? 3 : 1;
    if (multiline)
        take_newline(scanner);
    while (!take_closing_quotes(scanner, quote, multiline, out)) {
        char byte = scanner_peek(scanner, 0);
        if (quote == '"' && scanner_take(scanner, '\\')) {
            if (!read_escape(scanner, multiline, out))
                return NULL;
        } else if (!is_control(byte)) {
            g_string_append_c(out, byte);
            scanner->at++;
        } else if (multiline && take_newline(scanner)) {
            g_string_append_c(out, '\n');
        } else if (byte == '\0' || take_newline(scanner)) {
            scanner_unclosed(scanner, opened, "string");
            return NULL;
        } else {
            scanner_fail(scanner, "this string holds a control character, which must be escaped");
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}

static bool
sees_quote(const Scanner *scanner)
{
    return scanner_peek(scanner, 0) == '"' || scanner_peek(scanner, 0) == '\'';
}

static void
skip_word(Scanner *scanner, const char *punctuation)
{
    for (char byte; (byte = scanner_peek(scanner, 0)) != '\0'; scanner->at++) {
        if (!g_ascii_isalnum(byte) && strchr(punctuation, byte) == NULL)
            break;
    }
}

static char *
read_key_part(Scanner *scanner)
{
    size_t start = scanner->at;

    if (sees_quote(scanner))
        return read_string(scanner, false);
    skip_word(scanner, "_-");
    if (scanner->at > start)
        return scanner_copy_from(scanner, start);
    scanner_expected(scanner, "a key");
    return NULL;
}

static Node *
read_word(Scanner *scanner)
{
    size_t start = scanner->at;

    skip_word(scanner, "_-+.:");
    /* A space may stand between a date and its time. */
    if (scanner->at - start == strlen("2000-01-01") && scanner_peek(scanner, 0) == ' ' &&
        g_ascii_isdigit(scanner_peek(scanner, 1))) {
        scanner->at++;
        skip_word(scanner, "_-+.:");
    }

    g_autofree char *word = scanner_copy_from(scanner, start);
    NodeKind kind = toml_word_kind(word);
    if (kind != NODE_NULL)
        return node_new_take(kind, g_steal_pointer(&word));
    if (g_ascii_isdigit(word[0])) {
        scanner_fail(scanner, "this is not a valid number or date; text must be in quotes");
    } else {
        scanner->at = start;
        scanner_expected(scanner, "a value (text must be in quotes)");
    }
    return NULL;
}

static Node *
new_child(const Scanner *scanner, Node *parent, const char *key, Node *child, NodeStyle style)
{
    child->style = style;
    child->line = scanner->line;
    return key == NULL ? node_append(parent, child) : node_set(parent, key, child);
}

static bool
descend(const Scanner *scanner, Table *table, Node *child)
{
    table->node = child;
    return ++table->depth <= LIMIT_NESTING ||
           fail_nesting(scanner->error, scanner->name, scanner->line);
}

/* Moves `table` to its child `key`, which is made in `style` if need be. Inline tables are closed
 * to everything, and tables with a header to dotted keys. */
static bool
enter(const Scanner *scanner, Table *table, const char *key, NodeStyle style)
{
    Node *child = node_get(table->node, key);

    if (child == NULL)
        child = new_child(scanner, table->node, key, node_new_map(), style);
    if (child->style == STYLE_IMPLIED)
        child->style = style;
    if (child->style == STYLE_INLINE || (style == STYLE_DOTTED && child->style != STYLE_DOTTED))
        return fail_duplicate(scanner->error, scanner->name, scanner->line, child);
    if (child->style == STYLE_TABLE_LIST)
        return descend(scanner, table, child) &&
               descend(scanner, table, node_at(child, node_length(child) - 1));
    return descend(scanner, table, child);
}

/* Reads a dotted key, entering the table of each part but the last, which it returns. */
static char *
read_key(Scanner *scanner, Table *table, NodeStyle style)
{
    while (true) {
        skip_space(scanner);
        g_autofree char *part = read_key_part(scanner);
        if (part == NULL || !count_value(&scanner->values, scanner->name, scanner->error))
            return NULL;
        skip_space(scanner);
        if (!scanner_take(scanner, '.'))
            return g_steal_pointer(&part);
        if (!enter(scanner, table, part, style))
            return NULL;
    }
}

static bool
read_pair(Scanner *scanner, Table table)
{
    Span key_span = {.start = scanner->at};
    g_autofree char *key = read_key(scanner, &table, STYLE_DOTTED);

    if (key == NULL)
        return false;
    key_span.end = skip_spaces_back(scanner->text, scanner->at);
    if (!scanner_take(scanner, '='))
        return scanner_expected(scanner, "= after the key");
    if (node_get(table.node, key) != NULL)
        return fail_duplicate(scanner->error, scanner->name, scanner->line,
                              node_get(table.node, key));

    skip_space(scanner);
    Node *value = read_value(scanner, table.depth);
    if (value == NULL)
        return false;
    value->key_span = key_span;
    node_set_take(table.node, g_steal_pointer(&key), value);
    return true;
}

static bool
read_inline_table(Scanner *scanner, Table table)
{
    skip_space(scanner);
    if (scanner_take(scanner, '}'))
        return true;
    do {
        skip_space(scanner);
        if (ending_at(scanner->text, scanner->at) > 0)
            return scanner_fail(scanner, "a table in braces must stay on one line");
        if (!read_pair(scanner, table))
            return false;
        skip_space(scanner);
    } while (scanner_take(scanner, ','));
    return scanner_take(scanner, '}') || scanner_expected(scanner, "a comma or }");
}

static bool
read_array(Scanner *scanner, Node *list, guint depth)
{
    guint opened = scanner->line;
    bool separated = true;

    for (skip_blank_lines(scanner); !scanner_take(scanner, ']'); skip_blank_lines(scanner)) {
        if (scanner_peek(scanner, 0) == '\0')
            return scanner_unclosed(scanner, opened, "[");
        if (!separated)
            return scanner_expected(scanner, "a comma or ]");
        if (!count_value(&scanner->values, scanner->name, scanner->error))
            return false;
        Node *element = read_value(scanner, depth);
        if (element == NULL)
            return false;
        node_append(list, element);
        skip_blank_lines(scanner);
        separated = scanner_take(scanner, ',');
    }
    return true;
}

static Node *
read_container(Scanner *scanner, guint depth)
{
    bool is_map = scanner->text.data[scanner->at++] == '{';
    g_autoptr(Node) node = is_map ? node_new_map() : node_new_list();
    Table table = {NULL, depth};

    if (!descend(scanner, &table, node))
        return NULL;
    if (!(is_map ? read_inline_table(scanner, table) : read_array(scanner, node, table.depth)))
        return NULL;
    return g_steal_pointer(&node);
}

static Node *
read_value(Scanner *scanner, guint depth)
{
    size_t start = scanner->at;
    guint line = scanner->line;
    Node *node = NULL;

    if (sees_quote(scanner)) {
        char *text = read_string(scanner, true);
        node = text == NULL ? NULL : node_new_take(NODE_STRING, text);
    } else if (scanner_peek(scanner, 0) == '[' || scanner_peek(scanner, 0) == '{') {
        node = read_container(scanner, depth);
    } else {
        node = read_word(scanner);
    }
    if (node != NULL) {
        node->line = line;
        node->span = (Span){start, scanner->at};
    }
    return node;
}

/* Moves `table`, the root at first, to the table that the header opens. */
static bool
read_header(Scanner *scanner, Table *table)
{
    size_t start = scanner->at++;
    bool repeats = scanner_take(scanner, '[');
    g_autofree char *key = read_key(scanner, table, STYLE_IMPLIED);

    if (key == NULL)
        return false;
    if (!scanner_take_word(scanner, repeats ? "]]" : "]")) {
        if (is_control(scanner_peek(scanner, 0)) || scanner_peek(scanner, 0) == ']')
            return scanner_unclosed(scanner, scanner->line, "table header");
        return scanner_expected(scanner, "] (a name with other signs must be in quotes)");
    }

    NodeStyle style = repeats ? STYLE_TABLE_LIST : STYLE_IMPLIED;
    Node *child = node_get(table->node, key);
    if (child == NULL)
        child =
            new_child(scanner, table->node, key, repeats ? node_new_list() : node_new_map(), style);
    if (child->style != style)
        return fail_duplicate(scanner->error, scanner->name, scanner->line, child);
    if (repeats) {
        table->depth++;
        child = node_append(child, node_new_map());
    }
    child->style = STYLE_TABLE;
    child->line = scanner->line;
    child->key_span = child->span = (Span){start, scanner->at};
    return descend(scanner, table, child);
}

Node *
toml_read(Slice text, const char *name, GError **error)
{
    Scanner scanner = scanner_start(text, name, error);
    g_autoptr(Node) root = node_new_map();
    const Table top = {root, 1};
    Table table = top;

    root->style = STYLE_TABLE;
    root->line = 1;
    for (skip_blank_lines(&scanner); scanner.at < text.size; skip_blank_lines(&scanner)) {
        bool is_header = scanner_peek(&scanner, 0) == '[';
        if (is_header)
            table = top;
        if (!(is_header ? read_header(&scanner, &table) : read_pair(&scanner, table)))
            return NULL;
        skip_space_and_comment(&scanner);
        if (scanner.at < text.size && !take_newline(&scanner)) {
            scanner_expected(&scanner, "the end of the line");
            return NULL;
        }
    }
    return g_steal_pointer(&root);
}
