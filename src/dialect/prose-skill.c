/* The `skill` and `instructions` dialects, which are also the nearest working forms of the other
 * kinds. Tools share skill folders, so every skill is written for the strictest of them. */
#include "dialect/prose-private.h"

#define LONGEST_DESCRIPTION 1024
#define ELLIPSIS "..."

static char *
shorten(const char *text, glong characters)
{
    if (g_utf8_strlen(text, -1) <= characters)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, characters - (glong)strlen(ELLIPSIS));
    return g_strconcat(start, ELLIPSIS, NULL);
}

/* What tells the model when to load a skill that stands in for another kind. NULL if the summary
 * says it. */
static char *
describe_occasion(const Prose *prose)
{
    if (prose->kind == KIND_SKILL || prose->kind == KIND_COMMAND ||
        prose->activation == APPLIES_ON_REQUEST)
        return NULL;
    if (prose->activation == APPLIES_ALWAYS)
        return g_strdup("Load this at the start of every task.");
    if (prose->activation == APPLIES_MANUALLY)
        return g_strdup("Use only when the user asks for it by name.");
    g_autofree char *globs = strings_join(prose->globs, ", ");
    return g_strdup_printf("Use when working with files that match: %s", globs);
}

static void
put_description(Draft *draft)
{
    g_autofree char *summary = prose_summary(draft->prose, draft->conversion->name);
    g_autofree char *occasion = describe_occasion(draft->prose);
    /* Where both do not fit, the summary gives way, so that a rule keeps its scope. */
    glong room = LONGEST_DESCRIPTION - (occasion == NULL ? 0 : g_utf8_strlen(occasion, -1) + 2);
    g_autofree char *kept = room > 16 ? shorten(summary, room) : g_strdup("");
    bool cut = !g_str_equal(kept, summary);
    GString *whole = g_string_new(kept);

    if (occasion != NULL && *g_strchomp(kept) != '\0') {
        g_string_assign(whole, kept);
        g_string_append(whole, strchr(".!?", whole->str[whole->len - 1]) != NULL ? " " : ". ");
    }
    g_string_append(whole, occasion == NULL ? "" : occasion);
    g_autofree char *description = shorten(whole->str, LONGEST_DESCRIPTION);
    g_string_free(whole, TRUE);

    node_set_string(draft->fields, "description", description);
    if (cut)
        draft_lose(draft, "its description is cut to %d characters", LONGEST_DESCRIPTION);
    if (room < 0) {
        Slice body = draft_body(draft);
        char *text = g_strdup_printf("%s\n\n%.*s", occasion, (int)body.size, body.data);

        g_free(draft->body);
        draft->body = text;
    }
    if (!prose_is_manual(draft->prose))
        draft->result->standing = strlen(draft->conversion->name) + strlen(description);
}

/* The tools know these keys in one spelling only. */
static const char *
proper_key(const Prose *prose, const Node *value)
{
    static const char *const known[] = {"allowed-tools", "argument-hint",
                                        "disable-model-invocation", "user-invocable"};

    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (header_find(prose->header, known[i]) == value)
            return known[i];
    }
    return value->key;
}

static void
put_skill_keys(Draft *draft)
{
    for (guint i = 0; i < draft->prose->extras->len; i++) {
        const Node *value = draft->prose->extras->pdata[i];
        const char *key = proper_key(draft->prose, value);

        if (g_str_equal(key, "argument-hint")) {
            g_autofree char *hint = field_as_text(value);

            node_set_string(draft->fields, key, hint);
        } else {
            node_set(draft->fields, key, node_copy(value));
        }
    }
}

/* A command's other keys would mean something else in a skill, or nothing. */
static void
put_borrowed_keys(Draft *draft)
{
    for (guint i = 0; i < draft->prose->extras->len; i++) {
        const Node *value = draft->prose->extras->pdata[i];
        const char *key = proper_key(draft->prose, value);
        g_autofree char *text = field_as_text(value);

        if (field_is_empty(value) || g_str_equal(key, "disable-model-invocation"))
            continue;
        if (g_str_equal(key, "argument-hint"))
            node_set_string(draft->fields, key, text);
        else
            draft_lose(draft, "the `%s` key is left out", value->key);
    }
    if (prose_is_manual(draft->prose))
        node_set(draft->fields, "disable-model-invocation", node_new_bool(true));
}

Converted *
prose_write_skill(const Conversion *conversion)
{
    Draft draft = draft_begin(conversion);
    Kind kind = draft.prose->kind;

    if (kind == KIND_COMMAND)
        command_convert_body(&draft);
    else if (kind != KIND_SKILL)
        draft.body = text_without_snippets(conversion->body);
    node_set_string(draft.fields, "name", conversion->name);
    put_description(&draft);
    if (kind == KIND_SKILL)
        put_skill_keys(&draft);
    else if (draft.options != NULL)
        draft_put_extras(&draft);
    else
        put_borrowed_keys(&draft);
    return draft_finish(&draft);
}

static bool
is_outside_import(Slice text)
{
    return slice_has_prefix(text, "@/") || slice_has_prefix(text, "@~") ||
           slice_has_prefix(text, "@../");
}

/* In a root file "@~/notes" pulls that file into the conversation, unless it is code. */
static void
append_without_imports(GString *out, Slice text)
{
    bool in_code = false;

    for (size_t at = 0; at < text.size;) {
        Slice word = {text.data + at, 1};
        bool starts_word = at == 0 || g_ascii_isspace(text.data[at - 1]);

        in_code ^= word.data[0] == '`';
        if (in_code || !starts_word || !is_outside_import((Slice){word.data, text.size - at})) {
            g_string_append_c(out, text.data[at++]);
            continue;
        }
        while (at + word.size < text.size && !g_ascii_isspace(word.data[word.size]))
            word.size++;
        g_string_append_printf(out, "`%.*s`", (int)word.size, word.data);
        at += word.size;
    }
}

char *
prose_write_section(const Prose *prose, Slice body)
{
    GString *text = g_string_sized_new(body.size + 128);

    body = slice_trim(body);
    if (prose->description != NULL && slice_find(body, prose->description) == NULL) {
        append_without_imports(text, slice_trim(slice_of(prose->description)));
        g_string_append(text, "\n\n");
    }
    append_without_imports(text, body);
    return g_string_free(text, FALSE);
}
