#include "installer/setup/questions.h"

#include "installer/packages/targeting.h"

GPtrArray *
setup_current_platforms(const Project *project, GError **error)
{
    g_autoptr(GPtrArray) recorded = targeting_recorded(project, NULL, error);

    return recorded == NULL || recorded->len > 0 ? g_steal_pointer(&recorded)
                                                 : targeting_present(project);
}

static void
add_ids(GPtrArray *ids, const GPtrArray *more)
{
    strings_add_missing(ids, more);
    strings_sort(ids);
}

/* On PATH, or with a folder in the home folder, as an editor has. */
static GPtrArray *
find_on_machine(const Environment *environment)
{
    const GPtrArray *platforms = platforms_all(environment->platforms);
    GPtrArray *ids = strings_new();

    platforms_detect(environment->platforms, environment->workspace, SCOPE_USER, NULL, NULL);
    for (guint i = 0; i < platforms->len; i++) {
        const Platform *platform = platforms->pdata[i];
        const Cli *cli = environment_cli(environment, platform->id);

        if (platform->enabled && (platform->detected || (cli != NULL && cli->path != NULL)))
            g_ptr_array_add(ids, g_strdup(platform->id));
    }
    return ids;
}

/* Takes `preset`. */
static Node *
add_question(Node *questions, const char *name, const char *type, const char *message, Node *preset)
{
    Node *question = node_append(questions, node_new_map());

    node_set_string(question, "name", name);
    node_set_string(question, "type", type);
    node_set_string(question, "message", message);
    node_set(question, "default", preset);
    return question;
}

/* A list that the manifest records is the user's choice: what was found is offered, not ticked. */
static bool
ask_platforms(Node *questions, const Project *project, const SetupRun *setup, Node *answers,
              GError **error)
{
    const Platform *coordinator = setup->environment->coordinator;
    g_autoptr(GPtrArray) ticked = setup_current_platforms(project, error);
    g_autoptr(GPtrArray) named = ticked ? targeting_named(project, setup->named, error) : NULL;
    g_autoptr(GPtrArray) choices = find_on_machine(setup->environment);

    if (named == NULL)
        return false;
    add_ids(ticked,
            named->len > 0 || length_of(project->manifest->platforms) > 0 ? named : choices);
    if (ticked->len == 0 && coordinator->enabled)
        strings_add_once(ticked, coordinator->id);
    add_ids(choices, ticked);
    if (choices->len == 0)
        return true;
    Node *question = add_question(questions, "platforms", "multiselect",
                                  "Which tools does this workspace use?", node_new_strings(ticked));
    node_set(question, "choices", node_new_strings(choices));
    if (named->len > 0)
        node_set(answers, "platforms", node_new_strings(ticked));
    return true;
}

static void
ask_outputs(Node *questions, const Project *project, const Platform *coordinator)
{
    bool is_first = ledger_find_owner(project->ledger, SETUP_OWNER) == NULL;
    const GPtrArray *claims = is_first ? NULL : ledger_claims(project->ledger, SETUP_OWNER);
    const char *mode = is_first ? "advisory" : "none";
    bool has_skill = is_first;

    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];

        if (claim->from.item != NULL && g_str_has_prefix(claim->from.item, ROUTING_ITEM))
            mode = claim->from.item + strlen(ROUTING_ITEM);
        has_skill = has_skill || claim->kind == OUTPUT_FILE;
    }
    g_autofree char *message =
        g_strdup_printf("How should %s hand work to other CLIs?", coordinator->name);
    g_auto(GStrv) modes = g_strsplit(ROUTING_CHOICES, "|", -1);
    Node *routing = add_question(questions, "routing", "select", message, node_new_string(mode));
    Node *choices = node_set(routing, "choices", node_new_list());

    for (char **choice = modes; *choice != NULL; choice++)
        node_append(choices, node_new_string(*choice));
    add_question(questions, "skill", "confirm", "Install the environment-detection skill?",
                 node_new_bool(has_skill));
}

Node *
setup_questions(const Project *project, const SetupRun *setup, Node *answers, GError **error)
{
    g_autoptr(Node) questions = node_new_list();

    if (!ask_platforms(questions, project, setup, answers, error))
        return NULL;
    ask_outputs(questions, project, setup->environment->coordinator);
    /* Without a terminal the defaults still give a preview. Writing it takes a yes. */
    for (guint i = 0; project->workspace->console.input == NULL && i < node_length(questions);
         i++) {
        const Node *question = node_at(questions, i);
        const char *name = node_get_text(question, "name");

        if (node_get(answers, name) == NULL)
            node_set(answers, name, node_copy(node_get(question, "default")));
    }
    return g_steal_pointer(&questions);
}
