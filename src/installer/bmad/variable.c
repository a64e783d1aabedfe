#include "installer/bmad/variable.h"

#include "base/path.h"
#include "base/text.h"
#include "installer/prompts.h"

#include <string.h>

bool
variable_is_asked(const Node *variable)
{
    return node_get(variable, "prompt") != NULL;
}

bool
variable_is_fixed(const Node *variable)
{
    return !variable_is_asked(variable) &&
           (node_get(variable, "result") != NULL || node_get(variable, "inherit") != NULL);
}

Node *
variables_begin(const Workspace *workspace)
{
    Node *known = node_new_map();

    node_set_string(known, "directory_name", path_name(workspace->root));
    return known;
}

char *
variable_expand(const char *text, const Node *known)
{
    GString *out = g_string_new(NULL);

    for (const char *at = text; *at != '\0'; at++) {
        size_t size = *at == '{' ? strcspn(at + 1, "{}") : 0;
        g_autofree char *name = size > 0 && at[size + 1] == '}' ? g_strndup(at + 1, size) : NULL;
        const char *value = name == NULL ? NULL : node_get_text(known, name);

        if (value == NULL) {
            g_string_append_c(out, *at);
            continue;
        }
        g_string_append(out, value);
        at += size + 1;
    }
    g_string_replace(out, PROJECT_ROOT "/" PROJECT_ROOT, PROJECT_ROOT, 0);
    return g_string_free(out, FALSE);
}

static void
add_choices(Node *question, const Node *options, const char *type)
{
    if (node_length(options) == 0)
        return;
    Node *choices = node_set(question, "choices", node_new_list());
    for (guint i = 0; i < node_length(options); i++) {
        const Node *option = node_at(options, i);

        node_append(choices,
                    node_new_string(node_is(option, NODE_MAP) ? node_get_text(option, "value")
                                                              : node_text(option)));
    }
    node_set_string(question, "type", type);
}

/* As installer/prompts.h has it. */
static Node *
question_for(const Node *variable, const Node *known)
{
    const Node *preset = node_get(variable, "default");
    g_autoptr(GPtrArray) lines = node_strings(node_get(variable, "prompt"));
    g_autofree char *message = g_strdelimit(strings_join(lines, " "), "\n", ' ');
    g_autofree char *typed = answer_as_text(preset);
    g_autofree char *expanded = variable_expand(typed == NULL ? "" : typed, known);
    const char *relative = path_below(expanded, PROJECT_ROOT);
    const char *result = node_get_text(variable, "result");
    bool gets_root = relative != NULL && result != NULL && g_str_has_prefix(result, PROJECT_ROOT);
    Node *question = node_new_map();

    node_set_string(question, "name", variable->key);
    node_set_string(question, "message", message);
    if (node_is(preset, NODE_BOOL) || node_is(preset, NODE_NUMBER))
        node_set_string(question, "type", node_is(preset, NODE_BOOL) ? "confirm" : "number");
    add_choices(question, node_get(variable, "single-select"), "select");
    add_choices(question, node_get(variable, "multi-select"), "multiselect");
    node_set_string(question, "default", gets_root ? relative : expanded);
    if (typed == NULL && node_get(variable, "single-select") != NULL)
        node_set_string(question, "default", node_text(node_at(node_get(question, "choices"), 0)));
    return question;
}

Node *
variable_answer(const Workspace *workspace, const Node *variable, const Node *known,
                const Node *given, bool ask, GError **error)
{
    g_autoptr(Node) questions = node_new_list();
    g_autoptr(Node) answers = node_new_map();
    Workspace asking = *workspace;

    asking.yes = !ask;
    node_append(questions, question_for(variable, known));
    if (given != NULL)
        node_set(answers, variable->key, node_copy(given));
    if (!prompts_ask(&asking, questions, answers, error))
        return NULL;
    return node_copy(node_get(answers, variable->key));
}

Node *
variable_value(const Node *variable, const Node *known, const Node *answer)
{
    const char *inherited = node_get_text(variable, "inherit");
    const char *result = node_get_text(variable, "result");

    if (answer == NULL && inherited != NULL && node_get(known, inherited) != NULL)
        return node_copy(node_get(known, inherited));
    if (answer != NULL && (result == NULL || g_str_equal(result, "{value}")))
        return node_copy(answer);
    g_autoptr(Node) with_value = node_copy(known);
    g_autofree char *typed = answer_as_text(answer);
    g_autofree char *value = variable_expand(typed == NULL ? "" : typed, known);
    if (g_path_is_absolute(value))
        return node_new_string(value);
    node_set_string(with_value, "value", value);
    return node_new_take(NODE_STRING, variable_expand(result == NULL ? "" : result, with_value));
}
