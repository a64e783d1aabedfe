#include "installer/bmad/config.h"

#include "base/path.h"
#include "installer/bmad/variable.h"
#include "platform/place.h"

#define GENERATED "# Change an answer with: outfit install PACKAGE --set NAME=VALUE\n"

static void
add_document(Part *part, const char *path, const Node *document)
{
    GString *text = g_string_new(GENERATED);

    document_write(format_of_path(path), document, text);
    part_add_text(part, path, text);
}

static bool
work_out(const Part *part, Module *module, Node *known, GError **error)
{
    const Workspace *workspace = part->installation->project->workspace;

    module->config = node_new_map();
    for (guint i = 0; i < node_length(module->definition); i++) {
        const Node *variable = node_at(module->definition, i);
        g_autoptr(Node) answer = NULL;

        if (variable_is_asked(variable)) {
            const Node *given = node_get(part_setting(part, SETTING_ANSWERS), variable->key);

            answer = variable_answer(workspace, variable, known, given, false, error);
            if (answer == NULL)
                return false;
        } else if (!variable_is_fixed(variable)) {
            continue;
        }
        Node *value = node_set(known, variable->key, variable_value(variable, known, answer));
        node_set(module->config, variable->key, node_copy(value));
    }
    node_overlay(module->config, node_get(part_setting(part, SETTING_EXTRA), module->code));
    return true;
}

/* They hold the user's work, so they are seeds. */
static void
add_directories(Part *part, const Module *module, const Node *known)
{
    g_autoptr(GPtrArray) patterns = node_strings(node_get(module->definition, "directories"));

    for (guint i = 0; i < patterns->len; i++) {
        g_autofree char *expanded = variable_expand(patterns->pdata[i], known);
        const char *relative = path_below(expanded, PROJECT_ROOT);
        g_autofree char *folder = place_in_project(relative != NULL ? relative : expanded);

        if (folder == NULL || strchr(folder, '{') != NULL)
            notes_add(part->installation->remarks, NOTE_WARNING, NULL, expanded,
                      "not created, as it is no folder of the project");
        else if (*folder != '\0')
            part_add(part, output_new_folder(folder))->seed = true;
    }
}

/* Without a package that has core, one that BMAD's own installer left will do. */
static bool
find_core(Installation *installation, GError **error)
{
    g_autofree char *path = module_config_path(CORE_MODULE);
    g_autoptr(Node) config = NULL;

    installation_observe(installation, path);
    if (g_hash_table_contains(installation->claimed, path))
        return true;
    config = bmad_read_document(installation->project->workspace, path, error);
    if (config == NULL)
        return false;
    if (node_length(config) > 0)
        installation->core_config = g_steal_pointer(&config);
    return true;
}

bool
bmad_configure(Part *part, GError **error)
{
    Installation *installation = part->installation;

    if (installation->core_config == NULL && installation->method == NULL &&
        !find_core(installation, error))
        return false;
    for (guint i = 0; i < part->modules->len; i++) {
        Module *module = part->modules->pdata[i];
        g_autoptr(Node) known = variables_begin(installation->project->workspace);
        g_autofree char *path = module_config_path(module->code);

        if (module->definition == NULL)
            continue;
        node_overlay(known, installation->core_config);
        if (!work_out(part, module, known, error))
            return false;
        if (installation->core_config == NULL && g_str_equal(module->code, CORE_MODULE))
            installation->core_config = node_copy(module->config);
        if (installation->core_config == NULL)
            return fail(error, E_NOT_FOUND,
                        "%s is a BMAD module, and needs BMAD's core\n"
                        "Install the two together: outfit install npm:bmad-method SOURCE. "
                        "To remove BMAD, uninstall both.",
                        part->job->owner);
        g_autoptr(Node) config = node_copy(installation->core_config);
        node_overlay(config, module->config);
        add_document(part, path, config);
        add_directories(part, module, known);
    }
    return true;
}

static void
add_values(const Module *module, Node *team, Node *personal)
{
    for (guint i = 0; i < node_length(module->config); i++) {
        const Node *value = node_at(module->config, i);
        const char *scope = node_get_text(node_get(module->definition, value->key), "scope");
        Node *table = g_strcmp0(scope, "user") == 0 ? personal : team;

        if (!g_str_equal(module->code, CORE_MODULE))
            table = node_ensure(table, "modules", NODE_MAP);
        node_set(node_ensure(table, module->code, NODE_MAP), value->key, node_copy(value));
    }
}

static void
add_roster(const Module *module, Node *team)
{
    const Node *roster = node_get(module->definition, "agents");

    for (guint i = 0; i < node_length(roster); i++) {
        const char *code = node_get_text(node_at(roster, i), "code");

        if (code == NULL)
            continue;
        Node *agent = node_ensure(node_ensure(team, "agents", NODE_MAP), code, NODE_MAP);
        node_set_string(agent, "module", module->code);
        node_set_string(agent, "team", module->code);
        node_overlay(agent, node_at(roster, i));
        node_unset(agent, "code");
    }
}

/* The config.toml of BMAD's own installer is the user's file, in which a module gets entries. */
static void
add_entries(Part *part, const Node *tables)
{
    for (guint i = 0; i < node_length(tables); i++) {
        const Node *table = node_at(tables, i);

        for (guint j = 0; j < node_length(table); j++) {
            const char *key[] = {table->key, node_at(table, j)->key, NULL};

            part_add(part, output_new_entry(CENTRAL_CONFIG, key, node_copy(node_at(table, j))));
        }
    }
}

static void
add_user_layers(Part *part)
{
    static const char *const seeds[][2] = {
        {BMAD_FOLDER "/custom/config.toml", "# The team's overrides of ../config.toml.\n"},
        {BMAD_FOLDER "/custom/config.user.toml", "# Your own overrides. Git ignores this file.\n"},
        {BMAD_FOLDER "/custom/.gitignore", "*.user.toml\n"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        part_add_text(part, seeds[i][0], g_string_new(seeds[i][1]))->seed = true;
    part_add_text(part, BMAD_FOLDER "/render/.gitignore", g_string_new("*\n!.gitignore\n"));
}

void
bmad_configure_centrally(Installation *installation)
{
    Part *method = installation->method;
    g_autoptr(GBytes) foreign =
        method != NULL ? NULL : bmad_read_file(installation->project->workspace, CENTRAL_CONFIG);
    g_autoptr(Node) team = node_new_map();
    g_autoptr(Node) personal = node_new_map();

    if (method == NULL ? foreign == NULL : method->distribution->generation != GENERATION_SKILLS)
        return;
    for (guint i = 0; i < installation->parts->len; i++) {
        Part *part = installation->parts->pdata[i];
        g_autoptr(Node) own = node_new_map();

        for (guint j = 0; j < part->modules->len; j++) {
            add_values(part->modules->pdata[j], method == NULL ? own : team,
                       method == NULL ? own : personal);
            add_roster(part->modules->pdata[j], method == NULL ? own : team);
        }
        add_entries(part, own);
    }
    if (method == NULL)
        return;
    add_document(method, CENTRAL_CONFIG, team);
    add_document(method, PERSONAL_CONFIG, personal);
    add_user_layers(method);
}
