#include "platform/transform.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "platform/jsonpath.h"
#include "platform/keypath.h"
#include "platform/kind.h"
#include "platform/markdown.h"
#include "platform/operator.h"
#include "platform/pipe.h"

bool
transform_changes_content(const Node *flow)
{
    static const char *const fields[] = {"map", "pipe", "path", "pick", "omit", "embed", "section"};

    for (guint i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (node_get(flow, fields[i]) != NULL)
            return true;
    }
    return false;
}

void
transform_check(Report *report, const Node *flow)
{
    const Node *path = node_get(flow, "path");

    if (node_get(flow, "dialect") != NULL && transform_changes_content(flow))
        report_error(report, flow, "a dialect converts by itself: drop it, or 'map' and its kin");
    if (node_get(flow, "pick") != NULL && node_get(flow, "omit") != NULL)
        report_error(report, flow, "a flow has 'pick' or 'omit', and not both");
    if (path != NULL && !jsonpath_is_valid(path->text))
        report_error(report, path, "'path' takes $, .key, ['key'], [0], * and .., and not '%s'",
                     path->text);
    operators_check(report, node_get(flow, "map"), MAP_OPERATORS);
    pipes_check(report, node_get(flow, "pipe"));
}

static bool
is_structured(const char *path)
{
    return format_of_path(path) != FORMAT_NONE || markdown_is_path(path);
}

static bool
stays_markdown(const Transform *transform)
{
    return markdown_is_path(transform->from) && markdown_is_path(transform->to);
}

static bool
changes_format(const Transform *transform)
{
    /* A .jsonc file may have comments, which a .json file must not. */
    bool loses_comments =
        g_str_has_suffix(transform->from, ".jsonc") && !g_str_has_suffix(transform->to, ".jsonc");

    return is_structured(transform->from) && is_structured(transform->to) &&
           (format_of_path(transform->from) != format_of_path(transform->to) || loses_comments);
}

static Node *
parse(Slice text, const char *path, GError **error)
{
    if (format_of_path(path) != FORMAT_NONE)
        return document_parse(format_of_path(path), text, path, error);
    if (!slice_is_text(text)) {
        fail_at(error, E_PARSE, path, 0, "a flow cannot change this file, as it is not UTF-8 text");
        return NULL;
    }
    if (markdown_is_path(path))
        return markdown_read(text, path, error);
    return node_new_take(NODE_STRING, slice_dup(slice_without_bom(text)));
}

/* Returns whether anything changed. */
static bool
adapt_header(Node *header, const Transform *transform)
{
    const Platform *platform = transform->platform;
    g_autoptr(Node) overrides = node_copy(node_get(header, OVERRIDES_KEY));
    bool renames = transform->name != NULL && node_get(header, "name") != NULL;

    node_unset(header, OVERRIDES_KEY);
    for (guint i = 0;
         platform != NULL && node_is(overrides, NODE_MAP) && i < node_length(overrides); i++) {
        if (platform_answers_to(platform, node_at(overrides, i)->key))
            node_merge(header, node_at(overrides, i));
    }
    if (renames)
        node_set_string(header, "name", transform->name);
    return renames || overrides != NULL;
}

static Node *
file_variables(const char *path)
{
    g_autofree char *folder = path_parent(path);
    const char *name = path_name(path);
    Node *file = node_new_map();

    node_set(file, "filename",
             node_new_take(NODE_STRING, g_strndup(name, (gsize)(path_extension(path) - name))));
    node_set_string(file, "dirname", path_name(folder));
    node_set_string(file, "path", path);
    node_set_string(file, "ext", path_extension(path));
    return file;
}

static bool
names_markdown_parts(const Node *keys)
{
    for (guint i = 0; i < node_length(keys); i++) {
        const char *key = node_at(keys, i)->text;
        Slice first = {key, strcspn(key, ".")};

        if (slice_equal(first, slice_of(HEADER_KEY)) || slice_equal(first, slice_of(BODY_KEY)))
            return true;
    }
    return false;
}

/* These take `data` and give what becomes of it. */
static Node *
select_part(Node *data, const Transform *transform)
{
    g_autoptr(Node) whole = data;
    const char *path = node_get_text(transform->flow, "path");
    const Node *pick = node_get(transform->flow, "pick");
    const Node *omit = node_get(transform->flow, "omit");
    g_autoptr(Node) part = path == NULL ? g_steal_pointer(&whole) : jsonpath_select(whole, path);
    Node *header = stays_markdown(transform) && !names_markdown_parts(pick != NULL ? pick : omit)
                       ? node_get(part, HEADER_KEY)
                       : NULL;

    keypath_omit(header != NULL ? header : part, omit);
    if (pick != NULL && header == NULL)
        return keypath_pick(part, pick);
    if (pick != NULL)
        node_set(part, HEADER_KEY, keypath_pick(header, pick));
    return g_steal_pointer(&part);
}

static Node *
apply_map(Node *data, const Transform *transform)
{
    const Node *map = node_get(transform->flow, "map");
    const Node *header = stays_markdown(transform) ? node_get(data, HEADER_KEY) : NULL;
    g_autoptr(Node) file = file_variables(transform->from);

    if (header == NULL)
        return operators_apply(data, map, MAP_OPERATORS, file);
    g_autoptr(Node) document = data;
    Node *mapped = operators_apply(node_copy(header), map, MAP_OPERATORS, file);

    if (mapped == NULL)
        return NULL;
    node_set(document, HEADER_KEY, mapped);
    return g_steal_pointer(&document);
}

static Node *
embed(Node *data, const Node *flow)
{
    const char *key = node_get_text(flow, "embed");
    const char *section = node_get_text(flow, "section");

    if (key == NULL && section == NULL)
        return data;
    Node *outer = node_new_map();

    node_set(outer, key != NULL ? key : section, data);
    return outer;
}

/* Every `$pipe` of the map, and then the flow's own `pipe`. */
static Node *
pipes_of(const Node *flow)
{
    const Node *map = node_get(flow, "map");
    Node *pipes = node_new_list();

    for (guint i = 0; i <= node_length(map); i++) {
        const Node *names =
            i < node_length(map) ? node_get(node_at(map, i), "$pipe") : node_get(flow, "pipe");

        for (guint j = 0; j < node_length(names); j++)
            node_append(pipes, node_copy(node_at(names, j)));
    }
    return pipes;
}

/* With `as_text`, a string is what a pipe has written already, or plain text. */
static Content *
serialize(const Node *data, const Transform *transform, bool as_text, GError **error)
{
    Format format = format_of_path(transform->to);
    bool to_markdown = markdown_is_path(transform->to);
    g_autoptr(GString) text = g_string_new(NULL);

    if (data->kind == NODE_STRING && (as_text || format == FORMAT_NONE)) {
        g_string_append(text, data->text);
    } else if (data->kind != NODE_MAP && (to_markdown || format == FORMAT_TOML)) {
        fail_at(error, E_INVALID, transform->from, 0, "%s needs an object, and the flow gives none",
                transform->to);
        return NULL;
    } else if (to_markdown || (format == FORMAT_NONE && markdown_is_path(transform->from) &&
                               markdown_is_document(data))) {
        markdown_write(data, text);
    } else {
        document_write(format == FORMAT_NONE ? FORMAT_JSON : format, data, text);
    }
    return content_new_take(g_steal_pointer(&text));
}

static Content *
convert(Node *data, const Transform *transform, GError **error)
{
    g_autoptr(Node) pipes = pipes_of(transform->flow);
    Node *mapped = apply_map(select_part(data, transform), transform);

    if (mapped == NULL) {
        fail_limit(error, transform->from, "config size", LIMIT_CONFIG_BYTES);
        return NULL;
    }
    g_autoptr(Node) result =
        pipes_apply(embed(mapped, transform->flow), pipes, stays_markdown(transform), error);

    if (result == NULL) {
        g_prefix_error(error, "%s: ", transform->from);
        return NULL;
    }
    return serialize(result, transform, node_length(pipes) > 0, error);
}

Content *
transform_apply(const Transform *transform, Content *content, GError **error)
{
    bool must_convert = transform_changes_content(transform->flow) || changes_format(transform);

    if (!must_convert && !markdown_is_path(transform->from))
        return content_ref(content);
    g_autoptr(GBytes) bytes = content_read(content, error);

    if (bytes == NULL)
        return NULL;
    Slice text = slice_of_bytes(bytes);

    if (!must_convert && transform->name == NULL && slice_find(text, OVERRIDES_KEY) == NULL)
        return content_ref(content);
    g_autoptr(Node) data = parse(text, transform->from, must_convert ? error : NULL);
    bool adapted = data != NULL && markdown_is_path(transform->from) &&
                   adapt_header(node_get(data, HEADER_KEY), transform);

    if (!must_convert && !adapted)
        return content_ref(content);
    return data == NULL ? NULL : convert(g_steal_pointer(&data), transform, error);
}
