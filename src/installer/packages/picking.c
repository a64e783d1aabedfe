#include "installer/packages/picking.h"

#include "dialect/prose.h"
#include "installer/packages/census.h"

static bool
ask(const Workspace *workspace, const char *question, GArray *choices, GPtrArray *picked,
    GError **error)
{
    if (workspace->console.choose == NULL)
        return fail(error, E_NEEDS_ANSWER,
                    "-i needs a terminal\nName the packages, or the items "
                    "with --skills, --agents, --commands or --rules.");
    if (choices->len == 0)
        return fail(error, E_NOT_FOUND, "there is nothing to choose from");
    if (!workspace->console.choose(question, &g_array_index(choices, Choice, 0), choices->len, true,
                                   error))
        return false;
    for (guint i = 0; i < choices->len; i++) {
        if (g_array_index(choices, Choice, i).chosen)
            g_ptr_array_add(picked, g_strdup(g_array_index(choices, Choice, i).value));
    }
    return true;
}

bool
picking_items(const Project *project, Dependency *dependency, GError **error)
{
    g_autoptr(Package) package =
        resolver_preview(project->resolver, project->manifest, dependency, error);
    g_autoptr(GPtrArray) platform_ids = platforms_ids(project->platforms);
    g_autoptr(GPtrArray) ids = strings_new();
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_autofree char *question = g_strdup_printf("Which items of %s?", dependency->name);

    if (package == NULL ||
        !package_load_items(package, dependency->only, platform_ids, NULL, error))
        return false;
    for (guint i = 0; i < package->items->len; i++) {
        const Item *item = package->items->pdata[i];
        g_autofree char *id = item_id(item);

        /* Variants of one item are neighbours. */
        if (ids->len > 0 && g_str_equal(id, ids->pdata[ids->len - 1]))
            continue;
        Choice choice = {id, item->prose == NULL ? NULL : item->prose->description,
                         item_tokens(item), false};
        g_array_append_val(choices, choice);
        g_ptr_array_add(ids, g_steal_pointer(&id));
    }
    g_ptr_array_set_size(dependency->only, 0);
    return ask(project->workspace, question, choices, dependency->only, error);
}

GPtrArray *
picking_installed(const Project *project, GError **error)
{
    const GPtrArray *dependencies = project->manifest->dependencies;
    g_autoptr(GPtrArray) descriptions = strings_new();
    g_autoptr(GPtrArray) picked = strings_new();
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(Choice));

    for (guint i = 0; i < dependencies->len; i++) {
        const char *name = ((const Dependency *)dependencies->pdata[i])->name;
        g_auto(Census) census = census_of_claims(ledger_claims(project->ledger, name));
        g_autoptr(Node) tokens = owner_tokens(ledger_find_owner(project->ledger, name));
        Choice choice = {name, census_describe(&census), tokens_at_most(tokens), false};

        g_ptr_array_add(descriptions, (gpointer)choice.description);
        g_array_append_val(choices, choice);
    }
    if (!ask(project->workspace, "Which packages?", choices, picked, error))
        return NULL;
    return g_steal_pointer(&picked);
}
