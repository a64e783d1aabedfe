/* Reading a header's keys leniently, and drafting the header that a tool accepts. */
#include "dialect/prose-private.h"

#include "base/glob.h"
#include "base/path.h"
#include "dialect/reference.h"
#include "doc/document.h"
#include "doc/frontmatter.h"

#define LONGEST_SUMMARY 200

static bool
keys_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_");
        b += strspn(b, "-_");
        if (g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return false;
        if (*a == '\0')
            return true;
    }
}

Node *
header_find(const Node *header, const char *key)
{
    Node *exact = node_get(header, key);

    for (guint i = 0; exact == NULL && node_is(header, NODE_MAP) && i < node_length(header); i++) {
        if (keys_match(node_at(header, i)->key, key))
            return node_at(header, i);
    }
    return exact;
}

const Node *
prose_take(Prose *prose, const char *key)
{
    Node *value = header_find(prose->header, key);

    if (value != NULL)
        g_ptr_array_remove(prose->extras, value);
    return field_is_empty(value) ? NULL : value;
}

bool
field_is_empty(const Node *value)
{
    return value == NULL || value->kind == NODE_NULL ||
           (value->kind == NODE_STRING && slice_trim(slice_of(value->text)).size == 0);
}

bool
field_is_true(const Node *value)
{
    const char *text = node_text(value);

    return text != NULL &&
           (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "yes") == 0);
}

char *
field_as_text(const Node *value)
{
    if (value == NULL || value->children == NULL)
        return g_strdup(node_text(value));
    GString *text = g_string_new(value->kind == NODE_LIST ? "[" : "");

    for (guint i = 0; i < node_length(value); i++) {
        const Node *child = node_at(value, i);
        g_autofree char *part = field_as_text(child);

        g_string_append(text, i == 0 ? "" : ", ");
        if (value->kind == NODE_MAP)
            g_string_append_printf(text, "%s: ", child->key);
        g_string_append(text, part == NULL ? "" : part);
    }
    g_string_append(text, value->kind == NODE_LIST ? "]" : "");
    return g_string_free(text, FALSE);
}

char *
prose_summary(const Prose *prose, const char *name)
{
    Slice rest = prose->body;
    Slice line;

    if (prose->description != NULL)
        return g_strdup(prose->description);
    while (slice_next_line(&rest, &line)) {
        g_autofree char *text = slice_dup(line);
        const char *words = g_strchomp(text) + strspn(text, "#>-*=` \t");

        if (*words != '\0')
            return g_utf8_substring(words, 0, MIN(g_utf8_strlen(words, -1), LONGEST_SUMMARY));
    }
    return g_strdup(name);
}

void
converted_free(Converted *converted)
{
    if (converted == NULL)
        return;
    content_unref(converted->content);
    node_free(converted->element);
    g_ptr_array_unref(converted->losses);
    g_free(converted->grant);
    g_free(converted);
}

Draft
draft_begin(const Conversion *conversion)
{
    Converted *result = g_new0(Converted, 1);

    result->losses = strings_new();
    return (Draft){.conversion = conversion,
                   .prose = conversion->prose,
                   .options = conversion->options,
                   .fields = node_new_map(),
                   .defaults = g_ptr_array_new(),
                   .result = result};
}

Slice
draft_body(const Draft *draft)
{
    return draft->body != NULL ? slice_of(draft->body) : draft->conversion->body;
}

void
draft_lose(Draft *draft, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(draft->result->losses, g_strdup_vprintf(format, args));
    va_end(args);
}

static void
lose_key(Draft *draft, const char *key)
{
    draft_lose(draft, "the `%s` key is left out", key);
}

bool
draft_accepts(const Draft *draft, const char *key)
{
    const Node *keys = node_get(draft->options, "keys");
    const Node *spec = node_get(keys, key);

    if (spec != NULL)
        return spec->kind != NODE_BOOL || field_is_true(spec);
    return draft->conversion->own || node_get_bool(keys, "*", false);
}

void
draft_put_title(Draft *draft)
{
    const char *title = draft->prose->title;
    const char *name = path_name(draft->conversion->name);

    if (title == NULL)
        return;
    if (draft_accepts(draft, "name"))
        node_set_string(draft->fields, "name", draft->conversion->renamed ? name : title);
    else if (!draft->conversion->renamed && !g_str_equal(title, name))
        lose_key(draft, "name");
}

void
draft_put_description(Draft *draft)
{
    if (draft->prose->description == NULL)
        return;
    if (draft_accepts(draft, "description"))
        node_set_string(draft->fields, "description", draft->prose->description);
    else
        lose_key(draft, "description");
}

void
draft_put_fixed(Draft *draft, const Node *fixed)
{
    for (guint i = 0; node_is(fixed, NODE_MAP) && i < node_length(fixed); i++) {
        const Node *value = node_at(fixed, i);

        if (value->kind != NODE_NULL) {
            node_set(draft->fields, value->key, node_copy(value));
            g_ptr_array_add(draft->defaults, value->key);
        } else if (node_unset(draft->fields, value->key)) {
            lose_key(draft, value->key);
        }
    }
}

bool
spec_has_style(const Node *spec, const char *style)
{
    g_autoptr(GPtrArray) styles = node_strings(node_get(spec, "style"));

    return strings_contain(styles, style);
}

void
draft_put_list(Draft *draft, const Node *spec, const GPtrArray *values, bool as_written)
{
    const char *key = node_get_text(spec, "key");
    const Node *styles = node_get(spec, "style");
    const char *style = node_text(node_is(styles, NODE_LIST) ? node_at(styles, 0) : styles);
    bool joined = style != NULL && !g_str_equal(style, "list");

    if (key == NULL)
        return;
    const Node *written = as_written ? node_get(draft->prose->header, key) : NULL;
    bool string_will_do = joined || spec_has_style(spec, "joined");
    bool list_will_do = !joined || spec_has_style(spec, "list");

    if ((node_is(written, NODE_STRING) && string_will_do) ||
        (node_is(written, NODE_LIST) && list_will_do)) {
        node_set(draft->fields, key, node_copy(written));
    } else if (joined && values->len > 0) {
        const char *separator = node_get_text(spec, "separator");
        g_autofree char *text = strings_join(values, separator == NULL ? "," : separator);

        node_set_string(draft->fields, key, text);
    } else {
        node_set(draft->fields, key, node_new_strings(values));
    }
}

/* The entry of `options.keys` that takes the source's `key`, under that name or another. */
static const Node *
find_key_spec(const Node *keys, const char *key)
{
    for (guint i = 0; node_is(keys, NODE_MAP) && i < node_length(keys); i++) {
        const Node *spec = node_at(keys, i);

        if (g_ascii_strcasecmp(spec->key, key) == 0 ||
            g_strcmp0(node_get_text(spec, "from"), key) == 0)
            return spec;
    }
    return NULL;
}

static bool
matches_any(const Node *patterns, const char *text)
{
    for (guint i = 0; i < node_length(patterns); i++) {
        const char *pattern = node_text(node_at(patterns, i));

        if (pattern != NULL && glob_match(pattern, text))
            return true;
    }
    return false;
}

static const char *
find_alias(const Node *aliases, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);

    for (guint i = 0; node_is(aliases, NODE_MAP) && i < node_length(aliases); i++) {
        const Node *alias = node_at(aliases, i);

        if (g_ascii_strcasecmp(alias->key, text) == 0 || glob_match(alias->key, lower))
            return node_text(alias);
    }
    return NULL;
}

/* What the tool writes for `text` under a key whose values are limited, or NULL. */
static char *
translate_value(const Node *spec, const char *text)
{
    const char *vendor = node_get_text(spec, "vendor");
    const char *bare = vendor == NULL ? NULL : path_below(text, vendor);
    const char *dot = node_get_text(spec, "dot");
    g_autofree char *value = g_strdup(bare != NULL ? bare : text);

    if (bare != NULL && dot != NULL)
        g_strdelimit(value, ".", *dot);
    if (matches_any(node_get(spec, "accepts"), value))
        return g_steal_pointer(&value);
    return g_strdup(find_alias(node_get(spec, "aliases"), value));
}

/* A list of values, such as of models, is in order of preference. */
static void
put_translated(Draft *draft, const Node *spec, const Node *value)
{
    g_autoptr(GPtrArray) choices = node_strings(value);

    for (guint i = 0; i < choices->len; i++) {
        g_autofree char *translated = translate_value(spec, choices->pdata[i]);

        if (translated != NULL) {
            node_set_string(draft->fields, spec->key, translated);
            return;
        }
    }
    if (!g_str_equal(spec->key, "model"))
        draft_lose(draft, "the value of `%s` has no counterpart and is left out", spec->key);
    else if (g_strcmp0(node_text(value), "inherit") != 0)
        draft_lose(draft,
                   "the model is left to the tool; choose one under `models` in the manifest");
}

static void
put_extra(Draft *draft, const Node *value)
{
    const Conversion *conversion = draft->conversion;
    const Node *spec = find_key_spec(node_get(draft->options, "keys"), value->key);
    const char *key = spec != NULL ? spec->key : value->key;
    bool is_model = g_str_equal(key, "model") && node_text(value) != NULL;
    bool meant_for_tool = node_get(conversion->override, value->key) != NULL;
    const char *chosen = is_model ? find_alias(conversion->models, node_text(value)) : NULL;

    if (!meant_for_tool && !draft_accepts(draft, key)) {
        if (!is_model || !g_str_equal(node_text(value), "inherit"))
            lose_key(draft, value->key);
    } else if (chosen != NULL) {
        node_set_string(draft->fields, key, chosen);
    } else if (!meant_for_tool && !conversion->own && node_get(spec, "accepts") != NULL) {
        put_translated(draft, spec, value);
    } else if (g_str_equal(key, "argument-hint") && !conversion->own) {
        g_autofree char *hint = field_as_text(value);

        node_set_string(draft->fields, key, hint);
    } else {
        node_set(draft->fields, key, node_copy(value));
    }
}

void
draft_put_extras(Draft *draft)
{
    for (guint i = 0; i < draft->prose->extras->len; i++) {
        const Node *value = draft->prose->extras->pdata[i];

        if (!field_is_empty(value))
            put_extra(draft, value);
    }
}

static bool
header_says_the_same(const Draft *draft)
{
    const Node *header = draft->prose->header;
    bool own = draft->conversion->own;

    for (guint i = 0; i < node_length(header); i++) {
        const Node *value = node_at(header, i);
        const Node *drafted = node_get(draft->fields, value->key);

        if (drafted != NULL ? !node_equal(value, drafted) : !(own && field_is_empty(value)))
            return false;
    }
    for (guint i = 0; i < node_length(draft->fields); i++) {
        const char *key = node_at(draft->fields, i)->key;

        if (node_get(header, key) == NULL && !(own && strings_contain(draft->defaults, key)))
            return false;
    }
    return true;
}

static bool
source_will_do(const Draft *draft)
{
    const Prose *prose = draft->prose;
    bool loose = spec_has_style(node_get(draft->options, "globs"), "bare");
    bool readable = loose ? draft->conversion->own : prose->strict;

    return readable && !prose->altered &&
           prose->toml == (node_get_text(draft->options, "body") != NULL) &&
           header_says_the_same(draft) && slice_equal(draft_body(draft), prose->body);
}

/* For a tool that reads its header line by line, and would take quotes for part of a glob. */
static void
write_loose_header(const Node *fields, const char *bare_key, GString *out)
{
    g_string_append(out, "---\n");
    for (guint i = 0; i < node_length(fields); i++) {
        const Node *value = node_at(fields, i);
        g_autoptr(Node) line = node_new_map();
        Node *copy = node_set(line, value->key, node_copy(value));

        if (copy->kind == NODE_STRING)
            g_strdelimit(g_strchomp(copy->text), "\r\n", ' ');
        if (copy->kind == NODE_STRING && g_strcmp0(value->key, bare_key) == 0)
            g_string_append_printf(out, "%s: %s\n", value->key, copy->text);
        else
            document_write(FORMAT_YAML, line, out);
    }
    g_string_append(out, "---\n");
}

static void
write_draft(Draft *draft)
{
    const char *body_key = node_get_text(draft->options, "body");
    const Node *globs = node_get(draft->options, "globs");
    Slice body = draft_body(draft);

    if (body_key != NULL) {
        g_autoptr(GString) text = g_string_new_len(body.data, (gssize)body.size);

        /* As escapes, the line ends that git gave the source would count as a change. */
        string_replace_all(text, "\r\n", "\n");
        node_set_string(draft->fields, body_key, text->str);
    }
    if (node_get_text(draft->options, "element_of") != NULL) {
        draft->result->element = g_steal_pointer(&draft->fields);
        return;
    }
    GString *out = g_string_sized_new(body.size + 256);

    if (body_key != NULL) {
        document_write(FORMAT_TOML, draft->fields, out);
    } else if (spec_has_style(globs, "bare")) {
        write_loose_header(draft->fields, node_get_text(globs, "key"), out);
        string_append_slice(out, body);
    } else {
        frontmatter_write(draft->fields, body, out);
    }
    draft->result->content = content_new_take(out);
}

/* The item's own rights name its scripts as its text does, or they would not apply. */
static void
root_allowed_tools(Draft *draft)
{
    const Node *allowed = node_get(draft->fields, "allowed-tools");
    g_autofree char *text = field_as_text(allowed);

    if (text == NULL || !references_include(text, REFERENCE_PLUGIN_ROOT))
        return;
    g_autoptr(GPtrArray) rules = tools_split(allowed);
    Node *rooted = node_set(draft->fields, "allowed-tools", node_new_list());

    for (guint i = 0; i < rules->len; i++) {
        g_autofree char *rule = references_with_root(rules->pdata[i], draft->conversion->root);

        node_append(rooted, node_new_string(rule));
    }
}

Converted *
draft_finish(Draft *draft)
{
    if (draft->conversion->root != NULL)
        root_allowed_tools(draft);
    draft_settle_grants(draft);
    if (!source_will_do(draft))
        write_draft(draft);
    node_free(draft->fields);
    g_ptr_array_unref(draft->defaults);
    g_free(draft->body);
    return draft->result;
}
