/* YAML 1.2's core schema, over libyaml's events. */
#include "base/limits.h"
#include "doc/syntax.h"

#include <string.h>
#include <yaml.h>

/* What a node is charged against the expansion limit besides its text: roughly its memory. */
#define NODE_COST 192

typedef struct {
    Slice text;
    const char *name;
    YamlOptions options;
    GError **error;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t characters; /* libyaml counts characters; this many lie before byte `offset`. */
    size_t offset;
    GHashTable *anchors; /* Name to Node. */
    GPtrArray *retired;  /* Nodes that are not in the tree, but that an anchor may point into. */
    guint64 expanded;
    guint values;
} Reader;

static Node *read_node(Reader *reader, guint depth);

static bool
is_one_of(const char *text, const char *a, const char *b, const char *c)
{
    return strcmp(text, a) == 0 || strcmp(text, b) == 0 || strcmp(text, c) == 0;
}

static bool
consists_of(const char *text, const char *alphabet)
{
    return text[0] != '\0' && text[strspn(text, alphabet)] == '\0';
}

static bool
is_number(const char *text)
{
    if (g_str_has_prefix(text, "0x"))
        return consists_of(text + 2, G_CSET_DIGITS "abcdefABCDEF");
    if (g_str_has_prefix(text, "0o"))
        return consists_of(text + 2, "01234567");
    if (is_one_of(text, ".nan", ".NaN", ".NAN"))
        return true;

    const char *at = text + (text[0] == '-' || text[0] == '+');
    if (is_one_of(at, ".inf", ".Inf", ".INF"))
        return true;
    if (!g_ascii_isdigit(at[at[0] == '.']))
        return false;
    at += strspn(at, G_CSET_DIGITS);
    if (*at == '.')
        at += 1 + strspn(at + 1, G_CSET_DIGITS);
    if (*at == 'e' || *at == 'E')
        return consists_of(at + 1 + (at[1] == '-' || at[1] == '+'), G_CSET_DIGITS);
    return *at == '\0';
}

NodeKind
yaml_plain_kind(const char *text)
{
    if (text[0] == '\0' || strcmp(text, "~") == 0 || is_one_of(text, "null", "Null", "NULL"))
        return NODE_NULL;
    if (is_one_of(text, "true", "True", "TRUE") || is_one_of(text, "false", "False", "FALSE"))
        return NODE_BOOL;
    return !g_ascii_isalpha(text[0]) && is_number(text) ? NODE_NUMBER : NODE_STRING;
}

/* Marks come almost in order, so moving one cursor keeps the conversion linear. */
static size_t
offset_of(Reader *reader, yaml_mark_t mark)
{
    const char *data = reader->text.data;

    for (; reader->characters < mark.index && reader->offset < reader->text.size;
         reader->characters++)
        reader->offset = (size_t)(g_utf8_next_char(data + reader->offset) - data);
    for (; reader->characters > mark.index; reader->characters--)
        reader->offset = (size_t)(g_utf8_prev_char(data + reader->offset) - data);
    return reader->offset;
}

static guint
line_of(const Reader *reader, yaml_mark_t mark)
{
    return reader->options.first_line + (guint)mark.line;
}

static bool
refuse(const Reader *reader, const char *problem)
{
    return fail_at(reader->error, E_PARSE, reader->name, line_of(reader, reader->event.start_mark),
                   "%s", problem);
}

/* libyaml's words for the commonest slips say little to those who make them. */
static const char *
plain_words(const yaml_parser_t *parser, bool at_tab)
{
    static const char *const words[][2] = {
        {"mapping values are not allowed",
         "a colon is out of place: check the indentation, or put the value in quotes"},
        {"did not find expected key", "this line does not fit the indentation or quotes above it"},
        {"did not find expected '-'",
         "this line does not fit the indentation of the list above it"},
        {"could not find expected ':'", "expected `key: value`"},
        {"found unexpected end of stream", "this quote is never closed"},
        {"did not find expected ',' or ']'", "this [ is never closed, or a comma is missing"},
        {"did not find expected ',' or '}'", "this { is never closed, or a comma is missing"},
        {"did not find expected alphabetic", "a value that starts with * or & must be in quotes"},
        {"found character that cannot start",
         "a value that starts with @, ` or % must be in quotes"},
    };
    const char *problem = parser->problem != NULL ? parser->problem : "this is not YAML";

    if (at_tab)
        return "this line is indented with a tab, and YAML takes only spaces";
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_str_has_prefix(problem, words[i][0]))
            return words[i][1];
    }
    return problem;
}

static bool
fail_syntax(Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    size_t offset = offset_of(reader, parser->problem_mark);
    const char *problem =
        plain_words(parser, offset < reader->text.size && reader->text.data[offset] == '\t');
    bool began_earlier =
        strstr(problem, "never closed") != NULL || strstr(problem, "`key:") != NULL;
    guint line = line_of(reader, began_earlier ? parser->context_mark : parser->problem_mark);

    if (parser->error == YAML_READER_ERROR)
        line = reader->options.first_line - 1 +
               slice_line_at(reader->text, MIN(parser->problem_offset, reader->text.size));

    const char *conflict = slice_find(reader->text, "\n=======");
    if (conflict != NULL && slice_find(reader->text, "<<<<<<< ") != NULL) {
        problem = "this file holds git conflict markers\nResolve them, and run the command again.";
        line = reader->options.first_line +
               slice_line_at(reader->text, (size_t)(conflict - reader->text.data));
    }
    return fail_at(reader->error, E_PARSE, reader->name, line, "%s", problem);
}

static bool
advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader);
}

static Node *
retire(Reader *reader, Node *node)
{
    if (reader->retired == NULL)
        reader->retired = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    g_ptr_array_add(reader->retired, node);
    return node;
}

/* Adds what a copy of `node` at `depth` would cost, before the copy is made. */
static bool
charge(Reader *reader, const Node *node, guint depth)
{
    reader->expanded += NODE_COST + slice_of(node->key != NULL ? node->key : "").size +
                        slice_of(node->text != NULL ? node->text : "").size;
    if (reader->expanded > LIMIT_CONFIG_BYTES)
        return fail_limit(reader->error, reader->name, "YAML alias expansion", LIMIT_CONFIG_BYTES);
    if (node_is_container(node) && depth >= LIMIT_NESTING)
        return fail_nesting(reader->error, reader->name, line_of(reader, reader->event.start_mark));
    for (guint i = 0; i < node_length(node); i++) {
        if (!charge(reader, node_at(node, i), depth + 1))
            return false;
    }
    return true;
}

static Node *
copy_as_alias(Reader *reader, const Node *original, guint depth)
{
    if (!charge(reader, original, depth))
        return NULL;

    Node *copy = node_copy(original);
    copy->style = STYLE_ALIAS;
    copy->key_span = (Span){0};
    return copy;
}

static Node *
read_alias(Reader *reader, guint depth)
{
    const char *anchor = (const char *)reader->event.data.alias.anchor;
    const Node *original = reader->anchors ? g_hash_table_lookup(reader->anchors, anchor) : NULL;

    if (original != NULL)
        return reader->options.syntax_only ? node_new_map()
                                           : copy_as_alias(reader, original, depth);
    fail_at(reader->error, E_PARSE, reader->name, line_of(reader, reader->event.start_mark),
            "*%s refers to no anchor above it", anchor);
    error_advise(reader->error, "If it is meant as text, put it in quotes.");
    return NULL;
}

static Node *
read_scalar(const Reader *reader)
{
    const yaml_event_t *event = &reader->event;
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    bool typed = tag == NULL ? event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                             : is_one_of(tag, YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG) ||
                                   strcmp(tag, YAML_NULL_TAG) == 0;
    NodeKind kind = typed ? yaml_plain_kind(text) : NODE_STRING;

    if (kind == NODE_NULL)
        return node_new_null();
    if (kind == NODE_BOOL)
        return node_new_bool(g_ascii_tolower(text[0]) == 't');
    /* An escaped NUL becomes U+FFFD, so that it cannot cut the string short. */
    return node_new_take(kind, g_utf8_make_valid(text, (gssize)event->data.scalar.length));
}

/* A block scalar's mark lies past the empty lines after it, which are its own only with `|+`. */
static size_t
scalar_end(const Reader *reader, const Node *node, size_t end)
{
    yaml_scalar_style_t style = reader->event.data.scalar.style;
    const char *data = reader->text.data;

    if (style != YAML_LITERAL_SCALAR_STYLE && style != YAML_FOLDED_SCALAR_STYLE)
        return end;
    if (node->text != NULL &&
        (g_str_has_suffix(node->text, "\n\n") || g_str_equal(node->text, "\n")))
        return end - (data[end - 1] == '\n');
    while (data[end - 1] == '\n' || data[end - 1] == '\r')
        end--;
    return end;
}

/* The next dash from `offset` on, with only space, comments, anchors and tags before it. */
static Span
find_dash(Slice text, size_t offset)
{
    while (offset < text.size && text.data[offset] != '-') {
        char first = text.data[offset++];
        const char *stops = first == '#' ? "\r\n" : " \t\r\n";
        while (strchr("#&!", first) != NULL && offset < text.size &&
               strchr(stops, text.data[offset]) == NULL)
            offset++;
    }
    return (Span){offset, MIN(offset + 1, text.size)};
}

static bool
read_item(Reader *reader, Node *list, guint depth)
{
    Node *item = read_node(reader, depth);

    if (item == NULL)
        return false;
    if (list->style == STYLE_BLOCK)
        item->key_span = find_dash(reader->text, list->span.end);
    list->span.end = item->span.end;
    node_append(list, item);
    return true;
}

/* `<<: *base` brings in the keys that the map does not set itself. */
static bool
merge_into(Reader *reader, Node *map, const Node *merge, guint depth)
{
    bool many = merge->kind == NODE_LIST;

    for (guint i = 0; i < (many ? node_length(merge) : 1); i++) {
        const Node *base = many ? node_at(merge, i) : merge;
        if (base->kind != NODE_MAP)
            return fail_at(reader->error, E_PARSE, reader->name, merge->line,
                           "<< takes a map or a list of maps");
        for (guint j = 0; j < node_length(base); j++) {
            const Node *inherited = node_at(base, j);
            if (node_get(map, inherited->key) != NULL)
                continue;
            Node *copy = copy_as_alias(reader, inherited, depth);
            if (copy == NULL)
                return false;
            copy->key_span = merge->key_span;
            copy->span = merge->span;
            node_set(map, inherited->key, copy);
        }
    }
    return true;
}

static bool
set_entry(Reader *reader, Node *map, char *key, Node *value)
{
    Node *earlier = node_get(map, key);

    if (earlier != NULL && !reader->options.last_key_wins) {
        g_free(key);
        return fail_duplicate(reader->error, reader->name, retire(reader, value)->line, earlier);
    }
    /* The earlier value is about to be freed, and anchors may point into it. */
    if (earlier != NULL && reader->anchors != NULL)
        g_hash_table_remove_all(reader->anchors);
    node_set_take(map, key, value);
    return true;
}

static bool
read_entry(Reader *reader, Node *map, const Node **merge, guint depth)
{
    const yaml_event_t *event = &reader->event;

    if (event->type != YAML_SCALAR_EVENT)
        return refuse(reader, "a key must be plain text; put a value such as {{x}} in quotes");

    g_autofree char *key = g_utf8_make_valid((const char *)event->data.scalar.value,
                                             (gssize)event->data.scalar.length);
    bool merges = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && g_str_equal(key, "<<");
    guint line = line_of(reader, event->start_mark);
    Span key_span = {.start = offset_of(reader, event->start_mark)};
    key_span.end = offset_of(reader, event->end_mark);

    Node *value = advance(reader) ? read_node(reader, depth) : NULL;
    if (value == NULL)
        return false;
    value->key_span = key_span;
    value->line = line;
    map->span.end = value->span.end;
    if (!merges)
        return set_entry(reader, map, g_steal_pointer(&key), value);

    bool first = *merge == NULL;
    *merge = retire(reader, value);
    return first || refuse(reader, "<< is given twice; list both maps in one, as <<: [*a, *b]");
}

/* A block's own end mark lies past the comments that follow it, so its last child ends it. */
static bool
read_children(Reader *reader, Node *node, guint depth)
{
    const yaml_event_t *event = &reader->event;
    bool is_map = node->kind == NODE_MAP;
    bool in_brackets = is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                              : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    const Node *merge = NULL;

    if (depth > LIMIT_NESTING)
        return fail_nesting(reader->error, reader->name, node->line);
    node->style = in_brackets ? STYLE_INLINE : STYLE_BLOCK;
    while (advance(reader)) {
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
            if (in_brackets && event->end_mark.index > event->start_mark.index)
                node->span.end = offset_of(reader, event->end_mark);
            return merge == NULL || merge_into(reader, node, merge, depth);
        }
        if (!count_value(&reader->values, reader->name, reader->error) ||
            !(is_map ? read_entry(reader, node, &merge, depth) : read_item(reader, node, depth)))
            return false;
    }
    return false;
}

static char *
anchor_of(const yaml_event_t *event)
{
    const yaml_char_t *anchor = NULL;

    if (event->type == YAML_SCALAR_EVENT)
        anchor = event->data.scalar.anchor;
    else if (event->type == YAML_MAPPING_START_EVENT)
        anchor = event->data.mapping_start.anchor;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        anchor = event->data.sequence_start.anchor;
    return g_strdup((const char *)anchor);
}

/* Reads the node that starts with the current event, and stops on its last event. */
static Node *
read_node(Reader *reader, guint depth)
{
    const yaml_event_t *event = &reader->event;
    yaml_event_type_t type = event->type;
    g_autofree char *anchor = anchor_of(event);
    g_autoptr(Node) node = type == YAML_SCALAR_EVENT          ? read_scalar(reader)
                           : type == YAML_MAPPING_START_EVENT ? node_new_map()
                           : type == YAML_ALIAS_EVENT         ? read_alias(reader, depth)
                                                              : node_new_list();

    if (node == NULL)
        return NULL;
    node->line = line_of(reader, event->start_mark);
    node->span.start = node->span.end = offset_of(reader, event->start_mark);
    if (type == YAML_SCALAR_EVENT)
        node->span.end = scalar_end(reader, node, offset_of(reader, event->end_mark));
    else if (type == YAML_ALIAS_EVENT)
        node->span.end = offset_of(reader, event->end_mark);
    else if (!read_children(reader, node, depth + 1))
        return NULL;

    if (anchor != NULL) {
        if (reader->anchors == NULL)
            reader->anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(reader->anchors, g_steal_pointer(&anchor), node);
    }
    return g_steal_pointer(&node);
}

/* A stray `---` makes an empty document, which is passed over. */
static Node *
read_stream(Reader *reader)
{
    g_autoptr(Node) root = NULL;

    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            if (root == NULL) {
                root = node_new_map();
                root->style = STYLE_ABSENT;
            }
            return g_steal_pointer(&root);
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;

        Node *document =
            count_value(&reader->values, reader->name, reader->error) && advance(reader)
                ? read_node(reader, 0)
                : NULL;
        if (document == NULL)
            return NULL;
        if (document->span.start == document->span.end) {
            retire(reader, document);
        } else if (root == NULL) {
            root = document;
        } else {
            fail_at(reader->error, E_PARSE, reader->name, retire(reader, document)->line,
                    "a second YAML document starts here, and only one is expected");
            return NULL;
        }
    }
    return NULL;
}

/* libyaml compares each %TAG directive with all before it. */
static bool
has_too_many_tags(Slice text)
{
    const char *end = text.data + text.size;
    guint count = 0;

    for (const char *at = text.data; (at = slice_find(slice_between(at, end), "%TAG")) != NULL;
         at++)
        count++;
    return count > LIMIT_YAML_TAGS;
}

Node *
yaml_read(Slice text, const char *name, YamlOptions options, GError **error)
{
    Slice content = slice_without_bom(text);
    Reader reader = {text, name, options, error, .offset = text.size - content.size};

    if (has_too_many_tags(text)) {
        fail_limit(error, name, "YAML %TAG directive", LIMIT_YAML_TAGS);
        return NULL;
    }
    if (!yaml_parser_initialize(&reader.parser))
        g_error("out of memory");
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const guchar *)content.data, content.size);

    Node *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    g_clear_pointer(&reader.anchors, g_hash_table_unref);
    g_clear_pointer(&reader.retired, g_ptr_array_unref);
    return root;
}
