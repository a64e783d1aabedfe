#include "installer/packages/targeting.h"

GPtrArray *
targeting_named(const Project *project, const GPtrArray *names, GError **error)
{
    g_autoptr(GPtrArray) ids = strings_new();

    for (guint i = 0; i < length_of(names); i++) {
        const Platform *platform = platforms_find(project->platforms, names->pdata[i], error);

        if (platform == NULL)
            return NULL;
        if (!platform->enabled) {
            fail(error, E_INVALID,
                 "the platform %s is disabled\nSet \"enabled\": true for it in platforms.jsonc.",
                 platform->id);
            return NULL;
        }
        strings_add_once(ids, platform->id);
    }
    strings_sort(ids);
    return g_steal_pointer(&ids);
}

void
targeting_add_served(const Project *project, const char *owner, GPtrArray *ids)
{
    const Owner *found = ledger_find_owner(project->ledger, owner);

    if (found == NULL || found->platforms == NULL)
        return;
    g_auto(GStrv) served = g_strsplit(found->platforms, ",", -1);
    for (char **id = served; *id != NULL; id++) {
        if (strings_contain(ids, *id))
            continue;
        const Platform *platform = platforms_find(project->platforms, *id, NULL);
        if (platform != NULL && platform->enabled)
            strings_add_once(ids, platform->id);
    }
    strings_sort(ids);
}

GPtrArray *
targeting_present(const Project *project)
{
    const GPtrArray *platforms = platforms_all(project->platforms);
    const GPtrArray *owners = ledger_owners(project->ledger);
    GPtrArray *ids = strings_new();

    for (guint i = 0; i < platforms->len; i++) {
        const Platform *platform = platforms->pdata[i];

        if (platform->enabled && platform->detected)
            strings_add_once(ids, platform->id);
    }
    for (guint i = 0; i < owners->len; i++)
        targeting_add_served(project, ((const Owner *)owners->pdata[i])->name, ids);
    return ids;
}

GPtrArray *
targeting_recorded(const Project *project, const Dependency *dependency, GError **error)
{
    const Manifest *manifest = project->manifest;
    bool its_own = dependency != NULL && length_of(dependency->platforms) > 0;
    GPtrArray *ids =
        targeting_named(project, its_own ? dependency->platforms : manifest->platforms, error);

    if (ids == NULL) {
        const Node *list = node_get(manifest->document, "platforms");
        guint line = its_own ? dependency->line : list == NULL ? 1 : list->line;

        g_prefix_error(error, "%s:%u: ", MANIFEST_PATH, line);
    }
    return ids;
}

static bool
fail_without_target(const GArray *choices, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    for (guint i = 0; i < choices->len; i++) {
        const Choice *choice = &g_array_index(choices, Choice, i);

        if (choice->chosen)
            g_ptr_array_add(found, (gpointer)choice->value);
    }
    g_autofree char *ids = strings_join(found, " ");
    fail(error, E_NEEDS_ANSWER, "no AI coding tool was detected here");
    if (found->len > 0)
        return error_advise(error, "Name the tools. For those on this machine: --platforms %s",
                            ids);
    return error_advise(error, "Name the tools, as in: --platforms claude cursor\n"
                               "\"outfit platforms list\" shows them all.");
}

/* Those found on this machine come first, already chosen; then the best-known ones. */
static GArray *
list_choices(const Platforms *on_machine)
{
    const GPtrArray *platforms = platforms_all(on_machine);
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(Choice));

    for (int wanted = 0; wanted < 3; wanted++) {
        for (guint i = 0; i < platforms->len; i++) {
            const Platform *platform = platforms->pdata[i];
            Choice choice = {platform->id, platform->name, 0, platform->detected};
            int rank = platform->detected ? 0 : platform->well_known ? 1 : 2;

            if (platform->enabled && rank == wanted)
                g_array_append_val(choices, choice);
        }
    }
    return choices;
}

bool
targeting_ask(Project *project, GError **error)
{
    const Workspace *workspace = project->workspace;
    g_autoptr(Platforms) on_machine = platforms_load(workspace, error);
    g_autoptr(Node) chosen = node_new_list();

    if (on_machine == NULL)
        return false;
    platforms_detect(on_machine, workspace, SCOPE_USER, NULL, NULL);
    g_autoptr(GArray) choices = list_choices(on_machine);
    if (workspace->console.choose == NULL)
        return fail_without_target(choices, error);
    if (!workspace->console.choose("No tool was detected here. Which do you use?",
                                   &g_array_index(choices, Choice, 0), choices->len, true, error))
        return false;
    for (guint i = 0; i < choices->len; i++) {
        if (g_array_index(choices, Choice, i).chosen)
            node_append(chosen, node_new_string(g_array_index(choices, Choice, i).value));
    }
    if (node_length(chosen) == 0)
        return fail_without_target(choices, error);
    return manifest_set(project->manifest, "platforms", chosen, error);
}
