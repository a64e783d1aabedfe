#include "platform/pipe.h"

#include "base/limits.h"
#include "doc/document.h"
#include "platform/casing.h"
#include "platform/keypath.h"
#include "platform/markdown.h"
#include "platform/operator.h"

#include <math.h>

typedef struct Pipe Pipe;

typedef struct {
    const Pipe *pipe;
    const Node *options;
    GError **error;
} Call;

typedef enum {
    PART_WHOLE,
    PART_HEADER,
    PART_BODY,
} Part;

struct Pipe {
    const char *name;
    Part part; /* What it takes of a Markdown file that stays one. */
    /* Gives a new value, or NULL with the error set. One of these two is set. */
    Node *(*convert)(const Node *value, const Call *call);
    char *(*retext)(const char *text);
    Format format; /* For those that parse or write. FORMAT_NONE is Markdown. */
};

static Node *
write_text(const Node *value, const Call *call)
{
    if (value->kind == NODE_STRING)
        return node_copy(value);
    if (value->kind != NODE_MAP && call->pipe->format != FORMAT_YAML) {
        fail(call->error, E_INVALID, "it needs an object");
        return NULL;
    }
    GString *text = g_string_new(NULL);

    if (call->pipe->format == FORMAT_NONE)
        markdown_write(value, text);
    else
        document_write(call->pipe->format, value, text);
    return node_new_take(NODE_STRING, g_string_free(text, FALSE));
}

/* A file with a known extension is parsed already, and passes as it is. */
static Node *
parse_text(const Node *value, const Call *call)
{
    if (g_strcmp0(node_get_text(call->options, "direction"), "stringify") == 0)
        return write_text(value, call);
    if (value->kind != NODE_STRING)
        return node_copy(value);
    if (call->pipe->format == FORMAT_NONE)
        return markdown_read(slice_of(value->text), "the text", call->error);
    return document_parse(call->pipe->format, slice_of(value->text), "the text", call->error);
}

static Node *
markdown_part(const Node *value, const char *key, const Call *call)
{
    g_autoptr(Node) document = parse_text(value, call);

    if (document != NULL && node_get(document, key) == NULL)
        fail(call->error, E_INVALID, "it needs Markdown");
    return node_copy(node_get(document, key));
}

static Node *
take_header(const Node *value, const Call *call)
{
    return markdown_part(value, HEADER_KEY, call);
}

static Node *
take_body(const Node *value, const Call *call)
{
    Node *body = markdown_part(value, BODY_KEY, call);

    if (node_is(body, NODE_STRING))
        g_strstrip(body->text);
    return body;
}

static void
end_section(Node *sections, const char *title, GString *text)
{
    if (*g_strstrip(text->str) != '\0' || title != NULL)
        node_set_string(sections, title != NULL ? title : "_preamble", text->str);
    g_string_truncate(text, 0);
}

static Node *
take_sections(const Node *value, const Call *call)
{
    g_autoptr(Node) body = take_body(value, call);

    if (body == NULL)
        return NULL;
    size_t level = (size_t)CLAMP(node_get_int(call->options, "level", 1), 1, 6);
    g_autofree char *mark = g_strdup_printf("%.*s ", (int)level, "######");
    g_autofree char *whole = value_as_text(body);
    g_autofree char *title = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    Node *sections = node_new_map();

    for (Slice rest = slice_of(whole), line; slice_next_line(&rest, &line);) {
        if (slice_has_prefix(line, mark)) {
            end_section(sections, title, text);
            g_free(title);
            title = slice_dup(slice_trim(slice_after(line, level)));
        } else {
            g_string_append_c(string_append_slice(text, line), '\n');
        }
    }
    end_section(sections, title, text);
    return sections;
}

static void
add_part(Node *container, const Node *like, Node *part)
{
    if (container->kind == NODE_MAP)
        node_set(container, like->key, part);
    else
        node_append(container, part);
}

static Node *
filtered(const Node *value, bool (*drops)(const Node *value), bool recursive)
{
    if (!node_is_container(value))
        return node_copy(value);
    Node *kept = value->kind == NODE_MAP ? node_new_map() : node_new_list();

    for (guint i = 0; i < node_length(value); i++) {
        const Node *part = node_at(value, i);

        if (!drops(part))
            add_part(kept, part, recursive ? filtered(part, drops, true) : node_copy(part));
    }
    return kept;
}

static bool
is_empty(const Node *value)
{
    return node_is_container(value) ? node_length(value) == 0 : g_strcmp0(value->text, "") == 0;
}

static bool
is_null(const Node *value)
{
    return value->kind == NODE_NULL;
}

static Node *
filter_empty(const Node *value, const Call *call)
{
    return filtered(value, is_empty, node_get_bool(call->options, "recursive", true));
}

static Node *
filter_null(const Node *value, const Call *call)
{
    return filtered(value, is_null, node_get_bool(call->options, "recursive", true));
}

/* Comments leave with parsing, so this is only ever about plain text. */
static Node *
filter_comments(const Node *value, G_GNUC_UNUSED const Call *call)
{
    if (value->kind != NODE_STRING)
        return node_copy(value);
    g_autoptr(GRegex) comment =
        g_regex_new("(?m)^[ \\t]*#.*$|(?<!\\S)//.*$|(?s:/\\*.*?\\*/)", 0, 0, NULL);
    char *text = g_regex_replace_literal(comment, value->text, -1, 0, "", 0, call->error);

    return text == NULL ? NULL : node_new_take(NODE_STRING, text);
}

static Node *
to_number(const Node *value, const Call *call)
{
    if (!isnan(value_as_number(value)))
        return value_new_number(value_as_number(value));
    fail(call->error, E_INVALID, "the value is no number");
    return NULL;
}

static Node *
to_boolean(const Node *value, G_GNUC_UNUSED const Call *call)
{
    g_autofree char *text = value_as_text(value);
    g_autofree char *word = g_ascii_strdown(text, -1);

    return node_new_bool(!is_null(value) &&
                         !g_strv_contains((const char *[]){"false", "0", "no", "", NULL}, word));
}

static Node *
to_date(const Node *value, const Call *call)
{
    g_autofree char *text = value_as_text(value);
    g_autofree char *moment =
        g_strconcat(g_strstrip(text), strpbrk(text, "T ") == NULL ? "T00:00:00" : "", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(moment, utc);
    g_autoptr(GDateTime) in_utc = date == NULL ? NULL : g_date_time_to_utc(date);

    if (in_utc != NULL)
        return node_new_take(NODE_STRING, g_date_time_format_iso8601(in_utc));
    fail(call->error, E_INVALID, "the value is no ISO 8601 date");
    return NULL;
}

static Node *
as_list(const Node *value)
{
    if (value->kind == NODE_LIST)
        return node_copy(value);
    Node *list = node_new_list();

    node_append(list, node_copy(value));
    return list;
}

static Node *
array_append(const Node *value, const Call *call)
{
    const Node *added = node_get(call->options, "value");
    Node *list = as_list(value);

    if (added != NULL)
        node_append(list, node_copy(added));
    return list;
}

static Node *
array_unique(const Node *value, G_GNUC_UNUSED const Call *call)
{
    g_autoptr(Node) all = as_list(value);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Node *list = node_new_list();

    for (guint i = 0; i < node_length(all); i++) {
        Digest digest = node_digest(node_at(all, i));

        if (g_hash_table_add(seen, g_strdup(digest_hex(&digest).text)))
            node_append(list, node_copy(node_at(all, i)));
    }
    return list;
}

static void
add_elements(Node *list, const Node *value, gint64 depth)
{
    if (value->kind != NODE_LIST || depth < 0) {
        node_append(list, node_copy(value));
        return;
    }
    for (guint i = 0; i < node_length(value); i++)
        add_elements(list, node_at(value, i), depth - 1);
}

static Node *
array_flatten(const Node *value, const Call *call)
{
    Node *list = node_new_list();

    add_elements(list, value, MAX(node_get_int(call->options, "depth", LIMIT_NESTING), 0));
    return list;
}

static const char *
separator_of(const Call *call)
{
    const char *separator = node_get_text(call->options, "separator");

    return text_is_empty(separator) ? "." : separator;
}

static void
add_leaves(Node *flat, const Node *map, const char *prefix, const char *separator)
{
    for (guint i = 0; i < node_length(map); i++) {
        const Node *part = node_at(map, i);
        g_autofree char *key =
            prefix == NULL ? g_strdup(part->key) : g_strconcat(prefix, separator, part->key, NULL);

        if (part->kind == NODE_MAP)
            add_leaves(flat, part, key, separator);
        else
            node_set(flat, key, node_copy(part));
    }
}

static Node *
flatten(const Node *value, const Call *call)
{
    Node *flat = node_new_map();

    if (value->kind == NODE_MAP)
        add_leaves(flat, value, NULL, separator_of(call));
    else
        node_set(flat, "value", node_copy(value));
    return flat;
}

static Node *
unflatten(const Node *value, const Call *call)
{
    if (value->kind != NODE_MAP)
        return node_copy(value);
    Node *nested = node_new_map();

    for (guint i = 0; i < node_length(value); i++) {
        g_autofree KeyPath *path = keypath_parse_with(node_at(value, i)->key, separator_of(call));

        keypath_set(nested, path, node_copy(node_at(value, i)));
    }
    return nested;
}

static Node *
pick_keys(const Node *value, const Call *call)
{
    return keypath_pick(value, node_get(call->options, "keys"));
}

static Node *
omit_keys(const Node *value, const Call *call)
{
    Node *rest = node_copy(value);

    keypath_omit(rest, node_get(call->options, "keys"));
    return rest;
}

static Node *
validate(const Node *value, const Call *call)
{
    g_autoptr(GPtrArray) required = node_strings(node_get(call->options, "required"));

    if (value->kind != NODE_MAP) {
        fail(call->error, E_INVALID, "it needs an object");
        return NULL;
    }
    for (guint i = 0; i < required->len; i++) {
        if (node_get(value, required->pdata[i]) == NULL) {
            fail(call->error, E_INVALID, "the key '%s' is missing", (char *)required->pdata[i]);
            return NULL;
        }
    }
    return node_copy(value);
}

static char *
as_is(const char *text)
{
    return g_strdup(text);
}

static char *
trim(const char *text)
{
    return g_strstrip(g_strdup(text));
}

static const Pipe PIPES[] = {
    {"json", .convert = parse_text, .format = FORMAT_JSON},
    {"jsonc", .convert = parse_text, .format = FORMAT_JSON},
    {"yaml", .convert = parse_text, .format = FORMAT_YAML},
    {"toml", .convert = parse_text, .format = FORMAT_TOML},
    {"markdown", .convert = parse_text},
    {"yaml-to-json", .convert = parse_text, .format = FORMAT_YAML},
    {"toml-to-json", .convert = parse_text, .format = FORMAT_TOML},
    {"markdown-to-json", .convert = parse_text},
    {"json-to-yaml", .convert = write_text, .format = FORMAT_YAML},
    {"json-to-toml", .convert = write_text, .format = FORMAT_TOML},
    {"json-to-markdown", .convert = write_text},
    {"frontmatter", .convert = take_header},
    {"body", .convert = take_body},
    {"sections", .convert = take_sections},
    {"filter-comments", PART_HEADER, .convert = filter_comments},
    {"filter-empty", PART_HEADER, .convert = filter_empty},
    {"filter-null", PART_HEADER, .convert = filter_null},
    {"flatten", PART_HEADER, .convert = flatten},
    {"unflatten", PART_HEADER, .convert = unflatten},
    {"pick-keys", PART_HEADER, .convert = pick_keys},
    {"omit-keys", PART_HEADER, .convert = omit_keys},
    {"validate", PART_HEADER, .convert = validate},
    {"number", .convert = to_number},
    {"boolean", .convert = to_boolean},
    {"date", .convert = to_date},
    {"array-append", .convert = array_append},
    {"array-unique", .convert = array_unique},
    {"array-flatten", .convert = array_flatten},
    {"string", PART_BODY, .retext = as_is},
    {"uppercase", PART_BODY, .retext = casing_upper},
    {"lowercase", PART_BODY, .retext = casing_lower},
    {"trim", PART_BODY, .retext = trim},
    {"slugify", PART_BODY, .retext = text_slug},
    {"title-case", PART_BODY, .retext = casing_title},
    {"camel-case", PART_BODY, .retext = casing_camel},
    {"kebab-case", PART_BODY, .retext = casing_kebab},
    {"snake-case", PART_BODY, .retext = casing_snake},
};

static const Pipe *
find_pipe(const char *spec)
{
    Slice name = {spec, strcspn(spec, "(")};

    for (guint i = 0; i < G_N_ELEMENTS(PIPES); i++) {
        if (slice_equal(name, slice_of(PIPES[i].name)))
            return &PIPES[i];
    }
    return NULL;
}

/* "name(a=1, b=[x, y])" is one step from the YAML "{a: 1, b: [x, y]}". NULL if it is malformed. */
static Node *
parse_options(const char *spec)
{
    const char *open = strchr(spec, '(');

    if (open == NULL)
        return node_new_map();
    if (!g_str_has_suffix(spec, ")"))
        return NULL;
    g_autoptr(GString) yaml = g_string_new(NULL);

    g_string_printf(yaml, "{%.*s}", (int)strlen(open) - 2, open + 1);
    string_replace_all(yaml, "=", ": ");
    return document_parse(FORMAT_YAML, slice_of(yaml->str), "options", NULL);
}

void
pipes_check(Report *report, const Node *names)
{
    for (guint i = 0; i < node_length(names); i++) {
        const Node *spec = node_at(names, i);
        g_autoptr(Node) options = parse_options(spec->text);

        if (find_pipe(spec->text) == NULL)
            report_error(report, spec, "there is no pipe '%s'", spec->text);
        else if (options == NULL)
            report_error(report, spec, "write a pipe's options as in name(a=1, b=[x, y])");
    }
}

static Node *
convert(const Node *value, const Call *call)
{
    if (call->pipe->convert != NULL)
        return call->pipe->convert(value, call);
    g_autofree char *text = value_as_text(value);

    return node_new_take(NODE_STRING, call->pipe->retext(text));
}

Node *
pipes_apply(Node *value, const Node *names, bool in_markdown, GError **error)
{
    g_autoptr(Node) current = value;

    for (guint i = 0; i < node_length(names); i++) {
        const char *spec = node_at(names, i)->text;
        g_autoptr(Node) options = parse_options(spec);
        const Call call = {.pipe = find_pipe(spec), .options = options, .error = error};
        const char *key = call.pipe->part == PART_HEADER ? HEADER_KEY : BODY_KEY;
        const Node *part =
            in_markdown && call.pipe->part != PART_WHOLE ? node_get(current, key) : NULL;
        Node *result = convert(part != NULL ? part : current, &call);

        if (result == NULL) {
            g_prefix_error(error, "the pipe '%s' failed: ", call.pipe->name);
            return NULL;
        }
        if (part != NULL) {
            node_set(current, key, result);
        } else {
            node_free(current);
            current = result;
        }
        if (!value_is_within_limits(current)) {
            fail_limit(error, call.pipe->name, "config size", LIMIT_CONFIG_BYTES);
            return NULL;
        }
    }
    return g_steal_pointer(&current);
}
