/* Block-style YAML that readers of both 1.1 and 1.2 take the same way. libyaml's emitter is not
 * used because it escapes emoji and cannot write a fragment at a given column. */
#include "doc/number.h"
#include "doc/syntax.h"

#include <string.h>

/* YAML looks no further than 1,024 characters for the colon of a key. */
#define LONGEST_SIMPLE_KEY 1000

static bool
is_printable(const char *text, const char *also)
{
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        if (needs_escape(g_utf8_get_char(at)) && strchr(also, *at) == NULL)
            return false;
    }
    return true;
}

/* YAML 1.1 has more booleans, and numbers such as 1_000, 0b11 and 12:30, and dates. */
static bool
is_typed_in_old_yaml(const char *text)
{
    static const char *const words[] = {"y",    "n",     "yes",  "no", "on", "off",
                                        "true", "false", "null", "=",  "<<"};
    const char *digits = text + strspn(text, "+-");

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    }
    if (!g_ascii_isdigit(digits[0]) && digits[0] != '.')
        return false;
    if (strspn(text, "0123456789") == 4 && text[4] == '-')
        return true;
    if (digits[0] == '0' && digits[1] != '\0' && strchr("xob", digits[1]) != NULL)
        return true;
    /* With a second point it is a version or a path. */
    return digits[strspn(digits, "0123456789_:.eE+-")] == '\0' &&
           strchr(digits, '.') == strrchr(digits, '.');
}

static bool
can_be_plain(const char *text, bool in_brackets)
{
    if (yaml_plain_kind(text) != NODE_STRING || is_typed_in_old_yaml(text))
        return false;
    if (strchr("-?:,[]{}#&*!|>'\"%@` ", text[0]) != NULL || g_str_has_prefix(text, "..."))
        return false;
    if (g_str_has_suffix(text, " ") || g_str_has_suffix(text, ":"))
        return false;
    if (in_brackets && strpbrk(text, ",[]{}:?") != NULL)
        return false;
    return strstr(text, ": ") == NULL && strstr(text, " #") == NULL && is_printable(text, "");
}

static void
write_string(const char *text, bool in_brackets, GString *out)
{
    if (can_be_plain(text, in_brackets))
        g_string_append(out, text);
    else
        write_quoted(text, out);
}

static void
write_number(const char *text, GString *out)
{
    g_autofree char *number = number_portable(text);
    const char *exponent = strpbrk(number, "eE");

    if (!number_is_finite(number)) {
        g_string_append_printf(out, "%s%s", number[0] == '-' ? "-." : ".",
                               number + (number[0] == '-'));
    } else if (exponent == NULL) {
        g_string_append(out, number);
    } else {
        /* YAML 1.1 wants a point and a signed exponent. */
        g_string_append_printf(out, "%.*s%se%s%s", (int)(exponent - number), number,
                               strchr(number, '.') == NULL ? ".0" : "",
                               g_ascii_isdigit(exponent[1]) ? "+" : "", exponent + 1);
    }
}

bool
yaml_write_key(const char *key, bool in_brackets, GString *out)
{
    gsize start = out->len;

    write_string(key, in_brackets, out);
    if (out->len - start <= LONGEST_SIMPLE_KEY)
        return false;
    g_string_insert(out, (gssize)start, "? ");
    return true;
}

void
yaml_write_inline(const Node *node, bool in_brackets, GString *out)
{
    if (node_is(node, NODE_STRING)) {
        write_string(node->text, in_brackets, out);
    } else if (node_is(node, NODE_NUMBER)) {
        write_number(node->text, out);
    } else if (!node_is_container(node)) {
        g_string_append(out, node_is(node, NODE_BOOL) ? node->text : "null");
    } else {
        g_string_append_c(out, node->kind == NODE_MAP ? '{' : '[');
        for (guint i = 0; i < node_length(node); i++) {
            if (i > 0)
                g_string_append(out, ", ");
            if (node->kind == NODE_MAP) {
                yaml_write_key(node_at(node, i)->key, true, out);
                g_string_append(out, ": ");
            }
            yaml_write_inline(node_at(node, i), true, out);
        }
        g_string_append_c(out, node->kind == NODE_MAP ? '}' : ']');
    }
}

static void
indent(guint column, GString *out)
{
    for (guint i = 0; i < column; i++)
        g_string_append_c(out, ' ');
}

static bool
suits_literal(const Node *node)
{
    return node->kind == NODE_STRING && strchr(node->text, '\n') != NULL &&
           !g_ascii_isspace(node->text[0]) && !g_str_has_suffix(node->text, "\n\n") &&
           is_printable(node->text, "\n\t");
}

static void
write_literal(const char *text, guint column, GString *out)
{
    Slice rest = slice_of(text);
    Slice line;

    g_string_append(out, g_str_has_suffix(text, "\n") ? " |\n" : " |-\n");
    while (slice_next_line(&rest, &line)) {
        indent(line.size > 0 ? column : 0, out);
        string_append_slice(out, line);
        g_string_append_c(out, '\n');
    }
}

/* The cursor already stands in `column` for the first child. */
static void
write_children(const Node *node, guint column, const YamlLayout *layout, GString *out)
{
    for (guint i = 0; i < node_length(node); i++) {
        const Node *child = node_at(node, i);

        indent(i > 0 ? column : 0, out);
        if (node->kind == NODE_MAP && yaml_write_key(child->key, false, out)) {
            g_string_append_c(out, '\n');
            indent(column, out);
        }
        g_string_append_c(out, node->kind == NODE_MAP ? ':' : '-');

        if (layout->literal_text && suits_literal(child)) {
            write_literal(child->text, column + layout->step, out);
        } else if (node_length(child) == 0) {
            g_string_append_c(out, ' ');
            yaml_write_inline(child, false, out);
            g_string_append_c(out, '\n');
        } else if (node->kind == NODE_LIST) {
            g_string_append_c(out, ' ');
            write_children(child, column + 2, layout, out);
        } else {
            g_string_append_c(out, '\n');
            yaml_write_block(child, yaml_column_below(child, column, layout), layout, out);
        }
    }
}

guint
yaml_column_below(const Node *value, guint key_column, const YamlLayout *layout)
{
    return value->kind == NODE_LIST && layout->flush_lists ? key_column : key_column + layout->step;
}

void
yaml_write_block(const Node *node, guint column, const YamlLayout *layout, GString *out)
{
    indent(node_length(node) > 0 ? column : 0, out);
    write_children(node, column, layout, out);
}
