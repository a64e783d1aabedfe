#include "doc/yaml-repair.h"

#include "base/glob.h"
#include "doc/syntax.h"

#include <string.h>

/* Each level of repair reads its text again, so the levels are few. */
#define DEEPEST_REPAIR 8

/* One line, as "  key: value" or "  - value". */
typedef struct {
    Slice lead; /* Up to and with the colon or dash; empty if the line has neither. */
    Slice key;  /* Empty for a list item. */
    Slice value;
    size_t indent;
} Line;

typedef struct {
    GString *out;
    bool has_anchor; /* Until there is one, "*name" is text. */
} Repair;

static void repair_block(Repair *repair, Slice block, guint depth);

static bool
starts_with_any(Slice slice, const char *bytes)
{
    return slice.size > 0 && strchr(bytes, slice.data[0]) != NULL;
}

static bool
is_remark(Slice line)
{
    Slice content = slice_trim(line);

    return content.size == 0 || content.data[0] == '#';
}

static size_t
key_size(Slice text)
{
    size_t size = 0;

    if (starts_with_any(text, "\"'")) {
        const char *close = memchr(text.data + 1, text.data[0], text.size - 1);
        return close == NULL ? 0 : (size_t)(close - text.data) + 1;
    }
    while (size < text.size &&
           (g_ascii_isalnum(text.data[size]) || (guchar)text.data[size] > 0x7F ||
            strchr("_-.$", text.data[size]) != NULL))
        size++;
    return size;
}

static Line
split_line(Slice text)
{
    Line line = {0};

    while (starts_with_any(slice_after(text, line.indent), " \t"))
        line.indent++;

    Slice content = slice_after(text, line.indent);
    size_t key = key_size(content);
    size_t mark = key;
    while (starts_with_any(slice_after(content, mark), " \t"))
        mark++;

    if (slice_has_prefix(content, "- ") || slice_equal(content, slice_of("-"))) {
        line.lead = (Slice){text.data, line.indent + 1};
    } else if (key > 0 && slice_has_prefix(slice_after(content, mark), ":") &&
               !slice_has_prefix(slice_after(content, mark), "://")) {
        line.key = (Slice){content.data, key};
        line.lead = (Slice){text.data, line.indent + mark + 1};
    }
    line.value = slice_trim(slice_after(text, line.lead.size));
    return line;
}

static bool
has_key(const Line *line, const char *key)
{
    return line->key.size == strlen(key) &&
           g_ascii_strncasecmp(line->key.data, key, line->key.size) == 0;
}

/* These hold sentences, in which brackets and number signs are just text. */
static bool
is_prose(const Line *line)
{
    return has_key(line, "description") || has_key(line, "argument-hint");
}

static bool
is_colour(Slice value)
{
    for (size_t i = 1; i < value.size; i++) {
        if (!g_ascii_isxdigit(value.data[i]))
            return false;
    }
    return slice_has_prefix(value, "#") && (value.size == 4 || value.size == 7);
}

static bool
line_misleads(const Line *line)
{
    if (line->key.size == 0 || line->indent > 0)
        return false;
    if (!is_prose(line))
        return is_colour(line->value);
    if (starts_with_any(line->value, "[{"))
        return line->value.size > 2;

    const char *sign =
        starts_with_any(line->value, "\"'|>#") ? NULL : slice_find(line->value, " #");
    return sign != NULL && sign + 2 < line->value.data + line->value.size && sign[2] != ' ';
}

bool
header_starts_with_key(Slice header)
{
    Slice text;

    while (slice_next_line(&header, &text)) {
        if (!is_remark(text))
            return split_line(text).key.size > 0;
    }
    return false;
}

bool
header_misleads(Slice header)
{
    Slice text;

    while (slice_next_line(&header, &text)) {
        Line line = split_line(text);
        if (line_misleads(&line))
            return true;
    }
    return false;
}

static bool
is_yaml(Slice text)
{
    YamlOptions options = {.last_key_wins = true, .syntax_only = true};
    g_autoptr(Node) node = yaml_read(text, "", options, NULL);

    return node != NULL;
}

static Slice
without_quotes(Slice text)
{
    if (text.size < 2 || !starts_with_any(text, "\"'") || text.data[text.size - 1] != text.data[0])
        return text;

    /* In `"a" or "b"` the first quote is closed at the end of its word, and so wraps nothing. */
    const char *next = memchr(text.data + 1, text.data[0], text.size - 2);
    bool closes_early = next != NULL && next[-1] != ' ' && (next[1] == ' ' || next[1] == ',');
    return closes_early ? text : (Slice){text.data + 1, text.size - 2};
}

static Slice
without_comment(Slice text)
{
    const char *comment = slice_find(text, " # ");

    return comment == NULL ? text : slice_trim(slice_between(text.data, comment));
}

/* Joins the lines of a value with spaces, as YAML does. */
static GString *
fold_value(const Line *first, Slice rest)
{
    GString *value = g_string_new(NULL);
    Slice text = first->value;

    do {
        Slice words = is_prose(first) ? slice_trim(text) : without_comment(slice_trim(text));
        if (words.size == 0 || (text.data != first->value.data && is_remark(text)))
            continue;
        if (value->len > 0)
            g_string_append_c(value, ' ');
        string_append_slice(value, words);
    } while (slice_next_line(&rest, &text));
    return value;
}

/* `[*.c, *.h]` and `"*.c", "*.h"` are lists; anything else is text. */
static Node *
meant_value(const Line *line, const GString *folded)
{
    Slice value = slice_of_string(folded);
    bool bracketed = slice_has_prefix(value, "[") && g_str_has_suffix(folded->str, "]");
    bool quoted_items = starts_with_any(value, "\"'") && strchr(folded->str, ',') != NULL;

    if (is_prose(line) || !(bracketed || quoted_items))
        return node_new_take(NODE_STRING, slice_dup(without_quotes(value)));

    g_autofree char *inner = slice_dup(bracketed ? (Slice){value.data + 1, value.size - 2} : value);
    g_autoptr(GPtrArray) items = glob_split(inner);
    Node *list = node_new_list();
    for (guint i = 0; i < items->len; i++)
        node_append(
            list, node_new_take(NODE_STRING, slice_dup(without_quotes(slice_of(items->pdata[i])))));
    return list;
}

/* Whether the lines below a bare "key:" are a list or map rather than the text of its value. */
static bool
is_nested_block(const Line *line, Slice rest)
{
    Slice text;

    if (line->value.size > 0 && (line->value.data[0] != '#' || is_colour(line->value)))
        return false;
    while (!is_prose(line) && slice_next_line(&rest, &text)) {
        if (!is_remark(text))
            return split_line(text).lead.size > 0;
    }
    return false;
}

/* An alias, such as *defaults, cannot be tried apart from the entry that has its anchor. */
static bool
is_alias(const Repair *repair, Slice value)
{
    return repair->has_anchor && slice_has_prefix(value, "*") && value.size > 1 &&
           key_size(slice_after(value, 1)) == value.size - 1 &&
           memchr(value.data, '.', value.size) == NULL;
}

/* `rest` is the lines that continue `line`. */
static void
repair_entry(Repair *repair, const Line *line, Slice rest, guint depth)
{
    GString *out = repair->out;
    gsize start = out->len;

    string_append_slice(out, line->lead);
    g_string_append_c(out, ' ');
    gsize value_start = out->len;
    string_append_slice(out, line->value);
    g_string_append_c(out, '\n');
    string_append_slice(out, rest);

    bool valid = is_yaml((Slice){out->str + start, out->len - start});
    bool is_block_text = starts_with_any(line->value, "|>") && line->value.size <= 2;
    repair->has_anchor |= valid && slice_has_prefix(line->value, "&");
    if ((valid && !line_misleads(line)) || is_alias(repair, line->value) || is_block_text)
        return;

    g_string_truncate(out, value_start);
    if (is_nested_block(line, rest)) {
        g_string_append_c(out, '\n');
        repair_block(repair, rest, depth + 1);
        return;
    }

    g_autoptr(GString) folded = fold_value(line, rest);
    g_autoptr(Node) value = meant_value(line, folded);
    yaml_write_inline(value, false, out);
    g_string_append_c(out, '\n');
    for (Slice skipped; slice_next_line(&rest, &skipped);)
        g_string_append_c(out, '\n');
}

/* Takes from `block` the lines up to the next sibling of `first`. */
static Slice
take_continuation(Slice *block, const Line *first)
{
    Slice taken = {block->data, 0};
    Slice ahead = *block;
    Slice text;

    while (slice_next_line(&ahead, &text)) {
        Line line = split_line(text);
        bool is_sibling = line.key.size > 0 || (line.lead.size > 0 && first->key.size == 0);
        /* After a value, one stray space before a key is a slip and not a continuation. */
        size_t slack = first->key.size > 0 && first->value.size > 0 &&
                       !starts_with_any(first->value, "|>[{#&");
        if (is_sibling && line.indent <= first->indent + slack)
            break;
        *block = ahead;
        taken.size = (size_t)(ahead.data - taken.data);
    }
    return taken;
}

static void
repair_block(Repair *repair, Slice block, guint depth)
{
    GString *out = repair->out;
    size_t indent = G_MAXSIZE;
    Slice text;

    while (slice_next_line(&block, &text)) {
        Line line = split_line(text);
        /* "- name: x" opens a map, whose first key this repair would take for text. */
        bool opens_map = line.key.size == 0 && slice_find(line.value, ": ") != NULL &&
                         split_line(line.value).key.size > 0;
        if (line.lead.size == 0 || opens_map || depth > DEEPEST_REPAIR) {
            string_append_slice(out, text);
            g_string_append_c(out, '\n');
            indent = G_MAXSIZE;
            continue;
        }
        indent = MIN(indent, line.indent);
        line.lead = slice_after(line.lead, line.indent - indent);
        line.indent = indent;
        repair_entry(repair, &line, take_continuation(&block, &line), depth);
    }
}

/* Gives every line an LF and spaces for the tabs that indent it. Text pasted from a web page has
 * no-break spaces, which become plain ones. */
static char *
with_plain_spaces(Slice header)
{
    g_autoptr(GString) out = g_string_sized_new(header.size);
    Slice text;

    while (slice_next_line(&header, &text)) {
        for (; starts_with_any(text, " \t"); text = slice_after(text, 1))
            g_string_append(out, text.data[0] == '\t' ? "    " : " ");
        string_append_slice(out, text);
        g_string_append_c(out, '\n');
    }

    g_auto(GStrv) pieces = g_strsplit(out->str, "\u00A0", -1);
    return g_strjoinv(" ", pieces);
}

GString *
header_repair(Slice header)
{
    g_autofree char *spaced = with_plain_spaces(header);
    Repair repair = {.out = g_string_sized_new(header.size)};

    repair_block(&repair, slice_of(spaced), 0);
    return repair.out;
}
