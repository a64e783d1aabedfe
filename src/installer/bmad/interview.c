#include "installer/bmad/interview.h"

#include "installer/bmad/bmad.h"
#include "installer/bmad/installation.h"
#include "installer/bmad/variable.h"
#include "installer/prompts.h"

#include <string.h>

typedef struct {
    const Project *project;
    Node *flags;
    Node *settings;
    Node *answers; /* In `settings`. */
    Node *known;
    bool is_new;
    bool ask;
} Interview;

/* A config that BMAD's own installer wrote. An empty map if there is none. */
static Node *
read_foreign(const Interview *interview, const char *path, GError **error)
{
    g_autoptr(GPtrArray) claims = ledger_claims_at(interview->project->ledger, path, NULL);

    if (length_of(claims) > 0)
        return node_new_map();
    return bmad_read_document(interview->project->workspace, path, error);
}

/* A module's values as they stand. Where BMAD keeps them twice, it goes by the TOML. */
static Node *
read_existing(const Interview *interview, const char *code, GError **error)
{
    static const char *const central[] = {CENTRAL_CONFIG, PERSONAL_CONFIG};
    g_autofree char *path = module_config_path(code);
    g_autoptr(Node) values = read_foreign(interview, path, error);

    for (size_t i = 0; i < G_N_ELEMENTS(central) && values != NULL; i++) {
        g_autoptr(Node) layer = read_foreign(interview, central[i], error);

        if (layer == NULL)
            return NULL;
        node_overlay(
            values,
            node_get(g_str_equal(code, CORE_MODULE) ? layer : node_get(layer, "modules"), code));
    }
    return g_steal_pointer(&values);
}

static bool
is_installed(const Interview *interview, const Module *module)
{
    g_autoptr(Node) values = read_existing(interview, module->code, NULL);

    return node_length(values) > 0;
}

/* Records the modules only where they are not simply the default ones. */
static bool
pick_modules(Interview *interview, const Distribution *distribution, GError **error)
{
    g_autoptr(Node) questions = node_new_list();
    g_autoptr(Node) answers = node_new_map();
    g_autoptr(Node) defaults = node_new_list();
    Node *question = node_append(questions, node_new_map());
    Node *choices = node_set(question, "choices", node_new_list());
    Node *preset = node_set(question, "default", node_new_list());
    Workspace asking = *interview->project->workspace;

    for (guint i = 1; i < distribution->modules->len; i++) {
        const Module *module = distribution->modules->pdata[i];
        bool by_default = node_get_bool(module->definition, "default_selected", false);

        node_append(choices, node_new_string(module->code));
        if (by_default)
            node_append(defaults, node_new_string(module->code));
        if (by_default || is_installed(interview, module))
            node_append(preset, node_new_string(module->code));
    }
    if (node_length(choices) == 0)
        return true;
    node_set_string(question, "name", SETTING_MODULES);
    node_set_string(question, "message", "Which modules, besides core?");
    node_set_string(question, "type", "multiselect");
    asking.yes = !interview->ask || node_length(choices) == 1;
    if (!prompts_ask(&asking, questions, answers, error))
        return false;
    if (!node_equal(node_get(answers, SETTING_MODULES), defaults))
        node_set(interview->settings, SETTING_MODULES,
                 node_copy(node_get(answers, SETTING_MODULES)));
    return true;
}

static bool
settle_variable(Interview *interview, const Node *variable, const Node *existing, GError **error)
{
    const Workspace *workspace = interview->project->workspace;
    const char *preset = node_get_text(variable, "default");
    const Node *given = node_get(interview->flags, variable->key);
    bool is_explicit = given != NULL;

    if (given == NULL)
        given = node_get(interview->answers, variable->key);
    if (given == NULL)
        given = node_get(existing, variable->key);
    /* Another module has asked the same question. */
    bool ask = interview->ask && node_get(interview->known, variable->key) == NULL;
    g_autoptr(Node) answer =
        variable_answer(workspace, variable, interview->known, given, ask, error);
    if (answer == NULL)
        return false;
    g_autofree char *typed = answer_as_text(answer);
    if (*typed == '\0' && node_get_bool(variable, "required", false))
        return fail(error, E_NEEDS_ANSWER, "%s needs an answer\nGive it with --set %s=VALUE.",
                    variable->key, variable->key);

    g_autoptr(Node) usual =
        variable_answer(workspace, variable, interview->known, NULL, false, NULL);
    g_autoptr(Node) usual_value = variable_value(variable, interview->known, usual);
    Node *value = variable_value(variable, interview->known, answer);
    if (is_explicit || !node_equal(value, usual_value) ||
        (preset != NULL && strstr(preset, "{directory_name}") != NULL))
        node_set(interview->answers, variable->key, g_steal_pointer(&answer));
    node_set(interview->known, variable->key, value);
    return true;
}

/* What the user added to a config.yaml that is about to be replaced. */
static void
keep_other_keys(Interview *interview, const Module *module, const Node *existing)
{
    g_autoptr(Node) others = node_new_map();

    for (guint i = 0; i < node_length(existing); i++) {
        const Node *value = node_at(existing, i);

        if (node_get(interview->known, value->key) == NULL &&
            node_get(module->definition, value->key) == NULL)
            node_set(others, value->key, node_copy(value));
    }
    if (node_length(others) > 0)
        node_set(node_ensure(interview->settings, SETTING_EXTRA, NODE_MAP), module->code,
                 g_steal_pointer(&others));
}

static bool
settle_module(Interview *interview, const Module *module, GError **error)
{
    g_autoptr(Node) existing = read_existing(interview, module->code, error);

    if (existing == NULL)
        return false;
    for (guint i = 0; i < node_length(module->definition); i++) {
        const Node *variable = node_at(module->definition, i);

        if (variable_is_asked(variable) && !settle_variable(interview, variable, existing, error))
            return false;
    }
    if (module->definition != NULL)
        keep_other_keys(interview, module, existing);
    return true;
}

static bool
check_flags(const Interview *interview, const GPtrArray *modules, GError **error)
{
    g_autoptr(GPtrArray) names = strings_new();

    for (guint i = 0; i < modules->len; i++) {
        const Node *definition = ((const Module *)modules->pdata[i])->definition;

        for (guint j = 0; j < node_length(definition); j++) {
            if (variable_is_asked(node_at(definition, j)))
                strings_add_once(names, node_at(definition, j)->key);
        }
    }
    g_autofree char *listed = strings_join(names, ", ");
    for (guint i = 0; i < node_length(interview->flags); i++) {
        const char *name = node_at(interview->flags, i)->key;

        if (!strings_contain(names, name) && !g_str_equal(name, SETTING_SHIMS))
            return fail(error, E_NOT_FOUND, "no chosen module asks for \"%s\"\nThey ask for: %s",
                        name, names->len == 0 ? "nothing" : listed);
    }
    return true;
}

static bool
show_detected(const Workspace *workspace, GError **error)
{
    g_autoptr(Node) detected = lifecycle_detect(&BMAD_INSTALLER, workspace, error);
    g_autoptr(GPtrArray) lines = lifecycle_describe(&BMAD_INSTALLER, detected);

    for (guint i = 0; i < lines->len; i++)
        workspace_say(workspace, "%s", (const char *)lines->pdata[i]);
    return detected != NULL;
}

static bool
conduct(Interview *interview, const Request *request, const Distribution *distribution,
        GError **error)
{
    bool is_method = distribution->package->bmad == BMAD_METHOD;
    bool is_alone = request->names->len == 1;

    if (is_method && interview->is_new && !show_detected(interview->project->workspace, error))
        return false;
    if (length_of(request->modules) > 0 && (is_method || is_alone))
        node_set(interview->settings, SETTING_MODULES, node_new_strings(request->modules));
    else if (is_method && interview->is_new && !pick_modules(interview, distribution, error))
        return false;
    if (node_get(interview->flags, SETTING_SHIMS) != NULL)
        node_set(interview->settings, SETTING_SHIMS,
                 node_new_bool(node_get_bool(interview->flags, SETTING_SHIMS, false)));

    g_autoptr(GPtrArray) modules =
        distribution_choose(distribution, node_get(interview->settings, SETTING_MODULES), error);
    if (modules == NULL || (is_alone && !check_flags(interview, modules, error)))
        return false;
    interview->answers = node_ensure(interview->settings, SETTING_ANSWERS, NODE_MAP);
    for (guint i = 0; i < modules->len; i++) {
        if (!settle_module(interview, modules->pdata[i], error))
            return false;
    }
    if (node_length(interview->answers) == 0)
        node_unset(interview->settings, SETTING_ANSWERS);
    return true;
}

bool
bmad_interview(const Project *project, const Request *request, Dependency *dependency, bool is_new,
               GError **error)
{
    const Workspace *workspace = project->workspace;
    g_autoptr(Package) package =
        resolver_preview(project->resolver, project->manifest, dependency, error);

    if (package == NULL)
        return false;
    if (package->layout != LAYOUT_BMAD)
        return request->names->len > 1 ||
               fail(error, E_USAGE, "--modules and --set are for BMAD, which %s is not",
                    dependency->name);
    if (!bmad_check_scope(workspace, error))
        return false;
    g_autoptr(Distribution) distribution = distribution_open(package, error);
    g_autoptr(Node) flags = distribution == NULL ? NULL : answers_parse(request->answers, error);
    g_autoptr(Node) known = variables_begin(workspace);
    if (flags == NULL)
        return false;
    if (dependency->settings == NULL)
        dependency->settings = node_new_map();
    Interview interview = {
        .project = project,
        .flags = flags,
        .settings = dependency->settings,
        .known = known,
        .is_new = is_new,
        .ask = is_new && !workspace->yes && workspace->console.input != NULL,
    };
    if (!conduct(&interview, request, distribution, error))
        return false;
    if (node_length(dependency->settings) == 0)
        g_clear_pointer(&dependency->settings, node_free);
    return true;
}
