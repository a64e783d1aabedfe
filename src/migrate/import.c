#include "migrate/intake.h"

#include "base/path.h"
#include "installer/packages/targeting.h"
#include "platform/target.h"

static const Predecessor *const PREDECESSORS[] = {&FROM_APM, &FROM_SKILLS, &FROM_RULESYNC,
                                                  &FROM_RULER};

/* A predecessor that is in use here. */
typedef struct {
    const Predecessor *predecessor;
    Node *config;
} Former;

static void
former_clear(gpointer data)
{
    node_free(((Former *)data)->config);
}

static GArray *
find_predecessors(const Intake *intake, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Former));
    bool per_user = intake->workspace->scope == SCOPE_USER;

    g_array_set_clear_func(found, former_clear);
    for (guint i = 0; i < G_N_ELEMENTS(PREDECESSORS); i++) {
        Former former = {.predecessor = PREDECESSORS[i]};
        const char *config = per_user ? PREDECESSORS[i]->user_config : PREDECESSORS[i]->config;
        const char *folder = per_user ? NULL : PREDECESSORS[i]->folder;

        if (config != NULL && !intake_parse(intake, config, &former.config, error))
            return NULL;
        if (former.config != NULL || (folder != NULL && intake_type(intake, folder) == FS_FOLDER))
            g_array_append_val(found, former);
    }
    return g_steal_pointer(&found);
}

/* A list, a map by tool, or names between commas. Those that outfit does not know are passed by. */
static void
add_named_tools(const Project *project, const Node *names, GPtrArray *ids)
{
    for (guint i = 0; i < node_length(names); i++) {
        const Node *child = node_at(names, i);
        g_autoptr(Node) name = node_new_string(child->key != NULL ? child->key : child->text);

        add_named_tools(project, name, ids);
    }
    g_auto(GStrv) words = g_strsplit(node_text(names) == NULL ? "" : names->text, ",", -1);
    for (char **word = words; *word != NULL; word++) {
        const Platform *platform = platforms_find(project->platforms, g_strstrip(*word), NULL);

        if (platform != NULL && platform->enabled)
            strings_add_once(ids, platform->id);
    }
}

static const Route *
find_route(const Intake *intake, const char *id, Kind kind)
{
    g_autoptr(GPtrArray) one = strings_new();

    strings_add_once(one, id);
    const Targets *targets =
        platforms_targets(intake->project->platforms, intake->workspace, one, NULL);
    return targets == NULL ? NULL : target_route(targets->list->pdata[1], kind);
}

/* Whether the user keeps something at `route`, and none of the tools `ids` keeps that kind there.
 */
static bool
is_orphaned(const Intake *intake, const Route *route, const GPtrArray *ids)
{
    g_autofree char *place = pattern_folder(route->to);
    g_autoptr(GPtrArray) files = strings_new();

    if (intake_type(intake, place) == FS_ABSENT || intake_is_claimed(intake, place))
        return false;
    for (guint i = 0; i < ids->len; i++) {
        const Route *served = find_route(intake, ids->pdata[i], route->kind);

        if (served != NULL && g_str_equal(served->to, route->to))
            return false;
    }
    intake_list(intake, place, files);
    return files->len > 0;
}

/* Several tools read .agents/skills and .mcp.json, so these are the sign of none. But some tool has
 * them there, and serving the best-known one keeps them in place. */
static void
add_unseen_tools(const Intake *intake, GPtrArray *ids)
{
    const GPtrArray *platforms = platforms_all(intake->project->platforms);

    for (guint i = 0; i < platforms->len; i++) {
        const Platform *platform = platforms->pdata[i];

        if (!platform->enabled || !platform->well_known || strings_contain(ids, platform->id))
            continue;
        const Route *skills = find_route(intake, platform->id, KIND_SKILL);
        const Route *servers = find_route(intake, platform->id, KIND_MCP);
        if ((skills != NULL && is_orphaned(intake, skills, ids)) ||
            (servers != NULL && is_orphaned(intake, servers, ids)))
            strings_add_once(ids, platform->id);
    }
}

/* The tools that an install would serve, those asked for, and those that a predecessor serves. */
static bool
choose_tools(Intake *intake, const GArray *formers, GError **error)
{
    Project *project = intake->project;
    g_autoptr(GPtrArray) asked = targeting_named(project, intake->options.platforms, error);
    g_autoptr(GPtrArray) recorded = asked == NULL ? NULL : targeting_recorded(project, NULL, error);

    if (recorded == NULL)
        return false;
    g_autoptr(GPtrArray) ids =
        recorded->len > 0 ? strings_copy(recorded) : targeting_present(project);
    guint usual = ids->len;

    for (guint i = 0; i < asked->len; i++)
        strings_add_once(ids, asked->pdata[i]);
    for (guint i = 0; i < formers->len && recorded->len == 0; i++) {
        const Former *former = &g_array_index(formers, Former, i);

        for (const char *const *key = former->predecessor->tool_keys; key && *key; key++)
            add_named_tools(project, node_get(former->config, *key), ids);
    }
    if (recorded->len == 0)
        add_unseen_tools(intake, ids);
    strings_sort(ids);
    intake->targets = platforms_targets(project->platforms, intake->workspace, ids, error);
    if (intake->targets == NULL || ids->len == usual)
        return intake->targets != NULL;
    if (recorded->len == 0) {
        g_ptr_array_extend_and_steal(intake->platform_ids, g_steal_pointer(&ids));
        return true;
    }
    g_autoptr(Node) list = node_new_strings(ids);
    return manifest_set(project->manifest, "platforms", list, error);
}

static bool
load_own_content(Intake *intake, GError **error)
{
    if (!package_has_own_content(intake->workspace, NULL))
        return true;
    g_autoptr(GPtrArray) ids = platforms_ids(intake->project->platforms);
    g_autoptr(Package) own = package_open_own_content(intake->workspace, NULL, error);
    if (own == NULL || !package_load_items(own, NULL, ids, NULL, error))
        return false;

    gsize count = 0;
    g_autofree Item **items = (Item **)g_ptr_array_steal(own->items, &count);
    for (gsize i = 0; i < count; i++) {
        g_autofree char *path = path_join(OWN_FOLDER, items[i]->path);
        Original *original = intake_add(intake, ROLE_OWN, items[i], path);

        if (items[i]->only_for != NULL)
            strings_add_once(original->tools, items[i]->only_for);
    }
    strings_add_once(intake->renewed, OWN_CONTENT);
    return true;
}

static bool
scan_tools(Intake *intake, GError **error)
{
    const Target *target = NULL;

    for (guint i = 0; (target = intake_target(intake, i)) != NULL; i++) {
        const char *tool = target->platform == NULL ? NULL : target->platform->id;

        for (guint k = 0; k < target->imports->len; k++) {
            const Route *route = target->imports->pdata[k];

            if (route->kind < KIND_INSTRUCTIONS || route->kind == KIND_FILE)
                scan_prose(intake, route, ROLE_TOOL, tool);
            else if (route->kind != KIND_INSTRUCTIONS && !scan_settings(intake, route, tool, error))
                return false;
        }
    }
    return true;
}

static bool
take_over(Intake *intake, const GArray *formers, GError **error)
{
    for (guint i = 0; i < formers->len; i++) {
        const Former *former = &g_array_index(formers, Former, i);

        if (!former->predecessor->take_over(intake, former->config, error))
            return false;
        strings_add_once(intake->report.predecessors, former->predecessor->name);
    }
    return true;
}

Request
import_request(const Intake *intake)
{
    return (Request){.platforms = intake->platform_ids, .renewed = intake->renewed};
}

bool
import_prepare(Intake *intake, Project *project, Wish *wish, GError **error)
{
    intake->project = project;
    intake->workspace = project->workspace;
    intake->places = places_new(project->workspace, guard_root(ledger_guard(project->ledger)));

    g_autoptr(GArray) formers = find_predecessors(intake, error);
    if (formers == NULL || !choose_tools(intake, formers, error) ||
        !load_own_content(intake, error) || !scan_tools(intake, error) ||
        !take_over(intake, formers, error) || !merge_root_files(intake, error) ||
        !merge_settings(intake, error))
        return false;
    merge_prose(intake);
    handover_reserve(intake, wish);
    return true;
}

const ImportReport *
import_report(const Intake *intake)
{
    return &intake->report;
}
