/* Splices within brackets: all of JSON, TOML's arrays and inline tables, and YAML's flow style. */
#include "doc/lines.h"
#include "doc/splice.h"
#include "doc/syntax.h"

#include <string.h>

/* What stands between two commas. */
typedef struct {
    Span span;
    size_t comma; /* The offset of the comma after it, or 0. */
    bool removed;
} Entry;

typedef struct {
    const Node *node;
    char *prefix; /* The dotted key of its TOML table within the brackets, or "". */
} Addition;

typedef struct {
    const Node *node;
    GArray *entries;
    GArray *additions;
} Brackets;

static char
byte_at(const Splicer *splicer, size_t offset)
{
    if (offset >= splicer->text.size)
        return '\0';
    return splicer->text.data[offset];
}

/* The end of the comment at `offset`, short of any line end; `offset` if there is none. */
static size_t
skip_comment(const Splicer *splicer, size_t offset)
{
    Slice text = splicer->text;

    if (byte_at(splicer, offset) != (splicer->format == FORMAT_JSON ? '/' : '#'))
        return offset;
    if (splicer->format == FORMAT_JSON && byte_at(splicer, offset + 1) == '*') {
        const char *end = slice_find((Slice){text.data + offset + 2, text.size - offset - 2}, "*/");
        return end == NULL ? text.size : (size_t)(end - text.data) + 2;
    }
    while (offset < text.size && text.data[offset] != '\r' && text.data[offset] != '\n')
        offset++;
    return offset;
}

/* Steps over spaces and comments, up to the end of the line at most. */
static size_t
skip_remarks(const Splicer *splicer, size_t offset)
{
    for (size_t last = G_MAXSIZE; last != offset;) {
        last = offset;
        offset = skip_comment(splicer, skip_spaces(splicer->text, offset));
    }
    return offset;
}

static size_t
comma_after(const Splicer *splicer, size_t offset)
{
    offset = skip_remarks(splicer, offset);
    while (g_ascii_isspace(byte_at(splicer, offset)))
        offset = skip_remarks(splicer, offset + 1);
    return byte_at(splicer, offset) == ',' ? offset : 0;
}

/* `margin` is NULL for a value that must stay on one line. */
static void
write_value(const Splicer *splicer, const Node *node, const char *margin, GString *out)
{
    JsonLayout layout = {margin, margin != NULL ? splicer->step : NULL, splicer->tight,
                         splicer->trailing_commas};

    if (splicer->format == FORMAT_JSON)
        json_write(node, &layout, out);
    else if (splicer->format == FORMAT_TOML)
        toml_write_inline(node, out);
    else
        yaml_write_inline(node, true, out);
}

static void
write_addition(const Splicer *splicer, const Addition *addition, const char *margin, GString *out)
{
    const char *key = addition->node->key;

    if (key != NULL && splicer->format == FORMAT_TOML) {
        g_autofree char *path = toml_path_join(addition->prefix, key);
        g_string_append_printf(out, "%s = ", path);
    } else if (key != NULL) {
        if (splicer->format == FORMAT_JSON)
            write_quoted(key, out);
        else
            yaml_write_key(key, true, out);
        g_string_append(out, splicer->tight ? ":" : ": ");
    }
    write_value(splicer, addition->node, margin, out);
}

/* Lists what the brackets hold and will gain, looking through TOML's dotted keys, and splices the
 * values that change. `change` is NULL if `node` is left alone or `removed`. */
static void
gather(Splicer *splicer, Brackets *brackets, const Node *node, const Change *change,
       const char *prefix, bool removed)
{
    for (guint i = 0; i < node_length(node); i++) {
        const Node *child = node_at(node, i);
        bool goes = removed || change_removes(change, i);
        const Change *below = goes ? NULL : change_below(change, i);
        if (child->style == STYLE_DOTTED) {
            g_autofree char *path = toml_path_join(prefix, child->key);
            gather(splicer, brackets, child, below, path, goes);
            continue;
        }

        Entry entry = {
            {entry_start(child), child->span.end}, comma_after(splicer, child->span.end), goes};
        g_array_append_val(brackets->entries, entry);
        if (below != NULL)
            splice_inline(splicer, below);
    }
    for (guint i = 0; change != NULL && i < node_length(change->added); i++) {
        Addition addition = {node_at(change->added, i), g_strdup(prefix)};
        g_array_append_val(brackets->additions, addition);
    }
}

static bool
is_closer(char byte)
{
    return byte == '}' || byte == ']';
}

/* Removes an entry, its comma, and the space or line break that set it apart. */
static void
remove_entry(Splicer *splicer, const Entry *entry, bool follows_entry, bool follows_comment)
{
    Slice text = splicer->text;
    Span cut = entry->span;

    if (entry->comma == skip_spaces(text, cut.end))
        cut.end = entry->comma + 1;
    else if (entry->comma != 0)
        splice(splicer, entry->comma, entry->comma + 1, "");

    size_t before = skip_spaces_back(text, cut.start);
    size_t after = skip_spaces(text, cut.end);
    bool closes = is_closer(byte_at(splicer, after));
    bool first_on_line = starts_line(text, cut.start);
    if (first_on_line && (ending_at(text, after) > 0 || (closes && !follows_comment)))
        cut.start = before - ending_before(text, before);
    else if (follows_entry && !first_on_line)
        cut.start = before;
    else if (!closes && byte_at(splicer, after) != '#')
        cut.end = after;
    splice(splicer, cut.start, cut.end, "");
}

static bool
has_line_comment(const Splicer *splicer, size_t start, size_t end)
{
    Slice gap = {splicer->text.data + start, end > start ? end - start : 0};

    return slice_find(gap, splicer->format == FORMAT_JSON ? "//" : "#") != NULL;
}

/* Removes entries and sets the commas of the others. Returns whether any stays. */
static bool
splice_entries(Splicer *splicer, const Brackets *brackets, bool comma_at_end)
{
    const Entry *entries = (const Entry *)(void *)brackets->entries->data;
    const Entry *kept = NULL;
    size_t done = brackets->node->span.start;
    bool follows_comment = false;

    for (guint i = 0; i < brackets->entries->len; i++) {
        follows_comment =
            entries[i].removed &&
            (follows_comment || has_line_comment(splicer, done, entries[i].span.start));
        if (entries[i].removed)
            remove_entry(splicer, &entries[i], kept != NULL, follows_comment);
        else
            kept = &entries[i];
        done = entries[i].span.end;
    }
    if (kept != NULL && kept->comma == 0 && comma_at_end)
        splice(splicer, kept->span.end, kept->span.end, ",");
    else if (kept != NULL && kept->comma != 0 && !comma_at_end)
        splice(splicer, kept->comma, kept->comma + 1, "");
    return kept != NULL;
}

/* Where new entries go: after the last one, and after its comment if they get their own lines. */
static size_t
insertion_point(const Splicer *splicer, const Node *node, const Entry *last, bool on_lines)
{
    if (last == NULL) {
        size_t offset = node->span.end - 1;
        while (offset > 0 && g_ascii_isspace(splicer->text.data[offset - 1]))
            offset--;
        return offset;
    }

    size_t offset = last->comma != 0 ? last->comma + 1 : last->span.end;
    size_t line_end = skip_remarks(splicer, offset);
    return on_lines && ending_at(splicer->text, line_end) > 0 ? line_end : offset;
}

/* The margin of new entries, or NULL if they join the line of the last one. */
static char *
margin_for_additions(const Splicer *splicer, const Node *node, const Entry *last)
{
    if (last != NULL)
        return starts_line(splicer->text, last->span.start)
                   ? margin_at(splicer->text, last->span.start)
                   : NULL;

    /* Empty brackets are only spliced into when they hold a comment. */
    g_autofree char *outer = margin_at(splicer->text, entry_start(node));
    return g_strconcat(outer, splicer->step, NULL);
}

static void
splice_brackets(Splicer *splicer, const Brackets *brackets)
{
    guint count = brackets->entries->len;
    const Entry *last = count > 0 ? &g_array_index(brackets->entries, Entry, count - 1) : NULL;
    bool trailing_comma = last != NULL && last->comma != 0;
    bool any_stays =
        splice_entries(splicer, brackets, trailing_comma || brackets->additions->len > 0);

    if (brackets->additions->len == 0)
        return;

    g_autofree char *margin = margin_for_additions(splicer, brackets->node, last);
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < brackets->additions->len; i++) {
        if (margin != NULL)
            g_string_append_printf(out, "\n%s", margin);
        else if (!splicer->tight && (any_stays || i > 0))
            g_string_append_c(out, ' ');
        write_addition(splicer, &g_array_index(brackets->additions, Addition, i), margin, out);
        if (trailing_comma || i + 1 < brackets->additions->len)
            g_string_append_c(out, ',');
    }
    size_t offset = insertion_point(splicer, brackets->node, last, margin != NULL);
    splice(splicer, offset, offset, out->str);
}

static void
replace_value(Splicer *splicer, const Change *change)
{
    const Node *node = change->node;

    if (change->spelling != NULL) {
        splice_verbatim(splicer, node->span.start, node->span.end, change->spelling);
        return;
    }

    bool on_lines = change->parent == NULL || starts_line(splicer->text, entry_start(node));
    g_autofree char *margin = on_lines ? margin_at(splicer->text, entry_start(node)) : NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    write_value(splicer, change->replacement, margin, out);
    splice(splicer, node->span.start, node->span.end, out->str);
}

static int
compare_entries(const void *a, const void *b)
{
    size_t first = ((const Entry *)a)->span.start;
    size_t second = ((const Entry *)b)->span.start;

    return (first > second) - (first < second);
}

static void
addition_clear(void *addition)
{
    g_free(((Addition *)addition)->prefix);
}

void
splice_inline(Splicer *splicer, const Change *change)
{
    if (change->replacement != NULL) {
        replace_value(splicer, change);
        return;
    }
    if (!node_is_container(change->node))
        return;

    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GArray) additions = g_array_new(FALSE, FALSE, sizeof(Addition));
    Brackets brackets = {change->node, entries, additions};
    g_array_set_clear_func(additions, addition_clear);
    gather(splicer, &brackets, change->node, change, "", false);
    g_array_sort(entries, compare_entries);
    splice_brackets(splicer, &brackets);
}

static void
learn_json_habits(Splicer *splicer, const Node *root)
{
    const Node *first = node_at(root, 0);

    if (first == NULL)
        return;

    g_autofree char *margin = margin_at(splicer->text, entry_start(first));
    if (margin[0] != '\0') {
        g_free(splicer->step);
        splicer->step = g_steal_pointer(&margin);
    }
    splicer->tight = first->key != NULL && first->span.start == first->key_span.end + 1;
    splicer->trailing_commas =
        comma_after(splicer, node_at(root, node_length(root) - 1)->span.end) != 0;
}

void
splice_json(Splicer *splicer, const Change *root)
{
    Span span = root->node->span;

    learn_json_habits(splicer, root->node);
    if (root->removed) {
        splice(splicer, span.start, span.end + ending_at(splicer->text, span.end), "");
    } else if (root->node->style != STYLE_ABSENT) {
        splice_inline(splicer, root);
    } else if (root->replacement != NULL) {
        g_autoptr(GString) out = document_text(FORMAT_JSON, root->replacement);
        splice(splicer, splicer->text.size, splicer->text.size, out->str);
    }
}
