#include "platform/operator.h"

#include "base/limits.h"
#include "doc/document.h"

#include <math.h>

static const Node *
only_operator(const Node *entry, guint *count)
{
    const Node *found = NULL;

    *count = 0;
    for (guint i = 0; entry->kind == NODE_MAP && i < node_length(entry); i++) {
        if (!g_str_equal(node_at(entry, i)->key, "$comment")) {
            found = node_at(entry, i);
            ++*count;
        }
    }
    return found;
}

static const Operator *
find_operator(const Operator *table, const char *name)
{
    while (table->name != NULL && !g_str_equal(table->name, name))
        table++;
    return table;
}

static void
report_unknown(Report *report, const Node *argument, const Operator *table)
{
    g_autoptr(GPtrArray) names = strings_new();

    for (; table->name != NULL; table++)
        strings_add_once(names, table->name);
    g_autofree char *hint = report_hint(argument->key, names);
    report_error(report, argument, "there is no operator '%s' here%s", argument->key, hint);
}

static void
check_one(Report *report, const Node *argument, const Operator *table)
{
    const Operator *found = find_operator(table, argument->key);

    if (found->name == NULL) {
        report_unknown(report, argument, table);
        return;
    }
    bool sound =
        report_check_value(report, argument, &(Field){.name = found->name, .types = found->types});

    if (sound && found->fields != NULL && argument->kind == NODE_MAP)
        sound = report_check_fields(report, argument, found->name, found->fields);
    if (sound && found->check != NULL)
        found->check(report, argument);
}

void
operators_check(Report *report, const Node *list, const Operator *table)
{
    for (guint i = 0; i < node_length(list); i++) {
        guint count = 0;
        const Node *argument = only_operator(node_at(list, i), &count);

        if (count == 1)
            check_one(report, argument, table);
        else if (count > 1 || node_get(node_at(list, i), "$comment") == NULL)
            report_error(report, node_at(list, i), "each entry must be an object of one operator");
    }
}

/* Roughly the bytes that `value` takes in memory; past the limit if it nests too deeply. */
static guint64
weight(const Node *value, guint depth)
{
    guint64 total = sizeof(Node) + (value->text == NULL ? 0 : strlen(value->text)) +
                    (value->key == NULL ? 0 : strlen(value->key));

    if (depth > LIMIT_NESTING)
        return LIMIT_CONFIG_BYTES + 1;
    for (guint i = 0; i < node_length(value); i++)
        total += weight(node_at(value, i), depth + 1);
    return total;
}

bool
value_is_within_limits(const Node *value)
{
    return weight(value, 0) <= LIMIT_CONFIG_BYTES;
}

Node *
operators_apply(Node *value, const Node *list, const Operator *table, const Node *file)
{
    for (guint i = 0; value != NULL && i < node_length(list); i++) {
        guint count = 0;
        const Node *argument = only_operator(node_at(list, i), &count);
        const Operator *found = argument == NULL ? NULL : find_operator(table, argument->key);

        if (found == NULL || found->apply == NULL)
            continue;
        Node *result = found->apply(value, argument, file);

        if (result != value)
            node_free(value);
        value = result;
        /* A few copies of a thing into itself would otherwise fill any memory. */
        if (value != NULL && !value_is_within_limits(value))
            g_clear_pointer(&value, node_free);
    }
    return value;
}

Node *
operator_literal(const Node *value, const Node *file)
{
    if (value->kind == NODE_STRING && g_str_has_prefix(value->text, "\\$$"))
        return node_new_string(value->text + 1);
    if (value->kind == NODE_STRING && g_str_has_prefix(value->text, "$$") &&
        node_get(file, value->text + 2) != NULL)
        return node_copy(node_get(file, value->text + 2));
    if (!node_is_container(value))
        return node_copy(value);
    Node *result = value->kind == NODE_MAP ? node_new_map() : node_new_list();

    for (guint i = 0; i < node_length(value); i++) {
        Node *part = operator_literal(node_at(value, i), file);

        if (value->kind == NODE_MAP)
            node_set(result, node_at(value, i)->key, part);
        else
            node_append(result, part);
    }
    return result;
}

double
value_as_number(const Node *value)
{
    if (value->kind == NODE_NULL || value->kind == NODE_BOOL)
        return g_strcmp0(value->text, "true") == 0;
    if (value->text == NULL)
        return NAN;
    g_autofree char *text = g_strstrip(g_strdup(value->text));
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);

    return *end == '\0' && isfinite(number) ? number : NAN;
}

Node *
value_new_number(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    return node_new_number(g_ascii_formatd(text, sizeof text, "%.15g", number));
}

char *
value_as_text(const Node *value)
{
    if (node_text(value) != NULL)
        return g_strdup(value->text);
    GString *text = g_string_new(NULL);

    json_write_compact(value, text);
    return g_string_free(text, FALSE);
}
