#include "migrate/import-private.h"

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
find_predecessors(const Import *import, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Former));
    bool per_user = import->workspace->scope == SCOPE_USER;

    g_array_set_clear_func(found, former_clear);
    for (guint i = 0; i < G_N_ELEMENTS(PREDECESSORS); i++) {
        Former former = {.predecessor = PREDECESSORS[i]};
        const char *config = per_user ? PREDECESSORS[i]->user_config : PREDECESSORS[i]->config;
        const char *folder = per_user ? NULL : PREDECESSORS[i]->folder;

        if (config != NULL && !import_parse(import, config, &former.config, error))
            return NULL;
        if (former.config != NULL || (folder != NULL && import_type(import, folder) == FS_FOLDER))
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
find_route(const Import *import, const char *id, Kind kind)
{
    const Target *target =
        platforms_lone_target(import->project->platforms, import->workspace, id, NULL);

    return target == NULL ? NULL : target_route(target, kind);
}

/* Whether the user keeps something at `route`, and none of the tools `ids` keeps that kind there.
 */
static bool
is_orphaned(const Import *import, const Route *route, const GPtrArray *ids)
{
    g_autofree char *place = pattern_folder(route->to);
    g_autoptr(GPtrArray) files = strings_new();

    if (import_type(import, place) == FS_ABSENT)
        return false;
    g_autoptr(GPtrArray) claims = ledger_claims_at(import->project->ledger, place, NULL);
    if (length_of(claims) > 0)
        return false;
    for (guint i = 0; i < ids->len; i++) {
        const Route *served = find_route(import, ids->pdata[i], route->kind);

        if (served != NULL && g_str_equal(served->to, route->to))
            return false;
    }
    import_list(import, place, files);
    return files->len > 0;
}

/* Several tools read .agents/skills and .mcp.json, so these are the sign of none. But some tool has
 * them there, and serving the best-known one keeps them in place. */
static void
add_unseen_tools(const Import *import, GPtrArray *ids)
{
    const GPtrArray *platforms = platforms_all(import->project->platforms);

    for (guint i = 0; i < platforms->len; i++) {
        const Platform *platform = platforms->pdata[i];

        if (!platform->enabled || !platform->well_known || strings_contain(ids, platform->id))
            continue;
        const Route *skills = find_route(import, platform->id, KIND_SKILL);
        const Route *servers = find_route(import, platform->id, KIND_MCP);
        if ((skills != NULL && is_orphaned(import, skills, ids)) ||
            (servers != NULL && is_orphaned(import, servers, ids)))
            strings_add_once(ids, platform->id);
    }
}

/* The tools that an install would serve, those asked for, and those that a predecessor serves. */
static bool
choose_tools(Import *import, const GArray *formers, GError **error)
{
    Project *project = import->project;
    g_autoptr(GPtrArray) asked = targeting_named(project, import->options.platforms, error);
    g_autoptr(GPtrArray) recorded = asked == NULL ? NULL : targeting_recorded(project, NULL, error);

    if (recorded == NULL)
        return false;
    g_autoptr(GPtrArray) ids =
        recorded->len > 0 ? strings_copy(recorded) : targeting_present(project);
    guint usual = ids->len;

    strings_add_missing(ids, asked);
    for (guint i = 0; i < formers->len && recorded->len == 0; i++) {
        const Former *former = &g_array_index(formers, Former, i);

        for (const char *const *key = former->predecessor->tool_keys; key && *key; key++)
            add_named_tools(project, node_get(former->config, *key), ids);
    }
    if (recorded->len == 0)
        add_unseen_tools(import, ids);
    strings_sort(ids);
    import->targets = platforms_targets(project->platforms, import->workspace, ids, error);
    if (import->targets == NULL || ids->len == usual)
        return import->targets != NULL;
    if (recorded->len == 0) {
        g_ptr_array_extend_and_steal(import->platform_ids, g_steal_pointer(&ids));
        return true;
    }
    g_autoptr(Node) list = node_new_strings(ids);
    return manifest_set(project->manifest, "platforms", list, error);
}

static bool
load_own_content(Import *import, GError **error)
{
    if (!package_has_own_content(import->workspace, NULL))
        return true;
    g_autoptr(GPtrArray) ids = platforms_ids(import->project->platforms);
    g_autoptr(Package) own = package_open_own_content(import->workspace, NULL, error);
    if (own == NULL || !package_load_items(own, NULL, ids, NULL, error))
        return false;

    gsize count = 0;
    g_autofree Item **items = (Item **)g_ptr_array_steal(own->items, &count);
    for (gsize i = 0; i < count; i++) {
        g_autofree char *path = path_join(OWN_FOLDER, items[i]->path);
        Original *original = import_add(import, ROLE_OWN, items[i], path);

        if (items[i]->only_for != NULL)
            strings_add_once(original->tools, items[i]->only_for);
    }
    return true;
}

static bool
scan_tools(Import *import, GError **error)
{
    const Target *target = NULL;

    for (guint i = 0; (target = import_target(import, i)) != NULL; i++) {
        const char *tool = target->platform == NULL ? NULL : target->platform->id;

        for (guint k = 0; k < target->imports->len; k++) {
            const Route *route = target->imports->pdata[k];

            if (route->kind < KIND_INSTRUCTIONS || route->kind == KIND_FILE)
                scan_prose(import, route, ROLE_TOOL, tool);
            else if (route->kind != KIND_INSTRUCTIONS && !scan_settings(import, route, tool, error))
                return false;
        }
    }
    return true;
}

static bool
take_over(Import *import, const GArray *formers, GError **error)
{
    for (guint i = 0; i < formers->len; i++) {
        const Former *former = &g_array_index(formers, Former, i);

        if (!former->predecessor->take_over(import, former->config, error))
            return false;
        strings_add_once(import->report.predecessors, former->predecessor->name);
    }
    return true;
}

Request
import_request(const Import *import)
{
    return (Request){.platforms = import->platform_ids, .renewed = import->renewed};
}

bool
import_prepare(Import *import, Project *project, Wish *wish, GError **error)
{
    import->project = project;
    import->workspace = project->workspace;
    import->places = places_new(project->workspace, guard_root(ledger_guard(project->ledger)));

    const GPtrArray *claims = ledger_claims(project->ledger, NULL);
    for (guint i = 0; i < length_of(claims); i++)
        g_hash_table_add(import->claimed, (char *)((const Claim *)claims->pdata[i])->path);

    g_autoptr(GArray) formers = find_predecessors(import, error);
    if (formers == NULL || !choose_tools(import, formers, error) ||
        !load_own_content(import, error) || !scan_tools(import, error) ||
        !take_over(import, formers, error) || !merge_root_files(import, error) ||
        !merge_settings(import, error))
        return false;
    merge_prose(import);
    handover_reserve(import, wish);
    return true;
}

const ImportReport *
import_report(const Import *import)
{
    return &import->report;
}
