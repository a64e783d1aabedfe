/* The `rule` dialect: text, and when it applies. */
#include "dialect/prose-private.h"

#include "base/glob.h"

/* The keys of `options.when`. */
static const char *const ACTIVATIONS[] = {
    [APPLIES_ALWAYS] = "always",
    [APPLIES_TO_GLOBS] = "globs",
    [APPLIES_ON_REQUEST] = "request",
    [APPLIES_MANUALLY] = "manual",
};

static const char *const GLOB_KEYS[] = {"globs", "paths", "applyTo", "fileMatchPattern", "glob"};

static const struct {
    const char *key;
    const char *value;
    Activation activation;
} TRIGGERS[] = {
    {"trigger", "always_on", APPLIES_ALWAYS},
    {"trigger", "glob", APPLIES_TO_GLOBS},
    {"trigger", "model_decision", APPLIES_ON_REQUEST},
    {"trigger", "manual", APPLIES_MANUALLY},
    {"inclusion", "always", APPLIES_ALWAYS},
    {"inclusion", "fileMatch", APPLIES_TO_GLOBS},
    {"inclusion", "auto", APPLIES_ON_REQUEST},
    {"inclusion", "manual", APPLIES_MANUALLY},
    {"type", "always_apply", APPLIES_ALWAYS},
    {"type", "agent_requested", APPLIES_ON_REQUEST},
    {"type", "manual", APPLIES_MANUALLY},
};

static void
add_globs(GPtrArray *globs, const Node *value)
{
    g_autoptr(GPtrArray) lists = node_strings(value);

    for (guint i = 0; i < lists->len; i++) {
        g_autoptr(GString) list = g_string_new(g_strdelimit(lists->pdata[i], "\r\n", ','));

        /* Word processors curl the quotes, and YAML then takes them for text. */
        string_replace_all(list, "“", "");
        string_replace_all(list, "”", "");
        g_ptr_array_extend_and_steal(globs, glob_split(list->str));
    }
}

static bool
take_trigger(Prose *prose)
{
    for (guint i = 0; i < G_N_ELEMENTS(TRIGGERS); i++) {
        const char *value = node_text(header_find(prose->header, TRIGGERS[i].key));

        if (value != NULL && g_ascii_strcasecmp(value, TRIGGERS[i].value) == 0) {
            prose_take(prose, TRIGGERS[i].key);
            prose->activation = TRIGGERS[i].activation;
            return true;
        }
    }
    return false;
}

/* Whether a rule that says nothing of its scope waits to be asked for, as in these two forms. */
static bool
is_dormant_by_default(const char *path, const Node *options)
{
    return g_str_has_suffix(path, ".mdc") || g_str_has_suffix(path, ".instructions.md") ||
           node_get_bool(options, "dormant", false);
}

void
rule_read(Prose *prose, const char *path, const Node *options)
{
    const Node *always = prose_take(prose, "alwaysApply");
    const Node *paths = header_find(prose->header, "paths");

    for (guint i = 0; i < G_N_ELEMENTS(GLOB_KEYS); i++)
        add_globs(prose->globs, prose_take(prose, GLOB_KEYS[i]));
    bool everywhere = header_find(prose->header, "applyTo") != NULL && prose->globs->len == 1 &&
                      g_str_equal(prose->globs->pdata[0], "**");
    bool switched_off = node_is(paths, NODE_LIST) && node_length(paths) == 0;
    bool triggered = take_trigger(prose);

    if (everywhere)
        g_ptr_array_set_size(prose->globs, 0);
    if (field_is_true(always) || everywhere)
        prose->activation = APPLIES_ALWAYS;
    else if (!triggered && (prose->globs->len > 0 || always != NULL || switched_off ||
                            is_dormant_by_default(path, options)))
        prose->activation = APPLIES_TO_GLOBS;

    if (prose->activation == APPLIES_TO_GLOBS && prose->globs->len == 0)
        prose->activation = APPLIES_ON_REQUEST;
    if (prose->activation == APPLIES_ON_REQUEST && prose->description == NULL)
        prose->activation = APPLIES_MANUALLY;
}

/* The keys that say the rule's activation to this tool, or NULL if it has no such rules. */
static const Node *
find_marks(const Prose *prose, const Node *options)
{
    return node_get(node_get(options, "when"), ACTIVATIONS[prose->activation]);
}

const char *
rule_obstacle(const Prose *prose, const Node *options)
{
    bool plain = prose->activation == APPLIES_ALWAYS && node_get(options, "when") == NULL;

    return plain || find_marks(prose, options) != NULL ? NULL : "its rules have no such scope";
}

/* Whether the source's value under the tool's key is all of the globs, and reads as such there. */
static bool
globs_stand_as_written(const Draft *draft, const Node *spec, const GPtrArray *globs)
{
    const char *key = node_get_text(spec, "key");
    const Node *written = key == NULL ? NULL : node_get(draft->prose->header, key);
    g_autoptr(Node) listed = node_new_strings(globs);

    return draft->conversion->own || node_equal(written == NULL ? listed : written, listed) ||
           (globs->len == 1 && g_strcmp0(node_text(written), globs->pdata[0]) == 0);
}

static void
put_globs(Draft *draft)
{
    const Node *spec = node_get(draft->options, "globs");
    /* A tool that splits at commas would cut "*.{c,h}" in two. */
    bool splits = !spec_has_style(spec, "list");
    g_autoptr(GPtrArray) globs = strings_new();

    for (guint i = 0; i < draft->prose->globs->len; i++) {
        const char *glob = draft->prose->globs->pdata[i];

        if (splits)
            g_ptr_array_extend_and_steal(globs, glob_expand_braces(glob));
        else
            g_ptr_array_add(globs, g_strdup(glob));
    }
    draft_put_list(draft, spec, globs, globs_stand_as_written(draft, spec, globs));
}

void
rule_write(Draft *draft)
{
    const Prose *prose = draft->prose;
    const Node *marks = find_marks(prose, draft->options);
    bool requested = prose->activation == APPLIES_ON_REQUEST;

    draft_put_title(draft);
    if (requested && prose->title == NULL && node_get_bool(draft->options, "named", false))
        node_set_string(draft->fields, "name", draft->conversion->name);
    draft_put_description(draft);
    /* Under another activation globs have no effect, so only the file's own tool keeps them. */
    if (prose->activation == APPLIES_TO_GLOBS || (draft->conversion->own && prose->globs->len > 0))
        put_globs(draft);
    draft_put_fixed(draft, marks);
    draft_put_fixed(draft, node_get(draft->options, "set"));
    draft_put_extras(draft);

    if (prose->activation == APPLIES_ALWAYS)
        draft->result->standing = draft_body(draft).size;
    else if (requested)
        draft->result->standing = strlen(draft->conversion->name) + strlen(prose->description);
}
