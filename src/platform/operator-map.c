/* The operators of a flow's `map`. Each changes a document in place. */
#include "base/glob.h"
#include "platform/keypath.h"
#include "platform/operator.h"
#include "platform/pipe.h"

#include <string.h>

static const Field SWITCH_FIELDS[] = {
    {.name = "field", .types = TYPE_STRING, .required = true},
    {.name = "cases", .types = TYPE_LIST, .required = true},
    {.name = "default", .types = TYPE_ANY},
    {0},
};

static const Field CASE_FIELDS[] = {
    {.name = "pattern", .types = TYPE_ANY, .required = true},
    {.name = "value", .types = TYPE_ANY, .required = true},
    {0},
};

static const Field COPY_FIELDS[] = {
    {.name = "from", .types = TYPE_STRING, .required = true},
    {.name = "to", .types = TYPE_STRING, .required = true},
    {.name = "transform", .types = TYPE_MAP},
    {0},
};

static const Field PIPELINE_FIELDS[] = {
    {.name = "field", .types = TYPE_STRING, .required = true},
    {.name = "operations", .types = TYPE_LIST, .required = true},
    {0},
};

static Node *
apply_set(Node *document, const Node *fields, const Node *file)
{
    for (guint i = 0; i < node_length(fields); i++) {
        g_autofree KeyPath *path = keypath_parse(node_at(fields, i)->key);

        keypath_set(document, path, operator_literal(node_at(fields, i), file));
    }
    return document;
}

/* 0, 1, or 2 for more. */
static guint
count_stars(const char *path)
{
    return (guint)(strchr(path, '*') != NULL) + (strchr(path, '*') != strrchr(path, '*'));
}

static void
check_rename(Report *report, const Node *pairs)
{
    for (guint i = 0; i < node_length(pairs); i++) {
        const Node *to = node_at(pairs, i);

        if (to->kind != NODE_STRING || *to->text == '\0' || *to->key == '\0')
            report_error(report, to, "$rename takes an old path to a new one");
        else if (count_stars(to->key) > 1 || count_stars(to->key) != count_stars(to->text))
            report_error(report, to, "$rename needs one '*' on each side, or none");
    }
}

static Node *
apply_rename(Node *document, const Node *pairs, G_GNUC_UNUSED const Node *file)
{
    for (guint i = 0; i < node_length(pairs); i++)
        keypath_rename(document, node_at(pairs, i)->key, node_at(pairs, i)->text);
    return document;
}

static Node *
apply_unset(Node *document, const Node *fields, G_GNUC_UNUSED const Node *file)
{
    keypath_omit(document, fields);
    return document;
}

static bool
is_star(const Node *pattern)
{
    return pattern->kind == NODE_STRING && g_str_equal(pattern->text, "*");
}

static bool
has_entry(const Node *value, const Node *wanted)
{
    if (!g_str_equal(wanted->key, "*")) {
        const Node *found = node_get(value, wanted->key);

        return found != NULL && (is_star(wanted) || node_equal(found, wanted));
    }
    for (guint i = 0; i < node_length(value) && !is_star(wanted); i++) {
        if (!node_equal(node_at(value, i), wanted))
            return false;
    }
    return true;
}

static bool
fits(const Node *value, const Node *pattern)
{
    if (pattern->kind == NODE_STRING)
        return is_star(pattern) ||
               (value->kind == NODE_STRING && glob_match(pattern->text, value->text));
    if (pattern->kind != NODE_MAP || !node_is_container(value))
        return node_equal(value, pattern);
    for (guint i = 0; i < node_length(pattern); i++) {
        if (!has_entry(value, node_at(pattern, i)))
            return false;
    }
    return true;
}

/* What the `cases` and `default` of `choice`, which may be NULL, make of `value`. */
static Node *
choose(const Node *choice, const Node *value)
{
    const Node *cases = node_get(choice, "cases");
    const Node *otherwise = node_get(choice, "default");

    for (guint i = 0; i < node_length(cases); i++) {
        if (fits(value, node_get(node_at(cases, i), "pattern")))
            return node_copy(node_get(node_at(cases, i), "value"));
    }
    return node_copy(otherwise != NULL ? otherwise : value);
}

static void
check_cases(Report *report, const Node *choice)
{
    const Node *cases = node_get(choice, "cases");

    for (guint i = 0; i < node_length(cases); i++)
        report_check_fields(report, node_at(cases, i), "a case", CASE_FIELDS);
}

static Node *
apply_switch(Node *document, const Node *choice, G_GNUC_UNUSED const Node *file)
{
    g_autoptr(GPtrArray) paths = keypath_expand(document, node_get_text(choice, "field"));

    for (guint i = 0; i < paths->len; i++) {
        const Node *value = keypath_get(document, paths->pdata[i]);

        if (value != NULL)
            keypath_set(document, paths->pdata[i], choose(choice, value));
    }
    return document;
}

static void
check_copy(Report *report, const Node *copy)
{
    const Node *transform = node_get(copy, "transform");

    /* A transform is a $switch with no `field`. */
    if (transform != NULL &&
        report_check_fields(report, transform, "'transform'", SWITCH_FIELDS + 1))
        check_cases(report, transform);
}

static Node *
apply_copy(Node *document, const Node *copy, G_GNUC_UNUSED const Node *file)
{
    g_autofree KeyPath *from = keypath_parse(node_get_text(copy, "from"));
    g_autofree KeyPath *to = keypath_parse(node_get_text(copy, "to"));
    const Node *value = keypath_get(document, from);

    if (value != NULL)
        keypath_set(document, to, choose(node_get(copy, "transform"), value));
    return document;
}

static void
check_pipeline(Report *report, const Node *pipeline)
{
    operators_check(report, node_get(pipeline, "operations"), PIPELINE_STEPS);
}

static bool
is_blank(const Node *value)
{
    if (value->kind == NODE_STRING)
        return *value->text == '\0';
    return value->kind == NODE_LIST && node_length(value) == 0;
}

static Node *
apply_pipeline(Node *document, const Node *pipeline, const Node *file)
{
    g_autoptr(GPtrArray) paths = keypath_expand(document, node_get_text(pipeline, "field"));

    for (guint i = 0; i < paths->len; i++) {
        const Node *old = keypath_get(document, paths->pdata[i]);

        if (old == NULL)
            continue;
        g_autoptr(Node) value =
            operators_apply(node_copy(old), node_get(pipeline, "operations"), PIPELINE_STEPS, file);

        if (value == NULL)
            return NULL;
        if (is_blank(value))
            keypath_unset(document, paths->pdata[i]);
        else
            keypath_set(document, paths->pdata[i], g_steal_pointer(&value));
    }
    return document;
}

const Operator MAP_OPERATORS[] = {
    {"$set", TYPE_MAP, NULL, NULL, apply_set},
    {"$rename", TYPE_MAP, NULL, check_rename, apply_rename},
    {"$unset", TYPE_STRING | TYPE_STRINGS, NULL, NULL, apply_unset},
    {"$switch", TYPE_MAP, SWITCH_FIELDS, check_cases, apply_switch},
    {"$copy", TYPE_MAP, COPY_FIELDS, check_copy, apply_copy},
    {"$pipeline", TYPE_MAP, PIPELINE_FIELDS, check_pipeline, apply_pipeline},
    {"$pipe", TYPE_STRINGS, NULL, pipes_check, NULL},
    {0},
};
