#include "doc/number.h"
#include "doc/syntax.h"

#include <string.h>

static void
write_key(const char *key, GString *out)
{
    const char *at = key;

    while (g_ascii_isalnum(*at) || *at == '_' || *at == '-')
        at++;
    if (at > key && *at == '\0')
        g_string_append(out, key);
    else
        write_quoted(key, out);
}

char *
toml_path_join(const char *path, const char *key)
{
    GString *joined = g_string_new(path);

    if (joined->len > 0)
        g_string_append_c(joined, '.');
    write_key(key, joined);
    return g_string_free(joined, FALSE);
}

/* Only a quote that could run into the closing ones is escaped, to keep prose readable. */
static void
write_multiline(const char *text, GString *out)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    g_string_append(out, "\"\"\"\n");
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        const char *plain = at;

        while (*at >= ' ' && *at <= '~' && *at != '\\' && *at != '"')
            at++;
        g_string_append_len(out, plain, at - plain);
        if (*at == '\0')
            break;
        gunichar character = g_utf8_get_char(at);
        if (character == '\\' || (character == '"' && (at[1] == '"' || at[1] == '\0')))
            g_string_append_c(out, '\\');
        if (needs_escape(character) && character != '\n' && character != '\t')
            g_string_append_printf(out, "\\u%04x", character);
        else if (character < 0x80)
            g_string_append_c(out, *at);
        else
            g_string_append_unichar(out, character);
    }
    g_string_append(out, "\"\"\"");
}

static void
write_number(const char *text, GString *out)
{
    g_autofree char *number = number_portable(text);

    g_string_append(out, number);
    /* An integer past 64 bits can only be a float. */
    if (toml_word_kind(number) != NODE_NUMBER)
        g_string_append(out, ".0");
}

void
toml_write_inline(const Node *node, GString *out)
{
    bool is_map = node->kind == NODE_MAP;
    bool empty = true;

    if (node->kind == NODE_STRING)
        write_quoted(node->text, out);
    else if (node->kind == NODE_NUMBER)
        write_number(node->text, out);
    else if (node->kind == NODE_BOOL)
        g_string_append(out, node->text);
    if (!node_is_container(node))
        return;

    g_string_append_c(out, is_map ? '{' : '[');
    for (guint i = 0; i < node_length(node); i++) {
        if (node_is(node_at(node, i), NODE_NULL))
            continue;
        g_string_append(out, !empty ? ", " : is_map ? " " : "");
        (is_map ? toml_write_pair : toml_write_inline)(node_at(node, i), out);
        empty = false;
    }
    g_string_append(out, !is_map ? "]" : empty ? "}" : " }");
}

static void
start_pair(const Node *node, GString *out)
{
    write_key(node->key, out);
    g_string_append(out, " = ");
}

void
toml_write_pair(const Node *node, GString *out)
{
    start_pair(node, out);
    toml_write_inline(node, out);
}

bool
toml_takes_header(const Node *node)
{
    if (node->kind != NODE_LIST)
        return node->kind == NODE_MAP;
    for (guint i = 0; i < node_length(node); i++) {
        if (!node_is(node_at(node, i), NODE_MAP))
            return false;
    }
    return node_length(node) > 0;
}

void
toml_write_pairs(const Node *table, const char *margin, GString *out)
{
    for (guint i = 0; i < node_length(table); i++) {
        const Node *child = node_at(table, i);
        if (child->kind == NODE_NULL || toml_takes_header(child))
            continue;
        g_string_append(out, margin);
        start_pair(child, out);
        if (child->kind == NODE_STRING && strchr(child->text, '\n') != NULL)
            write_multiline(child->text, out);
        else
            toml_write_inline(child, out);
        g_string_append_c(out, '\n');
    }
}

static bool
has_only_subtables(const Node *table)
{
    for (guint i = 0; i < node_length(table); i++) {
        if (!toml_takes_header(node_at(table, i)))
            return false;
    }
    return node_length(table) > 0;
}

void
toml_write_table_list(const Node *list, const char *path, GString *out)
{
    for (guint i = 0; i < node_length(list); i++) {
        g_string_append_printf(out, "\n[[%s]]\n", path);
        toml_write_pairs(node_at(list, i), "", out);
        toml_write_subtables(node_at(list, i), path, out);
    }
}

void
toml_write_subtables(const Node *table, const char *path, GString *out)
{
    for (guint i = 0; i < node_length(table); i++) {
        const Node *child = node_at(table, i);
        if (!toml_takes_header(child))
            continue;

        g_autofree char *child_path = toml_path_join(path, child->key);
        if (child->kind == NODE_LIST) {
            toml_write_table_list(child, child_path, out);
            continue;
        }
        if (!has_only_subtables(child))
            g_string_append_printf(out, "\n[%s]\n", child_path);
        toml_write_pairs(child, "", out);
        toml_write_subtables(child, child_path, out);
    }
}
