/* A plugin's items carry its name in front, so a plugin's `review` beside the workspace's is no
 * clash. One name for two things is, and so is one thing that loads twice. */
#include "environment/checkup-private.h"

#include "base/path.h"
#include "dialect/prose.h"
#include "environment/plugins.h"

typedef struct {
    Checkup *checkup;
    GHashTable *by_command; /* The workspace's items, by what the user types */
    GHashTable *by_essence; /* and by what the model is told of them. */
    GHashTable *owners;     /* By path. */
} Neighbours;

static char *
essence_of(const Item *item)
{
    if (item->prose == NULL || item->prose->description == NULL)
        return NULL;
    return g_strjoin("\n", kind_key(item->kind), item->name, item->prose->description, NULL);
}

static void
index_item(GHashTable *table, char *key, const Item *item)
{
    if (key != NULL)
        g_hash_table_insert(table, key, (Item *)item);
}

static void
index_owners(GHashTable *owners, Ledger *ledger)
{
    const GPtrArray *claims = ledger == NULL ? NULL : ledger_claims(ledger, NULL);

    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];

        g_hash_table_insert(owners, (char *)claim->path, (char *)claim->from.owner);
    }
}

/* The package that wrote the file, or NULL. */
static const char *
owner_of(const Neighbours *neighbours, const Item *item)
{
    const char *in_home = path_below(item->path, "~");

    return g_hash_table_lookup(neighbours->owners, in_home != NULL ? in_home : item->path);
}

static void
add_double(const Patient *patient, const ToolPlugin *plugin, const char *package)
{
    problem_add(patient,
                "the package %s has the same content, so that loads twice\n"
                "Keep one: /plugin disable %s, or outfit uninstall %s --platforms %s",
                package, plugin->id, package, patient->tool->id);
}

static void
compare_item(const Neighbours *neighbours, const Patient *patient, const ToolPlugin *plugin,
             const Item *item)
{
    g_autofree char *command = slash_command_of(plugin, item);
    g_autofree char *essence = essence_of(item);
    const Item *namesake = command ? g_hash_table_lookup(neighbours->by_command, command) : NULL;
    const Item *twin = essence ? g_hash_table_lookup(neighbours->by_essence, essence) : NULL;
    const char *package = twin == NULL ? NULL : owner_of(neighbours, twin);

    if (namesake != NULL)
        problem_add(
            patient,
            "%s is also the name of %s, and only one of them runs\n"
            "Rename that file, install its package with --naming dash, or /plugin disable %s",
            command, namesake->path, plugin->id);
    else if (package != NULL && !g_str_equal(package, OWN_CONTENT))
        add_double(patient, plugin, package);
    else if (twin != NULL)
        problem_add(patient,
                    "its %s %s is also in %s, so that loads twice\n"
                    "Remove that copy, or /plugin disable %s",
                    kind_noun(item->kind), item->name, twin->path, plugin->id);
}

static bool
is_package_too(const Checkup *checkup, const ToolPlugin *plugin)
{
    const Owner *owner =
        checkup->ledger == NULL ? NULL : ledger_find_owner(checkup->ledger, plugin->name);

    return owner != NULL &&
           comma_list_contains(owner->platforms, checkup->environment->coordinator->id);
}

static void
check_plugin(const Neighbours *neighbours, const ToolPlugin *plugin, const ToolPlugin *namesake)
{
    Checkup *checkup = neighbours->checkup;
    g_autofree char *subject = g_strconcat("plugin ", plugin->id, NULL);
    const Patient patient = {checkup, "clash", checkup->environment->coordinator, subject};

    if (namesake != NULL)
        problem_add(&patient, "%s also names its commands /%s:*\nKeep one: /plugin disable %s",
                    namesake->id, tool_plugin_prefix(plugin), plugin->id);
    if (is_package_too(checkup, plugin))
        add_double(&patient, plugin, plugin->name);
    for (guint i = 0; i < plugin->items->len; i++)
        compare_item(neighbours, &patient, plugin, plugin->items->pdata[i]);
}

void
clashes_check(Checkup *checkup, const GPtrArray *items)
{
    const GPtrArray *plugins = checkup->environment->plugins;
    g_autoptr(GHashTable) by_command = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_essence = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_prefix = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    const Neighbours neighbours = {checkup, by_command, by_essence, owners};

    if (plugins->len == 0)
        return;
    index_owners(owners, checkup->ledger);
    for (guint i = 0; i < items->len; i++) {
        index_item(by_command, slash_command_of(NULL, items->pdata[i]), items->pdata[i]);
        index_item(by_essence, essence_of(items->pdata[i]), items->pdata[i]);
    }
    for (guint i = 0; i < plugins->len; i++) {
        ToolPlugin *plugin = plugins->pdata[i];
        const char *prefix = tool_plugin_prefix(plugin);

        if (!plugin->active || plugin->id == NULL)
            continue;
        check_plugin(&neighbours, plugin, g_hash_table_lookup(by_prefix, prefix));
        g_hash_table_insert(by_prefix, (char *)prefix, plugin);
    }
}
