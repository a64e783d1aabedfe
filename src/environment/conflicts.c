#include "environment/conflicts.h"

#include "base/limits.h"
#include "dialect/prose.h"
#include "dialect/setting.h"
#include "environment/plugins.h"
#include "environment/runnable.h"

static void
add_conflict(Node *conflicts, const ToolPlugin *plugin, const char *kind, const char *how)
{
    Node *conflict = node_append(conflicts, node_new_map());
    g_autofree char *detail = g_strdup_printf("%s. Turn it off with /plugin disable %s, or ask its "
                                              "author to choose another name.",
                                              how, plugin->id != NULL ? plugin->id : plugin->name);

    node_set_string(conflict, "plugin", plugin->name);
    node_set_string(conflict, "kind", kind);
    node_set_string(conflict, "detail", detail);
}

static bool
handler_mentions(const Handler *handler, const Launchpad *pad, const char *text)
{
    if (handler->command == NULL)
        return false;
    g_autoptr(GPtrArray) files = command_files(pad, handler->command);

    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GBytes) script = fs_read(files->pdata[i], MIB, NULL);

        if (script != NULL && slice_find(slice_of_bytes(script), text) != NULL)
            return true;
    }
    return strstr(handler->command, text) != NULL;
}

/* Hooks and commands act on a folder; a skill or a rule may only be explaining it. */
static const Item *
find_user_of(const ToolPlugin *plugin, const Workspace *workspace, const char *folder)
{
    const Launchpad pad = {workspace, plugin->folder, workspace->root};

    for (guint i = 0; i < plugin->items->len; i++) {
        const Item *item = plugin->items->pdata[i];
        const GPtrArray *handlers = item->kind == KIND_HOOK ? item->setting->hook.handlers : NULL;

        if (item->kind == KIND_COMMAND && slice_find(item->prose->body, folder) != NULL)
            return item;
        for (guint j = 0; j < length_of(handlers); j++) {
            if (handler_mentions(handlers->pdata[j], &pad, folder))
                return item;
        }
    }
    return NULL;
}

static void
check_reserved(Node *conflicts, const ToolPlugin *plugin, const Node *reserved,
               const Workspace *workspace)
{
    const char *folder = node_get_text(reserved, "state_dir");

    if (!plugin->active || g_strcmp0(node_get_text(reserved, "plugin"), plugin->name) == 0)
        return;
    if (g_str_equal(tool_plugin_prefix(plugin), reserved->key)) {
        g_autofree char *how =
            g_strdup_printf("Its commands are named /%s:*, which is reserved", reserved->key);

        add_conflict(conflicts, plugin, "commands", how);
    }
    const Item *user = find_user_of(plugin, workspace, folder);
    if (user != NULL) {
        g_autofree char *how =
            g_strdup_printf("Its %s %s uses %s, the state folder of %s", kind_noun(user->kind),
                            user->name, folder, reserved->key);

        add_conflict(conflicts, plugin, "state_dir", how);
    }
}

Node *
plugin_conflicts_find(const Environment *environment)
{
    const Node *reserved = node_get(environment->facts, "reserved");
    Node *conflicts = node_new_list();

    for (guint i = 0; i < environment->plugins->len; i++) {
        for (guint j = 0; j < node_length(reserved); j++)
            check_reserved(conflicts, environment->plugins->pdata[i], node_at(reserved, j),
                           environment->workspace);
    }
    return conflicts;
}
