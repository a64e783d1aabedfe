#include "dialect/server-values.h"

#include "dialect/reference.h"
#include "dialect/template.h"

static const Node *
syntax_of(const SettingWriter *writer)
{
    return node_get(writer->options, "variables");
}

static bool
has_feature(const SettingWriter *writer, const char *name)
{
    return node_get_bool(syntax_of(writer), name, false);
}

static const char *
project_spelling(const SettingWriter *writer)
{
    return node_get_text(syntax_of(writer), "project");
}

static bool
expands_in(const SettingWriter *writer, const char *field)
{
    const Node *syntax = syntax_of(writer);

    return node_is(node_get(syntax, "form"), NODE_STRING) &&
           (node_get(syntax, "in") == NULL || option_lists(syntax, "in", field));
}

/* An input that the tool cannot ask for is taken from the variable of its name. */
static char *
variable_of(const Reference *reference)
{
    g_autofree char *name = slice_dup(reference->name);

    if (reference->kind != REFERENCE_INPUT)
        return g_steal_pointer(&name);
    return g_strdelimit(g_ascii_strup(name, -1), "-.", '_');
}

static bool
tool_asks_for(const SettingWriter *writer, const Reference *reference)
{
    return reference->kind == REFERENCE_INPUT && has_feature(writer, "inputs") &&
           node_length(writer->item->setting->server.inputs) > 0;
}

static bool
tool_resolves(const SettingWriter *writer, const char *field, const Reference *reference)
{
    bool has_fallback = reference->fallback.data != NULL;

    switch (reference->kind) {
    case REFERENCE_PLUGIN_ROOT:
    case REFERENCE_PLUGIN_DATA:
        return false;
    case REFERENCE_PROJECT:
        return project_spelling(writer) != NULL ||
               (has_fallback && has_feature(writer, "fallbacks") && expands_in(writer, field));
    default:
        return expands_in(writer, field) && (!has_fallback || has_feature(writer, "fallbacks"));
    }
}

static bool
launcher_resolves(const SettingWriter *writer, const Reference *reference)
{
    if (reference->kind != REFERENCE_VARIABLE && reference->kind != REFERENCE_INPUT)
        return true;
    return has_feature(writer, "inherited") || node_get_text(syntax_of(writer), "passKey") != NULL;
}

bool
value_needs_launcher(const SettingWriter *writer, const char *field, const char *text)
{
    Slice rest = slice_of(text == NULL ? "" : text);
    Reference reference;

    while (writer->launcher != NULL && reference_next(&rest, false, &reference)) {
        if (!tool_resolves(writer, field, &reference) && launcher_resolves(writer, &reference))
            return true;
    }
    return false;
}

static char *
name_with_fallback(const char *name, Slice fallback)
{
    if (fallback.data == NULL)
        return g_strdup(name);
    return g_strdup_printf("%s:-%.*s", name, (int)fallback.size, fallback.data);
}

static void
append_in_tool_syntax(const SettingWriter *writer, const char *inner, GString *out)
{
    g_autoptr(Node) spelled = template_fill(node_get(syntax_of(writer), "form"), inner);

    g_string_append(out, spelled->text);
}

/* The last resorts, for a reference that neither the tool nor the launcher can resolve. */
static void
append_nearest(ValueSpeller *speller, const char *field, const Reference *reference, GString *out)
{
    const SettingWriter *writer = speller->writer;
    g_autofree char *name = variable_of(reference);
    Slice fallback = reference->fallback;

    if (fallback.data != NULL && fallback.size == 0 && expands_in(writer, field)) {
        append_in_tool_syntax(writer, name, out);
    } else if (fallback.data != NULL && memchr(fallback.data, '$', fallback.size) == NULL) {
        string_append_slice(out, fallback);
        writer_lose(writer, "a variable is replaced by its default, as the tool cannot choose");
    } else if (!speller->failed) {
        speller->failed = true;
        writer_lose(writer, "left out: the tool would not fill in its variables");
    }
}

static void
append_reference(ValueSpeller *speller, const char *field, const Reference *reference,
                 bool launched, GString *out)
{
    const SettingWriter *writer = speller->writer;

    if (tool_asks_for(writer, reference)) {
        string_append_slice(out, reference->whole);
        return;
    }

    bool is_root = reference->kind == REFERENCE_PLUGIN_ROOT;
    g_autofree char *name = is_root ? g_strdup("OUTFIT_PLUGIN") : variable_of(reference);
    g_autofree char *inner = name_with_fallback(name, reference->fallback);
    if (reference->kind == REFERENCE_INPUT)
        writer_lose(writer, "the tool cannot ask for an input: set the variable %s", name);

    if (tool_resolves(writer, field, reference)) {
        if (reference->kind == REFERENCE_PROJECT && project_spelling(writer) != NULL)
            g_string_append(out, project_spelling(writer));
        else
            append_in_tool_syntax(writer, inner, out);
    } else if (launched && launcher_resolves(writer, reference)) {
        g_string_append_printf(out, "@env{%s}", inner);
        if (reference->kind == REFERENCE_VARIABLE || reference->kind == REFERENCE_INPUT)
            strings_add_once(speller->passed, name);
    } else {
        append_nearest(speller, field, reference, out);
    }
}

static void
append_literal(const SettingWriter *writer, Slice literal, GString *out)
{
    Slice rest = literal;
    Reference lookalike;

    if (has_feature(writer, "bare") && reference_next(&rest, true, &lookalike))
        writer_lose(writer, "the tool takes a literal $NAME in it for a variable");
    string_append_slice(out, literal);
}

char *
value_spell(ValueSpeller *speller, const char *field, const char *text, bool launched)
{
    if (text == NULL || speller->writer->launcher == NULL)
        return g_strdup(text);

    GString *out = g_string_new(NULL);
    Slice rest = slice_of(text);
    Reference reference;
    while (reference_next(&rest, false, &reference)) {
        append_literal(speller->writer, reference.before, out);
        append_reference(speller, field, &reference, launched, out);
    }
    append_literal(speller->writer, rest, out);
    return g_string_free(out, FALSE);
}

char *
value_sole_variable(const SettingWriter *writer, const char *text, const char *prefix)
{
    Slice rest = slice_of(text);
    Reference reference;

    if (!reference_next(&rest, false, &reference) || rest.size > 0 || reference.fallback.size > 0 ||
        !slice_equal(reference.before, slice_of(prefix)))
        return NULL;
    if (reference.kind != REFERENCE_VARIABLE && reference.kind != REFERENCE_INPUT)
        return NULL;

    char *name = variable_of(&reference);
    if (reference.kind == REFERENCE_INPUT)
        writer_lose(writer, "the tool cannot ask for an input: set the variable %s", name);
    return name;
}
