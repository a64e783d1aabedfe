/* The steps of `$pipeline`. A step leaves a value of another type than it works on as it is. */
#include "base/limits.h"
#include "base/text.h"
#include "platform/casing.h"
#include "platform/operator.h"

#include <math.h>

static const Field FILTER_FIELDS[] = {{.name = "match", .types = TYPE_MAP}, {0}};

static const Field TO_ARRAY_FIELDS[] = {
    {.name = "extract", .types = TYPE_STRING, .choices = "keys, values, entries"},
    {0},
};

static const Field TO_OBJECT_FIELDS[] = {
    {.name = "value", .types = TYPE_ANY, .required = true},
    {0},
};

static const Field MAP_FIELDS[] = {
    {.name = "each", .types = TYPE_STRING, .choices = "capitalize, uppercase, lowercase"},
    {.name = "replace", .types = TYPE_MAP},
    {0},
};

static const Field REDUCE_FIELDS[] = {
    {.name = "type", .types = TYPE_STRING, .required = true, .choices = "join, split, sum, count"},
    {.name = "separator", .types = TYPE_STRING},
    {0},
};

static const Field REPLACE_FIELDS[] = {
    {.name = "pattern", .types = TYPE_STRING, .required = true},
    {.name = "with", .types = TYPE_STRING, .required = true},
    {.name = "flags", .types = TYPE_STRING},
    {0},
};

static const Field EXTRACT_FIELDS[] = {
    {.name = "pattern", .types = TYPE_STRING, .required = true},
    {.name = "group", .types = TYPE_NUMBER, .required = true},
    {.name = "default", .types = TYPE_ANY},
    {0},
};

static const Field PARTITION_FIELDS[] = {
    {.name = "by", .types = TYPE_STRING, .required = true, .choices = "key, value"},
    {.name = "patterns", .types = TYPE_MAP, .required = true},
    {0},
};

static const Field MAP_VALUES_FIELDS[] = {
    {.name = "operations", .types = TYPE_LIST, .required = true},
    {0},
};

static const Field MERGE_FIELDS[] = {
    {.name = "from", .types = TYPE_STRINGS, .required = true},
    {.name = "to", .types = TYPE_STRING, .required = true},
    {.name = "remove", .types = TYPE_BOOL},
    {0},
};

static bool
says(const Node *step, const char *key, const char *word)
{
    return g_strcmp0(node_get_text(step, key), word) == 0;
}

static Node *
apply_filter(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    const Node *wanted = node_get(node_get(step, "match"), "value");
    const char *key = node_get_text(node_get(step, "match"), "key");

    if (value->kind != NODE_MAP)
        return value;
    Node *kept = node_new_map();

    for (guint i = 0; i < node_length(value); i++) {
        const Node *entry = node_at(value, i);

        if ((wanted == NULL || node_equal(entry, wanted)) &&
            (key == NULL || g_str_equal(entry->key, key)))
            node_set(kept, entry->key, node_copy(entry));
    }
    return kept;
}

static Node *
apply_to_array(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    if (value->kind == NODE_LIST)
        return value;
    Node *list = node_new_list();

    for (guint i = 0; i < node_length(value); i++) {
        bool keys = says(step, "extract", "keys");
        bool values = says(step, "extract", "values");
        Node *into = keys || values ? list : node_append(list, node_new_list());

        if (!values)
            node_append(into, node_new_string(node_at(value, i)->key));
        if (!keys)
            node_append(into, node_copy(node_at(value, i)));
    }
    return list;
}

static Node *
apply_to_object(Node *value, const Node *step, const Node *file)
{
    if (value->kind != NODE_LIST)
        return value;
    Node *map = node_new_map();

    for (guint i = 0; i < node_length(value); i++) {
        if (node_is(node_at(value, i), NODE_STRING))
            node_set(map, node_at(value, i)->text, operator_literal(node_get(step, "value"), file));
    }
    return map;
}

static void
check_map(Report *report, const Node *step)
{
    if ((node_get(step, "each") == NULL) == (node_get(step, "replace") == NULL))
        report_error(report, step, "$map needs either 'each' or 'replace'");
}

static Node *
map_element(const Node *element, const Node *step)
{
    if (element->kind != NODE_STRING)
        return node_copy(element);
    if (says(step, "each", "capitalize"))
        return node_new_take(NODE_STRING, casing_capitalized(element->text));
    if (says(step, "each", "uppercase"))
        return node_new_take(NODE_STRING, casing_upper(element->text));
    if (says(step, "each", "lowercase"))
        return node_new_take(NODE_STRING, casing_lower(element->text));
    const Node *replacement = node_get(node_get(step, "replace"), element->text);

    return node_copy(replacement != NULL ? replacement : element);
}

static Node *
apply_map(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    if (value->kind != NODE_LIST)
        return value;
    Node *list = node_new_list();

    for (guint i = 0; i < node_length(value); i++)
        node_append(list, map_element(node_at(value, i), step));
    return list;
}

static Node *
split_text(const char *text, const char *separator)
{
    Node *list = node_new_list();

    while (*text != '\0') {
        const char *end = *separator == '\0' ? g_utf8_next_char(text) : strstr(text, separator);
        size_t size = end == NULL ? strlen(text) : (size_t)(end - text);
        Slice part = slice_trim((Slice){text, size});

        if (part.size > 0)
            node_append(list, node_new_take(NODE_STRING, slice_dup(part)));
        text += size + (end == NULL ? 0 : strlen(separator));
    }
    return list;
}

static Node *
sum(const Node *list)
{
    double total = 0;

    for (guint i = 0; i < node_length(list); i++) {
        double number = value_as_number(node_at(list, i));

        total += isnan(number) ? 0 : number;
    }
    return value_new_number(total);
}

static Node *
apply_reduce(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    const char *given = node_get_text(step, "separator");
    const char *separator = given != NULL ? given : "";
    bool is_list = value->kind == NODE_LIST;

    if (says(step, "type", "count"))
        return node_new_int(is_list ? node_length(value) : 0);
    if (says(step, "type", "split"))
        return value->kind == NODE_STRING ? split_text(value->text, separator) : value;
    if (!is_list)
        return value;
    if (says(step, "type", "sum"))
        return sum(value);
    g_autoptr(GPtrArray) parts = node_strings(value);
    return node_new_take(NODE_STRING, strings_join(parts, separator));
}

/* `flags` are ECMAScript's, and may be NULL. */
static GRegex *
compile(const char *pattern, const char *flags, GError **error)
{
    guint options = G_REGEX_DOLLAR_ENDONLY;

    for (const char *flag = flags; flag != NULL && *flag != '\0'; flag++) {
        options |= *flag == 'i' ? G_REGEX_CASELESS : 0;
        options |= *flag == 'm' ? G_REGEX_MULTILINE : 0;
        options |= *flag == 's' ? G_REGEX_DOTALL : 0;
    }
    return g_regex_new(pattern, options, 0, error);
}

static void
check_regex(Report *report, const Node *pattern)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) regex =
        pattern->kind == NODE_STRING ? compile(pattern->text, NULL, &error) : NULL;

    if (regex == NULL)
        report_error(report, pattern, "this is no regular expression%s%s",
                     error != NULL ? ": " : "", error != NULL ? error->message : "");
}

static void
check_pattern(Report *report, const Node *step)
{
    check_regex(report, node_get(step, "pattern"));
}

static void
append_group(GString *out, const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);

    g_string_append(out, text != NULL ? text : "");
}

/* Expands `$1`, `$&` and `$$`, as ECMAScript does; any other `$` is itself. */
static gboolean
append_replacement(const GMatchInfo *match, GString *out, void *step)
{
    int groups = g_regex_get_capture_count(g_match_info_get_regex(match));
    const char *flags = node_get_text(step, "flags");

    for (const char *at = node_get_text(step, "with"); *at != '\0'; at++) {
        int group = *at == '$' ? g_ascii_digit_value(at[1]) : -1;

        if (*at == '$' && at[1] == '&')
            group = 0;
        else if (group == 0 || group > groups)
            group = -1;
        if (group >= 0)
            append_group(out, match, group);
        else
            g_string_append_c(out, *at);
        at += group >= 0 || (at[0] == '$' && at[1] == '$');
    }
    return flags == NULL || strchr(flags, 'g') == NULL || out->len > LIMIT_CONFIG_BYTES;
}

static Node *
apply_replace(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    if (value->kind != NODE_STRING)
        return value;
    g_autoptr(GRegex) regex =
        compile(node_get_text(step, "pattern"), node_get_text(step, "flags"), NULL);
    char *text =
        g_regex_replace_eval(regex, value->text, -1, 0, 0, append_replacement, (Node *)step, NULL);

    return text == NULL ? NULL : node_new_take(NODE_STRING, text);
}

static Node *
apply_extract(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    if (value->kind != NODE_STRING)
        return value;
    g_autoptr(GRegex) regex = compile(node_get_text(step, "pattern"), NULL, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const Node *otherwise = node_get(step, "default");

    if (!g_regex_match(regex, value->text, 0, &match))
        return otherwise == NULL || says(step, "default", "$SELF") ? value : node_copy(otherwise);
    GString *text = g_string_new(NULL);

    append_group(text, match, (int)CLAMP(node_get_int(step, "group", 0), 0, G_MAXUINT16));
    return node_new_take(NODE_STRING, g_string_free(text, FALSE));
}

static void
check_partition(Report *report, const Node *step)
{
    const Node *patterns = node_get(step, "patterns");

    for (guint i = 0; i < node_length(patterns); i++)
        check_regex(report, node_at(patterns, i));
}

static const char *
bucket_for(const Node *entry, const Node *step)
{
    const Node *patterns = node_get(step, "patterns");
    g_autofree char *text = says(step, "by", "key") ? g_strdup(entry->key) : value_as_text(entry);

    for (guint i = 0; i < node_length(patterns); i++) {
        g_autoptr(GRegex) regex = compile(node_at(patterns, i)->text, NULL, NULL);

        if (g_regex_match(regex, text, 0, NULL))
            return node_at(patterns, i)->key;
    }
    return NULL;
}

static Node *
apply_partition(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    if (value->kind != NODE_MAP)
        return value;
    Node *buckets = node_new_map();

    for (guint i = 0; i < node_length(value); i++) {
        const Node *entry = node_at(value, i);
        const char *name = bucket_for(entry, step);

        if (name == NULL)
            continue;
        if (node_get(buckets, name) == NULL)
            node_set(buckets, name, node_new_map());
        node_set(node_get(buckets, name), entry->key, node_copy(entry));
    }
    return buckets;
}

static void
check_map_values(Report *report, const Node *step)
{
    operators_check(report, node_get(step, "operations"), PIPELINE_STEPS);
}

static Node *
apply_map_values(Node *value, const Node *step, const Node *file)
{
    for (guint i = 0; value->kind == NODE_MAP && i < node_length(value); i++) {
        const Node *entry = node_at(value, i);
        Node *result =
            operators_apply(node_copy(entry), node_get(step, "operations"), PIPELINE_STEPS, file);

        if (result == NULL)
            return NULL;
        node_set(value, entry->key, result);
    }
    return value;
}

static Node *
apply_merge_fields(Node *value, const Node *step, G_GNUC_UNUSED const Node *file)
{
    const Node *sources = node_get(step, "from");
    g_autoptr(Node) merged = node_new_map();

    for (guint i = 0; i < node_length(sources); i++) {
        const Node *source = node_get(value, node_at(sources, i)->text);

        node_overlay(merged, source);
        if (node_get_bool(step, "remove", true))
            node_unset(value, node_at(sources, i)->text);
    }
    if (node_length(merged) > 0)
        node_set(value, node_get_text(step, "to"), g_steal_pointer(&merged));
    return value;
}

const Operator PIPELINE_STEPS[] = {
    {"$filter", TYPE_MAP, FILTER_FIELDS, NULL, apply_filter},
    {"$objectToArray", TYPE_MAP | TYPE_BOOL, TO_ARRAY_FIELDS, NULL, apply_to_array},
    {"$arrayToObject", TYPE_MAP, TO_OBJECT_FIELDS, NULL, apply_to_object},
    {"$map", TYPE_MAP, MAP_FIELDS, check_map, apply_map},
    {"$reduce", TYPE_MAP, REDUCE_FIELDS, NULL, apply_reduce},
    {"$replace", TYPE_MAP, REPLACE_FIELDS, check_pattern, apply_replace},
    {"$extract", TYPE_MAP, EXTRACT_FIELDS, check_pattern, apply_extract},
    {"$partition", TYPE_MAP, PARTITION_FIELDS, check_partition, apply_partition},
    {"$mapValues", TYPE_MAP, MAP_VALUES_FIELDS, check_map_values, apply_map_values},
    {"$mergeFields", TYPE_MAP, MERGE_FIELDS, NULL, apply_merge_fields},
    {0},
};
