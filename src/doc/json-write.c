#include "doc/number.h"
#include "doc/syntax.h"

static void
write_scalar(const Node *node, GString *out)
{
    if (node_is(node, NODE_STRING)) {
        write_quoted(node->text, out);
    } else if (node_is(node, NODE_NUMBER)) {
        g_autofree char *number = number_portable(node->text);
        g_string_append(out, number_is_finite(number) ? number : "null");
    } else {
        g_string_append(out, node_is(node, NODE_BOOL) ? node->text : "null");
    }
}

static void
start_line(const JsonLayout *layout, guint depth, GString *out)
{
    g_string_append_c(out, '\n');
    g_string_append(out, layout->margin);
    for (guint i = 0; i < depth; i++)
        g_string_append(out, layout->step);
}

static void
write_value(const Node *node, const JsonLayout *layout, guint depth, GString *out)
{
    if (!node_is_container(node)) {
        write_scalar(node, out);
        return;
    }

    bool is_map = node->kind == NODE_MAP;
    bool on_lines = layout->step != NULL && node_length(node) > 0;
    g_string_append_c(out, is_map ? '{' : '[');
    for (guint i = 0; i < node_length(node); i++) {
        if (i > 0)
            g_string_append(out, on_lines || layout->tight ? "," : ", ");
        if (on_lines)
            start_line(layout, depth + 1, out);
        if (is_map) {
            write_quoted(node_at(node, i)->key, out);
            g_string_append(out, layout->tight ? ":" : ": ");
        }
        write_value(node_at(node, i), layout, depth + 1, out);
    }
    if (on_lines && layout->trailing_commas)
        g_string_append_c(out, ',');
    if (on_lines)
        start_line(layout, depth, out);
    g_string_append_c(out, is_map ? '}' : ']');
}

void
json_write(const Node *node, const JsonLayout *layout, GString *out)
{
    write_value(node, layout, 0, out);
}

void
json_write_compact(const Node *node, GString *out)
{
    json_write(node, &(JsonLayout){.tight = true}, out);
}
