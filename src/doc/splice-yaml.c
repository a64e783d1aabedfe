/* Splices among YAML's indented lines. Text is always written quoted on one line, because a block
 * scalar could swallow a comment below it. */
#include "doc/lines.h"
#include "doc/splice.h"
#include "doc/syntax.h"

static void splice_block(Splicer *splicer, const Change *change, const YamlLayout *layout);

static guint
column_of(Slice text, const Node *child)
{
    return (guint)(child->key_span.start - line_start(text, child->key_span.start));
}

/* Takes the layout from the first map and the first list that stand under a key. */
static void
learn_layout(Slice text, const Node *node, YamlLayout *layout, bool *list_seen)
{
    for (guint i = 0; i < node_length(node) && !(layout->step > 0 && *list_seen); i++) {
        const Node *child = node_at(node, i);
        if (child->style != STYLE_BLOCK || node_length(child) == 0)
            continue;

        guint outer = column_of(text, child);
        guint inner = column_of(text, node_at(child, 0));
        if (node->kind == NODE_MAP && inner > outer && layout->step == 0)
            layout->step = inner - outer;
        if (node->kind == NODE_MAP && child->kind == NODE_LIST && !*list_seen) {
            layout->flush_lists = inner == outer;
            *list_seen = true;
        }
        learn_layout(text, child, layout, list_seen);
    }
}

static Span
lines_of(Slice text, const Node *child)
{
    size_t start = child->key_span.start;

    return (Span){starts_line(text, start) ? skip_spaces_back(text, start) : start,
                  next_line_start(text, child->span.end)};
}

static void
remove_children(Splicer *splicer, const Node *node)
{
    for (guint i = 0; i < node_length(node); i++) {
        Span lines = lines_of(splicer->text, node_at(node, i));
        splice(splicer, lines.start, lines.end, "");
    }
}

/* A block that starts where the cursor stands, in `column`, and leaves its last line open. */
static void
write_open_block(const Node *node, guint column, const YamlLayout *layout, GString *out)
{
    gsize start = out->len;

    yaml_write_block(node, column, layout, out);
    g_string_erase(out, (gssize)start, column);
    g_string_truncate(out, out->len - 1);
}

static void
replace_with_inline(Splicer *splicer, const Change *change)
{
    const Node *old = change->node;
    size_t start = change_value_start(change, splicer->text);
    size_t end = old->span.end;
    g_autoptr(GString) out = g_string_new(change->spelling);

    if (change->spelling == NULL)
        yaml_write_inline(change->replacement, false, out);
    if (old->style == STYLE_BLOCK && old->key != NULL) {
        remove_children(splicer, old);
        end = start;
    }
    if (old->style != STYLE_BLOCK && old->span.start < end && change->spelling == NULL)
        start = old->span.start;
    else if (out->len > 0 && !g_ascii_isspace(out->str[0]))
        g_string_prepend_c(out, ' ');
    splice_verbatim(splicer, start, end, out->str);
}

static void
replace_with_block(Splicer *splicer, const Change *change, const YamlLayout *layout)
{
    const Node *old = change->node;
    guint column = column_of(splicer->text, old);
    size_t start = change_value_start(change, splicer->text);
    g_autoptr(GString) out = g_string_new(NULL);

    if (old->key == NULL) {
        g_string_append_c(out, ' ');
        write_open_block(change->replacement, column + 2, layout, out);
        splice(splicer, start, old->span.end, out->str);
        return;
    }
    if (old->style == STYLE_BLOCK)
        remove_children(splicer, old);
    else
        splice(splicer, start, old->span.end, "");

    size_t below =
        next_line_start(splicer->text, old->style == STYLE_BLOCK ? start : old->span.end);
    yaml_write_block(change->replacement, yaml_column_below(change->replacement, column, layout),
                     layout, out);
    splice(splicer, below, below, out->str);
}

static void
splice_child(Splicer *splicer, const Change *change, const YamlLayout *layout)
{
    if (node_length(change->replacement) > 0)
        replace_with_block(splicer, change, layout);
    else if (change->replacement != NULL)
        replace_with_inline(splicer, change);
    else if (change->node->style == STYLE_BLOCK)
        splice_block(splicer, change, layout);
    else if (change->node->style == STYLE_INLINE)
        splice_inline(splicer, change);
}

/* A block scalar that ends the file without a newline would gain one from a line below it. */
static bool
ends_in_open_text(const Splicer *splicer, const Node *node)
{
    while (node->style == STYLE_BLOCK && node_length(node) > 0)
        node = node_at(node, node_length(node) - 1);

    const char *source = splicer->text.data + node->span.start;
    return splicer->open_end && node->kind == NODE_STRING && (*source == '|' || *source == '>') &&
           next_line_start(splicer->text, node->span.end) == splicer->text.size;
}

static void
add_children(Splicer *splicer, const Change *change, const YamlLayout *layout, bool after_dash)
{
    const Node *node = change->node;
    const Node *last = node_at(node, node_length(node) - 1);
    guint column = column_of(splicer->text, last);
    size_t offset = next_line_start(splicer->text, node->span.end);
    g_autoptr(GString) out = g_string_new(NULL);

    if (node->kind == NODE_MAP && ends_in_open_text(splicer, node) &&
        starts_line(splicer->text, last->key_span.start))
        offset = lines_of(splicer->text, last).start;
    yaml_write_block(change->added, column, layout, out);
    splice(splicer, offset, offset, out->str + (after_dash ? column : 0));
}

static void
splice_block(Splicer *splicer, const Change *change, const YamlLayout *layout)
{
    const Node *node = change->node;
    Slice text = splicer->text;

    if (node_length(node) == 0)
        return;

    /* When the first child shares its line with a dash and goes, the next takes its place. */
    bool after_dash = !starts_line(text, node_at(node, 0)->key_span.start);
    for (guint i = 0; i < node_length(node); i++) {
        const Node *next = node_at(node, i + 1);
        if (!change_removes(change, i)) {
            after_dash = false;
            if (change_below(change, i) != NULL)
                splice_child(splicer, change_below(change, i), layout);
            continue;
        }

        Span lines = lines_of(text, node_at(node, i));
        if (after_dash && next != NULL) {
            lines.end = skip_spaces(text, lines.end);
            after_dash = lines.end == next->key_span.start;
        }
        splice(splicer, lines.start, lines.end, "");
    }
    if (node_length(change->added) > 0)
        add_children(splicer, change, layout, after_dash);
}

static void
replace_root(Splicer *splicer, const Change *root, const YamlLayout *layout)
{
    Slice text = splicer->text;
    bool absent = root->node->style == STYLE_ABSENT;
    Span span = absent ? (Span){text.size, text.size} : root->node->span;
    bool has_own_lines =
        line_start(text, span.start) == span.start && (absent || ending_at(text, span.end) > 0);
    g_autoptr(GString) out = g_string_new(NULL);

    if (node_length(root->replacement) > 0 && has_own_lines)
        write_open_block(root->replacement, 0, layout, out);
    else
        yaml_write_inline(root->replacement, false, out);
    if (absent)
        g_string_append_c(out, '\n');
    splice(splicer, span.start, span.end, out->str);
}

void
splice_yaml(Splicer *splicer, const Change *root)
{
    const Node *node = root->node;
    YamlLayout layout = {0};
    bool list_seen = false;

    learn_layout(splicer->text, node, &layout, &list_seen);
    if (layout.step == 0)
        layout.step = 2;

    if (root->removed)
        splice(splicer, node->span.start, node->span.end, "");
    else if (root->replacement != NULL && root->spelling == NULL)
        replace_root(splicer, root, &layout);
    else if (root->replacement != NULL || node->style == STYLE_INLINE)
        splice_inline(splicer, root);
    else
        splice_block(splicer, root, &layout);
}
