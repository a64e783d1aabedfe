#include "installer/prompts.h"

#include "doc/document.h"

#include <string.h>

typedef enum {
    ASK_STRING,
    ASK_NUMBER,
    ASK_CONFIRM,
    ASK_SELECT,
    ASK_MULTISELECT,
} AskType;

static const struct {
    const char *name;
    AskType type;
} type_names[] = {
    {"string", ASK_STRING}, {"text", ASK_STRING},     {"input", ASK_STRING},
    {"number", ASK_NUMBER}, {"confirm", ASK_CONFIRM}, {"boolean", ASK_CONFIRM},
    {"select", ASK_SELECT}, {"choice", ASK_SELECT},   {"multiselect", ASK_MULTISELECT},
};

typedef struct {
    const char *name;
    const char *message;
    AskType type;
    char *preset; /* The default as it would be typed, or NULL. */
    GPtrArray *choices;
} Question;

static void
question_clear(Question *question)
{
    g_free(question->preset);
    g_clear_pointer(&question->choices, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

Node *
answers_parse(const GPtrArray *settings, GError **error)
{
    g_autoptr(Node) answers = node_new_map();

    for (guint i = 0; i < length_of(settings); i++) {
        const char *setting = settings->pdata[i];
        g_auto(GStrv) parts = g_strsplit(setting, "=", 2);

        if (g_strv_length(parts) != 2 || *parts[0] == '\0' || !slice_is_text(slice_of(setting))) {
            fail(error, E_USAGE, "--set takes NAME=VALUE, not \"%s\"", setting);
            return NULL;
        }
        node_set_string(answers, parts[0], parts[1]);
    }
    return g_steal_pointer(&answers);
}

char *
answer_as_text(const Node *value)
{
    if (!node_is(value, NODE_LIST))
        return g_strdup(node_text(value));
    g_autoptr(GPtrArray) items = node_strings(value);
    return strings_join(items, ",");
}

static bool
read_question(const Node *node, Question *question, GError **error)
{
    const char *type = node_get_text(node, "type");
    gsize known = 0;

    question->name = node_get_text(node, "name");
    if (question->name == NULL)
        return fail(error, E_INVALID, "a prompt has no \"name\"");
    while (type != NULL && !g_str_equal(type, type_names[known].name)) {
        if (++known == G_N_ELEMENTS(type_names))
            return fail(error, E_INVALID,
                        "prompt %s has the type \"%s\"\n"
                        "The types are string, number, confirm, select and multiselect.",
                        question->name, type);
    }
    question->type = type_names[known].type;
    question->message = node_get_text(node, "message");
    if (question->message == NULL)
        question->message = question->name;
    question->preset = answer_as_text(node_get(node, "default"));
    question->choices = node_strings(node_get(node, "choices"));
    if (question->type >= ASK_SELECT && question->choices->len == 0)
        return fail(error, E_INVALID, "prompt %s has no \"choices\"", question->name);
    return true;
}

static Node *
parse_confirmation(const char *text)
{
    static const char *const yes[] = {"y", "yes", "true", "on", "1", NULL};
    static const char *const no[] = {"n", "no", "false", "off", "0", NULL};
    g_autofree char *word = g_strstrip(g_ascii_strdown(text, -1));

    if (!g_strv_contains(yes, word) && !g_strv_contains(no, word))
        return NULL;
    return node_new_bool(g_strv_contains(yes, word));
}

static Node *
parse_number(const char *text)
{
    g_autoptr(Node) number = document_parse(FORMAT_JSON, slice_of(text), "", NULL);

    return node_is(number, NODE_NUMBER) ? g_steal_pointer(&number) : NULL;
}

static Node *
parse_selection(const Question *question, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    g_autoptr(Node) list = node_new_list();

    for (char **word = words; *word != NULL; word++) {
        if (!strings_contain(question->choices, g_strstrip(*word)))
            return NULL;
        node_append(list, node_new_string(*word));
    }
    return g_steal_pointer(&list);
}

/* NULL if `text` is no answer to this question. */
static Node *
parse_answer(const Question *question, const char *text)
{
    switch (question->type) {
    case ASK_NUMBER:
        return parse_number(text);
    case ASK_CONFIRM:
        return parse_confirmation(text);
    case ASK_SELECT:
        return strings_contain(question->choices, text) ? node_new_string(text) : NULL;
    case ASK_MULTISELECT:
        return parse_selection(question, text);
    default:
        return node_new_string(text);
    }
}

static char *
describe_answers(const Question *question)
{
    g_autofree char *choices = strings_join(question->choices, ", ");

    if (question->type >= ASK_SELECT)
        return g_strconcat(question->type == ASK_SELECT ? "one of " : "any of ", choices, NULL);
    return g_strdup(question->type == ASK_NUMBER ? "a number" : "yes or no");
}

static Node *
ask_with_picker(const Workspace *workspace, const Question *question, GError **error)
{
    guint count = question->choices->len;
    bool many = question->type == ASK_MULTISELECT;
    g_autofree Choice *choices = g_new0(Choice, count);
    g_autoptr(Node) preset =
        question->preset == NULL ? NULL : parse_answer(question, question->preset);
    g_autoptr(GPtrArray) ticked = node_strings(preset);

    for (guint i = 0; i < count; i++) {
        choices[i].value = question->choices->pdata[i];
        choices[i].chosen = strings_contain(ticked, choices[i].value);
    }
    if (!workspace->console.choose(question->message, choices, count, many, error))
        return NULL;
    g_autoptr(Node) chosen = node_new_list();
    for (guint i = 0; i < count; i++) {
        if (choices[i].chosen)
            node_append(chosen, node_new_string(choices[i].value));
    }
    return many ? g_steal_pointer(&chosen) : node_new_string(node_text(node_at(chosen, 0)));
}

static Node *
ask(const Workspace *workspace, const Question *question, GError **error)
{
    if (question->type >= ASK_SELECT && workspace->console.choose != NULL)
        return ask_with_picker(workspace, question, error);

    g_autofree char *expected = describe_answers(question);
    g_autofree char *message = question->type == ASK_STRING
                                   ? g_strdup(question->message)
                                   : g_strdup_printf("%s (%s)", question->message, expected);
    for (;;) {
        g_autofree char *typed = workspace->console.input(message, question->preset, error);
        Node *answer = typed == NULL ? NULL : parse_answer(question, typed);

        if (typed == NULL || answer != NULL)
            return answer;
    }
}

static Node *
find_answer(const Workspace *workspace, const Question *question, const Node *given, GError **error)
{
    g_autofree char *typed = answer_as_text(given);
    const char *text = typed == NULL && workspace->yes ? question->preset : typed;

    if (text != NULL) {
        Node *answer = parse_answer(question, text);
        g_autofree char *expected = describe_answers(question);

        if (answer == NULL)
            fail(error, E_INVALID, "%s takes %s, not \"%s\"", question->name, expected, text);
        return answer;
    }
    if (workspace->console.input != NULL && !workspace->yes)
        return ask(workspace, question, error);
    fail(error, E_NEEDS_ANSWER, "this needs an answer: %s\nGive it with --set %s=VALUE%s.",
         question->message, question->name,
         question->preset == NULL ? "" : ", or take the default with -y");
    return NULL;
}

bool
prompts_ask(const Workspace *workspace, const Node *questions, Node *answers, GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < node_length(questions); i++) {
        g_auto(Question) question = {0};

        if (!read_question(node_at(questions, i), &question, error))
            return false;
        Node *answer = find_answer(workspace, &question, node_get(answers, question.name), error);
        if (answer == NULL)
            return false;
        node_set(answers, question.name, answer);
        g_hash_table_add(asked, (gpointer)question.name);
    }
    for (guint i = 0; i < node_length(answers); i++) {
        const char *name = node_at(answers, i)->key;

        if (!g_hash_table_contains(asked, name))
            notes_add(workspace->notes, NOTE_WARNING, NULL, name, "is set, but was not asked for");
    }
    return true;
}
