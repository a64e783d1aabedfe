#include "dialect/reference.h"

/* Bounds the search for a reference's end, which keeps scanning linear. */
#define LONGEST_REFERENCE 2048

typedef struct {
    const char *opening;
    const char *closing;
    ReferenceKind kind;
} Spelling;

static const Spelling spellings[] = {
    {"${{ secrets.", " }}", REFERENCE_VARIABLE},
    {"${env:", "}", REFERENCE_VARIABLE},
    {"${input:", "}", REFERENCE_INPUT},
    {"${user_config.", "}", REFERENCE_INPUT},
    {"${", "}", REFERENCE_VARIABLE},
    {"{env:", "}", REFERENCE_VARIABLE},
    {"@env{", "}", REFERENCE_VARIABLE}, /* The launcher's. */
    {"$", "", REFERENCE_VARIABLE},
};

static const struct {
    const char *name;
    ReferenceKind kind;
} folders[] = {
    {"CLAUDE_PLUGIN_ROOT", REFERENCE_PLUGIN_ROOT}, {"CURSOR_PLUGIN_ROOT", REFERENCE_PLUGIN_ROOT},
    {"CODEX_PLUGIN_ROOT", REFERENCE_PLUGIN_ROOT},  {"COPILOT_PLUGIN_ROOT", REFERENCE_PLUGIN_ROOT},
    {"DROID_PLUGIN_ROOT", REFERENCE_PLUGIN_ROOT},  {"PLUGIN_ROOT", REFERENCE_PLUGIN_ROOT},
    {"extensionPath", REFERENCE_PLUGIN_ROOT},      {"OUTFIT_PLUGIN", REFERENCE_PLUGIN_ROOT},
    {"CLAUDE_PLUGIN_DATA", REFERENCE_PLUGIN_DATA}, {"CLAUDE_PROJECT_DIR", REFERENCE_PROJECT},
    {"GEMINI_PROJECT_DIR", REFERENCE_PROJECT},     {"workspaceFolder", REFERENCE_PROJECT},
    {"workspacePath", REFERENCE_PROJECT},
};

static size_t
name_length(Slice text, bool loose)
{
    size_t length = 0;

    if (text.size == 0 || g_ascii_isdigit(text.data[0]))
        return 0;
    while (length < text.size) {
        char c = text.data[length];

        if (!g_ascii_isalnum(c) && c != '_' && !(loose && (c == '-' || c == '.')))
            break;
        length++;
    }
    return length;
}

bool
is_variable_name(const char *name)
{
    return *name != '\0' && name_length(slice_of(name), false) == strlen(name);
}

static ReferenceKind
kind_of_name(Slice name, ReferenceKind otherwise)
{
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (slice_equal(name, slice_of(folders[i].name)))
            return folders[i].kind;
    }
    return otherwise;
}

/* The length of a fallback up to its closing brace, or all of `text` if it has none. */
static size_t
fallback_length(Slice text)
{
    size_t length = 0;

    for (guint depth = 0; length < text.size; length++) {
        if (text.data[length] == '{')
            depth++;
        else if (text.data[length] == '}' && depth-- == 0)
            break;
    }
    return length;
}

static bool
parse_spelling(Slice text, const Spelling *spelling, bool bare, Reference *reference)
{
    if (text.data[0] != spelling->opening[0] || !slice_has_prefix(text, spelling->opening))
        return false;

    Slice rest = slice_after(text, strlen(spelling->opening));
    Slice name = {rest.data, name_length(rest, spelling->kind == REFERENCE_INPUT)};
    Slice fallback = {NULL, 0};
    bool braced = *spelling->closing != '\0';

    rest = slice_after(rest, name.size);
    if (braced && slice_has_prefix(rest, ":-")) {
        fallback = (Slice){rest.data + 2, fallback_length(slice_after(rest, 2))};
        rest = slice_after(rest, fallback.size + 2);
    }
    if (name.size == 0 || !slice_has_prefix(rest, spelling->closing))
        return false;

    reference->kind = kind_of_name(name, spelling->kind);
    reference->whole = (Slice){text.data, text.size - rest.size + strlen(spelling->closing)};
    reference->name = name;
    reference->fallback = fallback;
    /* Scripts that prose quotes often have a $PLUGIN_ROOT of their own. */
    return braced || bare ||
           (reference->kind != REFERENCE_VARIABLE && !slice_equal(name, slice_of("PLUGIN_ROOT")));
}

bool
reference_next(Slice *rest, bool bare, Reference *reference)
{
    for (size_t at = 0; at < rest->size; at++) {
        char c = rest->data[at];

        if (c != '$' && c != '{' && c != '@')
            continue;

        Slice window = {rest->data + at, MIN(rest->size - at, LONGEST_REFERENCE)};
        for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
            if (parse_spelling(window, &spellings[i], bare, reference)) {
                reference->before = (Slice){rest->data, at};
                *rest = slice_after(*rest, at + reference->whole.size);
                return true;
            }
        }
    }
    return false;
}

static void
append_universal(GString *out, const Reference *reference)
{
    if (reference->kind == REFERENCE_PLUGIN_ROOT) {
        g_string_append(out, PLUGIN_ROOT_REFERENCE);
        return;
    }
    g_string_append(out, reference->kind == REFERENCE_INPUT ? "${input:" : "${");
    if (reference->kind == REFERENCE_PROJECT)
        g_string_append(out, "CLAUDE_PROJECT_DIR");
    else
        string_append_slice(out, reference->name);
    if (reference->fallback.data != NULL)
        g_string_append_printf(out, ":-%.*s", (int)reference->fallback.size,
                               reference->fallback.data);
    g_string_append_c(out, '}');
}

char *
references_normalize(const char *text, bool bare)
{
    GString *out = g_string_new(NULL);
    Slice rest = slice_of(text);
    Reference reference;

    while (reference_next(&rest, bare, &reference)) {
        string_append_slice(out, reference.before);
        append_universal(out, &reference);
    }
    g_string_append(out, rest.data);
    if (strstr(out->str, "${/}") != NULL) /* The path separator of Gemini extensions. */
        string_replace_all(out, "${/}", "/");
    return g_string_free(out, FALSE);
}

bool
references_include(const char *text, ReferenceKind kind)
{
    Slice rest = slice_of(text == NULL ? "" : text);
    Reference reference;

    while (reference_next(&rest, false, &reference)) {
        if (reference.kind == kind)
            return true;
    }
    return false;
}

char *
references_with_root(const char *text, const char *root)
{
    GString *out = g_string_new(NULL);
    Slice rest = slice_of(text);
    Reference reference;

    while (reference_next(&rest, false, &reference)) {
        Slice word = reference.kind == REFERENCE_PLUGIN_ROOT ? slice_of(root) : reference.whole;

        string_append_slice(out, reference.before);
        string_append_slice(out, word);
    }
    return g_string_free(g_string_append(out, rest.data), FALSE);
}
