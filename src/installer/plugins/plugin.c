#include "installer/plugins/plugin.h"

#include "installer/plugins/operations.h"
#include "package/manifest.h"
#include "txn/undo.h"

#include <string.h>

typedef struct {
    Installer installer;
    Node *description; /* The installer's strings point into it. */
    Channel channel;
    bool plans;
} Plugin;

bool
plugin_id_is_valid(const char *id)
{
    return id != NULL && g_ascii_isalnum(*id) &&
           id[strspn(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")] == '\0';
}

/* `detected` and `answers` are left out where they are NULL. */
static Node *
call(const Installer *installer, const Workspace *workspace, const char *stage,
     const Node *detected, const Node *answers, GError **error)
{
    const Channel *channel = &((const Plugin *)installer->data)->channel;
    g_autoptr(Node) request = node_new_map();

    node_set_string(request, "cwd", workspace->root);
    node_set(request, "dryRun", node_new_bool(workspace->dry_run));
    if (detected != NULL)
        node_set(request, "detect", node_copy(detected));
    if (answers != NULL)
        node_set(request, "answers", node_copy(answers));
    return channel->call(channel->data, workspace, stage, request, error);
}

static bool
is_absent(const Node *node)
{
    return node == NULL || node->kind == NODE_NULL;
}

static bool
is_list_of(const Node *list, NodeKind kind)
{
    for (guint i = 0; i < node_length(list); i++) {
        if (!node_is(node_at(list, i), kind))
            return false;
    }
    return is_absent(list) || node_is(list, NODE_LIST);
}

static Node *
detect(const Installer *installer, const Workspace *workspace, GError **error)
{
    g_autoptr(Node) reply = call(installer, workspace, "detect", NULL, NULL, error);
    const Node *installed = node_get(reply, "alreadyInstalled");

    if (is_absent(reply))
        return reply == NULL ? NULL : node_new_map();
    if (node_is(reply, NODE_MAP) && (is_absent(installed) || node_is(installed, NODE_BOOL)) &&
        is_list_of(node_get(reply, "conflicts"), NODE_STRING) &&
        is_list_of(node_get(reply, "notes"), NODE_STRING))
        return g_steal_pointer(&reply);
    fail(error, E_BAD_PLUGIN,
         "%s detect: the reply must be {\"alreadyInstalled\": bool, \"conflicts\": [string], "
         "\"notes\": [string]}, each optional",
         installer->id);
    return NULL;
}

static Node *
call_for_list(const InstallerRun *run, const char *stage, const Node *answers, GError **error)
{
    g_autoptr(Node) reply =
        call(run->installer, run->workspace, stage, run->detected, answers, error);

    if (is_list_of(reply, NODE_MAP))
        return g_steal_pointer(&reply);
    fail(error, E_BAD_PLUGIN, "%s %s: the reply must be a list of objects", run->installer->id,
         stage);
    return NULL;
}

static Node *
prompts(InstallerRun *run, GError **error)
{
    return call_for_list(run, "prompts", NULL, error);
}

static bool
plan(InstallerRun *run, GError **error)
{
    const PluginPolicy *policy = run->data;
    g_autofree char *owner = g_strconcat(INSTALLER_OWNER_PREFIX, run->installer->id, NULL);
    g_autoptr(Node) operations = ((const Plugin *)run->installer->data)->plans
                                     ? call_for_list(run, "plan", run->answers, error)
                                     : node_new_list();
    g_autoptr(Manifest) manifest = operations == NULL ? NULL : manifest_load(run->workspace, error);

    if (manifest == NULL)
        return false;
    if (policy != NULL) {
        run->wish->clashes = policy->clashes;
        run->wish->edits = policy->edits;
    }
    run->wish->gitignore = manifest->gitignore;
    if (!operations_to_wish(operations, owner, run, error))
        return false;
    if (run->wish->outputs->len > 0)
        wish_own(run->wish, &(Owner){.name = owner, .platforms = ""});
    else if (ledger_find_owner(run->ledger, owner) != NULL)
        g_ptr_array_add(run->wish->departed, g_steal_pointer(&owner));
    return true;
}

/* A run that fails changes nothing, unless the plugin has built on its files meanwhile. */
static void
take_back(const InstallerRun *run, GError **error)
{
    g_autoptr(Guard) guard = guard_acquire(run->workspace, true, NULL);
    g_autoptr(GPtrArray) runs = guard == NULL ? NULL : undo_list(guard, NULL);
    const Journal *last = length_of(runs) == 0 ? NULL : runs->pdata[0];
    g_autoptr(Journal) undone =
        last != NULL && g_str_equal(last->label, run->label) ? undo_last(guard, false, NULL) : NULL;

    error_advise(error, undone != NULL ? "The files of its plan were taken back."
                                       : "The files of its plan are in place; see outfit undo.");
}

static bool
apply(InstallerRun *run, GError **error)
{
    bool committed = !plan_is_empty(run->plan);

    installer_run_release(run); /* The plugin may run outfit itself. */
    g_autoptr(Node) reply =
        call(run->installer, run->workspace, "apply", run->detected, run->answers, error);
    if (reply == NULL && committed)
        take_back(run, error);
    run->handle = g_steal_pointer(&reply);
    return run->handle != NULL;
}

Installer *
plugin_new(const Node *description, const Channel *channel, GError **error)
{
    Plugin *plugin = g_new0(Plugin, 1);
    const Node *listed = node_get(description, "stages");
    g_autoptr(GPtrArray) stages = node_strings(listed);

    plugin->description = node_copy(description);
    plugin->channel = *channel;
    plugin->plans = strings_contain(stages, "plan");
    plugin->installer = (Installer){
        .id = node_get_text(plugin->description, "id"),
        .version = node_get_text(plugin->description, "version"),
        .description = node_get_text(plugin->description, "description"),
        .detect = strings_contain(stages, "detect") ? detect : NULL,
        .prompts = strings_contain(stages, "prompts") ? prompts : NULL,
        .plan = plan,
        .apply = strings_contain(stages, "apply") ? apply : NULL,
        .data = plugin,
    };
    if (plugin_id_is_valid(plugin->installer.id) && plugin->installer.version != NULL &&
        node_is(listed, NODE_LIST))
        return &plugin->installer;
    plugin_free(&plugin->installer);
    fail(error, E_BAD_PLUGIN,
         "a plugin must describe itself with an \"id\" of letters, digits and hyphens, a "
         "\"version\" and a list of \"stages\"");
    return NULL;
}

void
plugin_free(Installer *installer)
{
    if (installer == NULL)
        return;
    Plugin *plugin = installer->data;
    if (plugin->channel.destroy != NULL)
        plugin->channel.destroy(plugin->channel.data);
    node_free(plugin->description);
    g_free(plugin);
}
