#include "platform/finding.h"

#include "base/text.h"

static void
finding_free(Finding *finding)
{
    g_free(finding->file);
    g_free(finding->text);
    g_free(finding);
}

GPtrArray *
findings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
}

char *
finding_place(const Finding *finding)
{
    if (finding->line == 0)
        return g_strdup(finding->file);
    return g_strdup_printf("%s:%u", finding->file, finding->line);
}

G_GNUC_PRINTF(4, 0)
static void
add(Report *report, Finding found, const Node *node, const char *format, va_list arguments)
{
    found.file = g_strdup(report->file);
    found.line = node->line;
    found.text = g_strdup_vprintf(format, arguments);
    report->errors += found.is_error;
    g_ptr_array_add(report->findings, g_memdup2(&found, sizeof found));
}

bool
report_error(Report *report, const Node *node, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(report, (Finding){.is_error = true, .code = E_INVALID}, node, format, arguments);
    va_end(arguments);
    return false;
}

bool
report_unsafe(Report *report, const Node *node, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(report, (Finding){.is_error = true, .code = E_UNSAFE}, node, format, arguments);
    va_end(arguments);
    return false;
}

bool
report_warning(Report *report, const Node *node, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(report, (Finding){.code = E_INVALID}, node, format, arguments);
    va_end(arguments);
    return false;
}

void
report_failure(Report *report, const GError *error)
{
    char *text = error->message;
    Node where = {0};

    if (g_str_has_prefix(text, report->file) && text[strlen(report->file)] == ':') {
        where.line = (guint)g_ascii_strtoull(text + strlen(report->file) + 1, &text, 10);
        text += strspn(text, ": ");
    }
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *earlier = report->findings->pdata[i];

        if (g_str_has_suffix(error->message, earlier->text))
            return;
    }
    report_error(report, &where, "%s", text);
}

char *
report_hint(const char *typed, const GPtrArray *names)
{
    const char *meant = text_suggest(typed, names);

    return meant == NULL ? g_strdup("") : g_strdup_printf(" (did you mean '%s'?)", meant);
}

static bool
has_type(const Node *value, guint types)
{
    if (value->kind != NODE_LIST || (types & TYPE_STRINGS) == 0)
        return (types & (1U << value->kind)) != 0;
    for (guint i = 0; i < node_length(value); i++) {
        if (!node_is(node_at(value, i), NODE_STRING))
            return false;
    }
    return true;
}

static char *
describe_types(guint types)
{
    static const char *const names[] = {
        "null", "true or false", "a number", "a string", "a list", "an object", "a list of strings",
    };
    g_autoptr(GPtrArray) allowed = strings_new();

    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if ((types & (1U << i)) != 0)
            strings_add_once(allowed, names[i]);
    }
    return strings_join(allowed, " or ");
}

bool
report_check_value(Report *report, const Node *value, const Field *field)
{
    if (!has_type(value, field->types)) {
        g_autofree char *types = describe_types(field->types);

        return report_error(report, value, "'%s' must be %s", field->name, types);
    }
    if (field->choices == NULL || value->kind != NODE_STRING)
        return true;
    g_auto(GStrv) choices = g_strsplit(field->choices, ", ", -1);

    return g_strv_contains((const char *const *)choices, value->text) ||
           report_error(report, value, "'%s' must be one of %s, not '%s'", field->name,
                        field->choices, value->text);
}

static bool
check_fields(Report *report, const Node *map, const char *what, const Field *fields, bool strictly)
{
    if (map->kind != NODE_MAP)
        return report_error(report, map, "%s must be an object", what);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint errors = report->errors;

    for (const Field *field = fields; field->name != NULL; field++) {
        const Node *value = node_get(map, field->name);

        g_ptr_array_add(names, (char *)field->name);
        if (value != NULL)
            report_check_value(report, value, field);
        else if (field->required)
            report_error(report, map, "%s needs '%s'", what, field->name);
    }
    for (guint i = 0; i < node_length(map); i++) {
        const Node *value = node_at(map, i);

        if (strings_contain(names, value->key) || g_str_equal(value->key, "$comment"))
            continue;
        g_autofree char *hint = report_hint(value->key, names);
        if (strictly)
            report_error(report, value, "%s has no field '%s'%s", what, value->key, hint);
        else
            report_warning(report, value, "%s has no field '%s', so it is ignored%s", what,
                           value->key, hint);
    }
    return report->errors == errors;
}

bool
report_check_fields(Report *report, const Node *map, const char *what, const Field *fields)
{
    return check_fields(report, map, what, fields, false);
}

bool
report_check_strictly(Report *report, const Node *map, const char *what, const Field *fields)
{
    return check_fields(report, map, what, fields, true);
}
