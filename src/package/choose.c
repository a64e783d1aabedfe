/* Choosing among the plugins of a marketplace. */
#include "package/query.h"

#include "base/text.h"
#include "dialect/prose.h"
#include "package/layout.h"
#include "package/plugin.h"

#include <string.h>

void
query_add_plugin(Query *query, const char *plugin, const GPtrArray *only)
{
    const Dependency *known = g_hash_table_lookup(query->listed, plugin);

    if (known != NULL)
        query_add_known(query, known, only);
    else
        query_add_new(query, plugin, plugin, only);
}

/* The folder of an entry that lies in the marketplace's own tree, or NULL. */
static char *
local_folder(const Query *query, const Marketplace *marketplace, const char *plugin, GError **error)
{
    const Node *entry = g_hash_table_lookup(marketplace->entries, plugin);
    g_autoptr(Source) source = NULL;
    char *folder = NULL;

    marketplace_locate(marketplace, query->spot.volume->tree, entry, &folder, &source, error);
    return folder;
}

static void
add_every_plugin(Query *query, const Marketplace *marketplace, GPtrArray *chosen)
{
    for (guint i = 0; i < marketplace->names->len; i++) {
        char *name = marketplace->names->pdata[i];
        g_autoptr(GError) problem = NULL;

        if (!g_hash_table_contains(query->listed, name))
            g_free(local_folder(query, marketplace, name, &problem));
        if (problem == NULL)
            g_ptr_array_add(chosen, name);
        else
            notes_add(query->resolver->workspace->notes, NOTE_WARNING, NULL, NULL, "%s",
                      problem->message);
    }
}

/* 0 for a plugin that lives in another source, which is not fetched just to be measured. */
static guint
plugin_tokens(const Query *query, const Marketplace *marketplace, const char *plugin)
{
    g_autofree char *folder = local_folder(query, marketplace, plugin, NULL);
    const Node *entry = g_hash_table_lookup(marketplace->entries, plugin);
    const Spot spot = {query->spot.volume, folder, folder, entry, marketplace, NULL};
    g_autoptr(Package) package = folder == NULL ? NULL : spot_open(&spot, NULL, NULL);
    guint tokens = 0;

    if (package == NULL || !package_load_items(package, NULL, NULL, NULL, NULL))
        return 0;
    for (guint i = 0; i < package->items->len; i++)
        tokens += item_tokens(package->items->pdata[i]);
    return tokens;
}

static void
prefetch_plugins(const Query *query, const Marketplace *marketplace)
{
    g_autoptr(GPtrArray) folders = strings_new();

    for (guint i = 0; i < marketplace->names->len; i++) {
        char *folder = local_folder(query, marketplace, marketplace->names->pdata[i], NULL);

        if (folder != NULL)
            g_ptr_array_add(folders, folder);
    }
    tree_prefetch(query->spot.volume->tree, folders, NULL);
}

static bool
ask_for_plugins(const Query *query, const Marketplace *marketplace, GPtrArray *chosen,
                GError **error)
{
    const Workspace *workspace = query->resolver->workspace;
    const GPtrArray *names = marketplace->names;

    if (workspace->console.choose == NULL || workspace->yes) {
        g_autofree char *list = strings_join(names, ", ");

        return fail(error, E_NEEDS_ANSWER,
                    "this marketplace has %u plugins: %s\n"
                    "Choose with --plugins NAME..., or take them all with --plugins '*'.",
                    names->len, list);
    }
    prefetch_plugins(query, marketplace);
    g_autofree Choice *choices = g_new(Choice, names->len);
    for (guint i = 0; i < names->len; i++) {
        const Node *entry = g_hash_table_lookup(marketplace->entries, names->pdata[i]);

        choices[i] = (Choice){names->pdata[i], node_get_text(entry, "description"),
                              plugin_tokens(query, marketplace, names->pdata[i]),
                              g_hash_table_contains(query->listed, names->pdata[i])};
    }
    if (!workspace->console.choose("Which plugins?", choices, names->len, true, error))
        return false;
    for (guint i = 0; i < names->len; i++) {
        if (choices[i].chosen)
            g_ptr_array_add(chosen, names->pdata[i]);
    }
    return chosen->len > 0 || fail(error, E_CANCELLED, "no plugin was chosen");
}

/* Adds to `chosen` the marketplace's own names for the plugins that were asked for. */
static bool
choose_plugins(Query *query, const Marketplace *marketplace, GPtrArray *chosen, GError **error)
{
    if (strings_contain(query->plugins, EVERY_PLUGIN) ||
        (length_of(query->plugins) == 0 &&
         (marketplace->names->len == 1 || query->only->len > 0))) {
        add_every_plugin(query, marketplace, chosen);
        return chosen->len > 0 || fail(error, E_NOT_FOUND, "this marketplace has no usable plugin");
    }
    for (guint i = 0; i < length_of(query->plugins); i++) {
        const Node *entry = marketplace_entry(marketplace, query->plugins->pdata[i], error);

        if (entry == NULL)
            return false;
        char *name = (char *)node_get_text(entry, "name");
        if (!strings_contain(chosen, name))
            g_ptr_array_add(chosen, name);
    }
    return chosen->len > 0 || ask_for_plugins(query, marketplace, chosen, error);
}

/* The patterns of `wanted` that the package at `spot` has an item for. */
static GPtrArray *
offered_at(const Spot *spot, const GPtrArray *wanted)
{
    g_autoptr(Package) package = spot_open(spot, NULL, NULL);
    GPtrArray *offered = strings_new();

    for (guint i = 0; i < wanted->len && package != NULL; i++) {
        if (package_offers(package, wanted->pdata[i]))
            g_ptr_array_add(offered, g_strdup(wanted->pdata[i]));
    }
    return offered;
}

/* Gives each selected item to the first of the plugins that has it, and a glob to all that do. */
static bool
share_out_selection(Query *query, const Marketplace *marketplace, const GPtrArray *chosen,
                    GError **error)
{
    g_autoptr(GPtrArray) wanted = strings_copy(query->only);
    g_autoptr(GPtrArray) missing = strings_copy(query->only);

    for (guint i = 0; i < chosen->len && wanted->len > 0; i++) {
        g_autofree char *folder = local_folder(query, marketplace, chosen->pdata[i], NULL);
        const Node *entry = g_hash_table_lookup(marketplace->entries, chosen->pdata[i]);
        const Spot spot = {query->spot.volume, folder, folder, entry, marketplace, NULL};
        g_autoptr(GPtrArray) offered = folder == NULL ? strings_new() : offered_at(&spot, wanted);

        if (offered->len > 0)
            query_add_plugin(query, chosen->pdata[i], offered);
        for (guint k = 0; k < offered->len; k++) {
            strings_remove(missing, offered->pdata[k]);
            if (strchr(offered->pdata[k], '*') == NULL)
                strings_remove(wanted, offered->pdata[k]);
        }
    }
    return missing->len == 0 || fail(error, E_NOT_FOUND,
                                     "found no %s in this marketplace's own plugins\n"
                                     "Name the plugin that has it with --plugins.",
                                     (const char *)missing->pdata[0]);
}

bool
query_means_whole_folder(const Query *query, const Marketplace *marketplace)
{
    const Spot *spot = &query->spot;
    bool has_manifest = package_has_manifest(spot->volume->tree, spot->path);

    if (marketplace->names->len == 1 && has_manifest) {
        const char *name = marketplace->names->pdata[0];
        g_autofree char *folder = local_folder(query, marketplace, name, NULL);

        if (g_strcmp0(folder, spot->path) == 0 && !g_hash_table_contains(query->listed, name) &&
            !plugin_lists_content(g_hash_table_lookup(marketplace->entries, name)))
            return length_of(query->plugins) == 0 || strings_contain(query->plugins, name) ||
                   strings_contain(query->plugins, EVERY_PLUGIN);
    }
    if (length_of(query->plugins) > 0)
        return false;
    if (marketplace->names->len == 0 ||
        layout_find_file(spot->volume->tree, spot->path, MANIFEST_NAME) != NULL)
        return true;
    if (query->only->len == 0)
        return false;
    bool has_top_level = false;
    for (const KindFolder *kind = KIND_FOLDERS; kind->name != NULL; kind++)
        has_top_level |= layout_find_folder(spot->volume->tree, spot->path, kind->name) != NULL;
    g_autoptr(GPtrArray) offered = has_top_level ? offered_at(spot, query->only) : NULL;
    return length_of(offered) == query->only->len;
}

bool
query_add_plugins(Query *query, const Marketplace *marketplace, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();

    if (!choose_plugins(query, marketplace, chosen, error))
        return false;
    if (query->only->len > 0 && chosen->len > 1)
        return share_out_selection(query, marketplace, chosen, error);
    for (guint i = 0; i < chosen->len; i++)
        query_add_plugin(query, chosen->pdata[i], query->only);
    return true;
}
