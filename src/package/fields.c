#include "package/fields.h"

#include "base/glob.h"
#include "base/text.h"

#include <string.h>

void
fields_refuse(Fields *fields, const char *key, const char *format, ...)
{
    const Node *value = node_get(fields->map, key);
    va_list arguments;

    if (fields->error != NULL)
        return;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at(&fields->error, E_INVALID, fields->file, (value != NULL ? value : fields->map)->line,
            "%s", message);
}

bool
fields_finish(Fields *fields, GError **error)
{
    if (fields->error == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&fields->error));
    return false;
}

const Node *
fields_node(const Fields *fields, const char *key)
{
    const Node *value = node_get(fields->map, key);
    bool empty = node_is(value, NODE_NULL) || g_strcmp0(node_text(value), "") == 0;

    return empty ? NULL : value;
}

const char *
fields_text(Fields *fields, const char *key)
{
    const Node *value = fields_node(fields, key);

    if (value != NULL && node_text(value) == NULL)
        fields_refuse(fields, key, "`%s` must be a single value", key);
    return node_text(value);
}

bool
fields_bool(Fields *fields, const char *key)
{
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on"};
    const char *text = fields_text(fields, key);

    if (text == NULL)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        if (g_ascii_strcasecmp(text, WORDS[i]) == 0)
            return i % 2 == 1;
    }
    fields_refuse(fields, key, "`%s` must be true or false, not \"%s\"", key, text);
    return false;
}

guint
fields_count(Fields *fields, const char *key)
{
    const char *text = fields_text(fields, key);
    guint64 count = 0;

    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT, &count, NULL))
        fields_refuse(fields, key, "`%s` must be a whole number, not \"%s\"", key, text);
    return (guint)count;
}

void
fields_strings(Fields *fields, const char *key, GPtrArray *strings)
{
    const Node *value = fields_node(fields, key);

    if (node_text(value) != NULL)
        g_ptr_array_extend_and_steal(strings, glob_split(node_text(value)));
    for (guint i = 0; i < node_length(value); i++) {
        const Node *element = node_at(value, i);

        if (node_is(value, NODE_MAP) || element->children != NULL)
            fields_refuse(fields, key, "`%s` must be a list of names", key);
        else if (node_text(element) != NULL && *element->text != '\0')
            g_ptr_array_add(strings, g_strdup(element->text));
    }
}

static const char *
likely_key(const char *typed, const char *const *known)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();

    for (; *known != NULL; known++)
        g_ptr_array_add(candidates, (char *)*known);
    return text_suggest(typed, candidates);
}

void
fields_check_keys(Fields *fields, const char *const *known, bool closed)
{
    for (guint i = 0; i < node_length(fields->map); i++) {
        const char *key = node_at(fields->map, i)->key;

        if (g_strv_contains(known, key) || g_str_has_prefix(key, "x-"))
            continue;
        const char *meant = likely_key(key, known);
        if (meant != NULL)
            fields_refuse(fields, key, "unknown key `%s`\nDid you mean `%s`?", key, meant);
        else if (closed)
            fields_refuse(fields, key, "unknown key `%s`\nRemove it, or name it `x-%s`.", key, key);
    }
}
