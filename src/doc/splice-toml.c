/* Splices among TOML's lines. A new table comes with one empty line before it, and a removed one
 * takes one along. */
#include "doc/lines.h"
#include "doc/splice.h"
#include "doc/syntax.h"

static void
remove_header(Splicer *splicer, const Node *table)
{
    Slice text = splicer->text;

    splice(splicer, include_empty_line_before(text, line_start(text, table->key_span.start)),
           next_line_start(text, table->key_span.end), "");
}

static void
remove_lines(Splicer *splicer, const Node *node)
{
    if (node->style == STYLE_INLINE) {
        splice(splicer, line_start(splicer->text, node->key_span.start),
               next_line_start(splicer->text, node->span.end), "");
        return;
    }
    if (node->style == STYLE_TABLE)
        remove_header(splicer, node);
    for (guint i = 0; i < node_length(node); i++)
        remove_lines(splicer, node_at(node, i));
}

/* The header or pair that comes last of all that make up `node`, or NULL for an empty root.
 * Without `subtables`, only those in the node's own run of lines count. */
static const Node *
last_line_of(const Node *node, bool subtables)
{
    const Node *last = node->key_span.end > 0 ? node : NULL;

    for (guint i = 0; node->style != STYLE_INLINE && i < node_length(node); i++) {
        const Node *child = node_at(node, i);
        if (!subtables && child->style != STYLE_INLINE && child->style != STYLE_DOTTED)
            continue;
        const Node *line = last_line_of(child, subtables);
        if (line != NULL && (last == NULL || line->span.end > last->span.end))
            last = line;
    }
    return last;
}

/* The top of the file, or the end of an opening comment that is not about the first table. */
static size_t
top_of_file(Slice text)
{
    size_t offset = 0;

    while (offset < text.size && text.data[offset] == '#')
        offset = next_line_start(text, offset);

    bool is_directive = slice_has_prefix(text, "#:schema");
    if (offset == text.size || ending_at(text, offset) > 0)
        return offset;
    return is_directive ? next_line_start(text, 0) : 0;
}

/* `prefix` is the dotted key by which the lines of a STYLE_DOTTED table name it. */
static void
add_pairs(Splicer *splicer, const Change *change, const char *prefix)
{
    const Node *last = last_line_of(change->node, false);
    g_autofree char *margin = margin_at(splicer->text, last != NULL ? last->key_span.start : 0);
    g_autoptr(GString) out = g_string_new(NULL);

    if (change->node->style != STYLE_DOTTED)
        toml_write_pairs(change->added, margin, out);
    for (guint i = 0; change->node->style == STYLE_DOTTED && i < node_length(change->added); i++) {
        g_string_append_printf(out, "%s%s.", margin, prefix);
        toml_write_pair(node_at(change->added, i), out);
        g_string_append_c(out, '\n');
    }

    size_t offset =
        last != NULL ? next_line_start(splicer->text, last->span.end) : top_of_file(splicer->text);
    splice(splicer, offset, offset, out->str);
}

static void
add_tables(Splicer *splicer, const Change *change, const char *path)
{
    g_autoptr(GString) out = g_string_new(NULL);

    if (change->node->style == STYLE_IMPLIED)
        toml_write_pairs(change->added, "", out);
    if (out->len > 0) {
        g_autofree char *header = g_strdup_printf("\n[%s]\n", path);
        g_string_prepend(out, header);
        if (traces_get(splicer->traces, change->path) == NULL)
            traces_set(splicer->traces, change->path, TRACE_IMPLIED);
    }
    if (change->node->style == STYLE_TABLE_LIST)
        toml_write_table_list(change->added, path, out);
    else
        toml_write_subtables(change->added, path, out);

    size_t offset =
        change->parent == NULL
            ? splicer->text.size
            : next_line_start(splicer->text, last_line_of(change->node, true)->span.end);
    splice(splicer, offset, offset, out->str);
}

/* Whether the header was added for pairs that are all gone now. */
static bool
header_is_spent(const Splicer *splicer, const Change *change)
{
    if (!traces_say(splicer->traces, change->path, TRACE_IMPLIED) ||
        change->node->style != STYLE_TABLE || change->parent == NULL)
        return false;
    for (guint i = 0; i < node_length(change->node); i++) {
        NodeStyle style = node_at(change->node, i)->style;
        if ((style == STYLE_INLINE || style == STYLE_DOTTED) && !change_removes(change, i))
            return false;
    }
    for (guint i = 0; i < node_length(change->added); i++) {
        if (!toml_takes_header(node_at(change->added, i)))
            return false;
    }
    return true;
}

/* `path` names the table in a header, and `prefix` in the lines under the nearest header. */
static void
splice_table(Splicer *splicer, const Change *change, const char *path, const char *prefix)
{
    NodeStyle style = change->node->style;

    for (guint i = 0; i < node_length(change->node); i++) {
        const Change *below = change_below(change, i);
        const Node *child = node_at(change->node, i);
        if (below == NULL)
            continue;
        if (below->removed) {
            remove_lines(splicer, child);
        } else if (child->style == STYLE_INLINE) {
            splice_inline(splicer, below);
        } else if (child->key == NULL) {
            splice_table(splicer, below, path, "");
        } else {
            g_autofree char *child_path = toml_path_join(path, child->key);
            g_autofree char *child_prefix = toml_path_join(prefix, child->key);
            splice_table(splicer, below, child_path,
                         child->style == STYLE_DOTTED ? child_prefix : "");
        }
    }
    if (header_is_spent(splicer, change)) {
        remove_header(splicer, change->node);
        traces_set(splicer->traces, change->path, NULL);
    }
    if (node_length(change->added) > 0 && (style == STYLE_TABLE || style == STYLE_DOTTED))
        add_pairs(splicer, change, prefix);
    if (node_length(change->added) > 0 && style != STYLE_DOTTED)
        add_tables(splicer, change, path);
}

void
splice_toml(Splicer *splicer, const Change *root)
{
    if (root->replacement == NULL) {
        splice_table(splicer, root, "", "");
        return;
    }

    g_autoptr(GString) out = document_text(FORMAT_TOML, root->replacement);
    for (guint i = 0; i < node_length(root->node); i++)
        remove_lines(splicer, node_at(root->node, i));
    splice(splicer, splicer->text.size, splicer->text.size, out->str);
}
