#include "publish/claude-plugin.h"

#include "base/path.h"
#include "dialect/prose.h"
#include "dialect/setting.h"
#include "doc/document.h"
#include "platform/target.h"
#include "publish/preview.h"
#include "publish/write.h"

#include <string.h>

/* A plugin has no rules and no CLAUDE.md. A hook that prints this file stands in for them. */
#define INSTRUCTIONS "instructions.md"

typedef struct {
    Notes *notes;
    const Target *claude;
    GHashTable *allowed;  /* The bundle's paths: nothing else may leave this machine. */
    GHashTable *consumed; /* Those of them that an item stands for. */
    GHashTable *written;
    GPtrArray *files;
    GString *instructions;
    GPtrArray *settings; /* Item*. */
} Plugin;

char *
plugin_name(const Bundle *bundle)
{
    return text_slug(path_name(bundle->manifest->name));
}

static bool
add_file(Plugin *plugin, const char *path, Content *content, bool executable)
{
    if (!g_hash_table_add(plugin->written, g_strdup(path)))
        return false;
    g_ptr_array_add(plugin->files, asset_new(path, content, executable));
    return true;
}

static void
add_text(Plugin *plugin, const char *path, GString *text)
{
    g_autoptr(Content) content = content_new_take(text);

    add_file(plugin, path, content, false);
}

static void
note_loss(const Plugin *plugin, const Item *item, const char *text)
{
    g_autofree char *id = item_id(item);

    notes_add(plugin->notes, NOTE_LOSS, UNIVERSAL_FORM, id, "%s", text);
}

static void
add_skill_files(Plugin *plugin, const Item *item, const char *name)
{
    g_autofree char *source_folder = path_parent(item->path);

    for (guint i = 0; i < length_of(item->assets); i++) {
        const Asset *asset = item->assets->pdata[i];
        g_autofree char *source = path_join(source_folder, asset->path);
        g_autofree char *path = g_strconcat("skills/", name, "/", asset->path, NULL);

        if (g_hash_table_contains(plugin->allowed, source))
            add_file(plugin, path, asset->content, asset->executable);
        g_hash_table_add(plugin->consumed, g_steal_pointer(&source));
    }
}

static void
add_prose(Plugin *plugin, const Item *item)
{
    const Node *override = node_get(item->prose->overrides, UNIVERSAL_FORM);
    g_autoptr(Prose) overridden = override == NULL ? NULL : prose_overridden(item, override);
    const Prose *prose = overridden != NULL ? overridden : item->prose;
    bool is_rule = item->kind == KIND_RULE;

    if (item->kind == KIND_INSTRUCTIONS || (is_rule && prose->activation == APPLIES_ALWAYS)) {
        g_autofree char *text = prose_write_section(prose, prose->body);

        g_string_append_printf(plugin->instructions, "%s%s\n",
                               plugin->instructions->len > 0 ? "\n" : "", text);
        return;
    }
    bool as_skill = is_rule || item->kind == KIND_SKILL;
    const Route *route = as_skill ? NULL : target_route(plugin->claude, item->kind);
    const Node *options = route == NULL ? NULL : route->options;
    const char *obstacle = as_skill ? NULL : prose_obstacle(prose, options, false);
    if (obstacle != NULL) {
        note_loss(plugin, item, obstacle);
        return;
    }
    g_autofree char *name = as_skill ? text_slug(item->name) : g_strdup(item->name);
    g_autofree char *path = as_skill ? g_strconcat("skills/", name, "/SKILL.md", NULL)
                                     : g_strconcat(kind_key(item->kind), "/", name, ".md", NULL);
    Conversion conversion = {.prose = prose,
                             .body = prose->body,
                             .name = name,
                             .options = options,
                             .override = override};
    g_autoptr(Converted) converted =
        as_skill ? prose_write_skill(&conversion) : prose_write(&conversion);

    for (guint i = 0; i < length_of(converted->losses); i++)
        note_loss(plugin, item, converted->losses->pdata[i]);
    if (add_file(plugin, path, converted->content != NULL ? converted->content : item->content,
                 false))
        add_skill_files(plugin, item, name);
    else
        note_loss(plugin, item, "left out, as another item takes the same file in a plugin");
}

static void
add_item(Plugin *plugin, const Item *item)
{
    bool is_our_hook =
        item->kind == KIND_HOOK && g_str_equal(item->setting->hook.form, UNIVERSAL_FORM);

    if (item->prose != NULL)
        add_prose(plugin, item);
    else if (item->kind == KIND_MCP || is_our_hook)
        g_ptr_array_add(plugin->settings, (Item *)item);
    else
        note_loss(plugin, item, "left out, as a plugin cannot hold it");
}

/* Claude's variant of an item comes first and displaces the plain one; a rule that becomes a skill
 * comes last, so that it never takes a real skill's name. */
static void
add_items(Plugin *plugin, const GPtrArray *items)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (int round = 0; round < 4; round++) {
        for (guint i = 0; i < items->len; i++) {
            const Item *item = items->pdata[i];

            if (round != 2 * (item->kind == KIND_RULE) + (item->only_for == NULL))
                continue;
            /* A generic file is one that no dialect reads, such as a script. */
            if (item->kind == KIND_FILE && path_below(item->path, "root") == NULL)
                continue;
            g_hash_table_add(plugin->consumed, g_strdup(item->path));
            if (g_hash_table_contains(plugin->allowed, item->path) &&
                (item->only_for == NULL || g_str_equal(item->only_for, UNIVERSAL_FORM)) &&
                (g_hash_table_add(ids, item_id(item)) || item->prose == NULL))
                add_item(plugin, item);
        }
    }
}

static bool
add_settings(Plugin *plugin, GError **error)
{
    g_autoptr(GString) servers = settings_write_universal(KIND_MCP, plugin->settings);
    g_autoptr(GString) hook_text = settings_write_universal(KIND_HOOK, plugin->settings);
    g_autoptr(Node) hooks = document_parse(FORMAT_JSON, slice_of(hook_text->str), "hooks", error);
    bool has_servers = false;

    if (hooks == NULL)
        return false;
    for (guint i = 0; i < plugin->settings->len; i++)
        has_servers |= ((const Item *)plugin->settings->pdata[i])->kind == KIND_MCP;
    if (has_servers)
        add_text(plugin, ".mcp.json", g_steal_pointer(&servers));

    Node *events = node_ensure(hooks, "hooks", NODE_MAP);
    if (plugin->instructions->len > 0) {
        Node *group = node_append(node_ensure(events, "SessionStart", NODE_LIST), node_new_map());
        Node *handler = node_append(node_set(group, "hooks", node_new_list()), node_new_map());

        node_set_string(handler, "type", "command");
        node_set_string(handler, "command", "cat \"${CLAUDE_PLUGIN_ROOT}/" INSTRUCTIONS "\"");
        add_text(plugin, INSTRUCTIONS, g_string_new(plugin->instructions->str));
    }
    if (node_length(events) > 0) {
        add_json_file(plugin->files, "hooks/hooks.json", hooks);
        g_hash_table_add(plugin->written, g_strdup("hooks/hooks.json"));
    }
    return true;
}

static void
add_manifests(GPtrArray *files, const Bundle *bundle)
{
    g_autoptr(Node) manifest = bundle_metadata(bundle);
    g_autoptr(Node) marketplace = node_new_map();
    g_autofree char *name = plugin_name(bundle);
    g_autofree char *author = g_strdup(node_get_text(manifest, "author"));
    const char *repository = node_get_text(node_get(manifest, "repository"), "url");

    node_set_string(manifest, "name", name);
    node_set_string(manifest, "repository", repository);
    if (author != NULL)
        node_set_string(node_set(manifest, "author", node_new_map()), "name", author);
    add_json_file(files, PLUGIN_MANIFEST, manifest);

    node_set_string(marketplace, "name", name);
    node_set_string(marketplace, "description", bundle->manifest->description);
    node_set_string(node_set(marketplace, "owner", node_new_map()), "name", author ? author : name);
    Node *entry = node_append(node_set(marketplace, "plugins", node_new_list()), node_new_map());
    node_set_string(entry, "name", name);
    node_set_string(entry, "source", "./");
    node_set_string(entry, "description", bundle->manifest->description);
    add_json_file(files, ".claude-plugin/marketplace.json", marketplace);
}

/* Scripts, the README and whatever else the items may refer to. */
static void
add_other_files(Plugin *plugin, const Bundle *bundle)
{
    for (guint i = 0; i < bundle->files->len; i++) {
        const Asset *file = bundle->files->pdata[i];

        if (g_hash_table_contains(plugin->consumed, file->path) ||
            g_str_equal(file->path, MANIFEST_NAME) || path_below(file->path, ".claude-plugin"))
            continue;
        if (!add_file(plugin, file->path, file->content, file->executable))
            notes_add(plugin->notes, NOTE_LOSS, UNIVERSAL_FORM, file->path,
                      "left out, as the plugin needs this file's name");
    }
}

static const Target *
claude_target(const Workspace *workspace, Platforms *platforms, GError **error)
{
    g_autoptr(GPtrArray) ids = strings_new();

    strings_add_once(ids, UNIVERSAL_FORM);
    const Targets *targets = platforms_targets(platforms, workspace, ids, error);
    return targets == NULL ? NULL : targets->list->pdata[targets->list->len - 1];
}

GPtrArray *
plugin_files(const Workspace *workspace, const Bundle *bundle, GError **error)
{
    g_autoptr(Preview) preview = preview_open(workspace, bundle->folder, NULL, error);
    g_autoptr(GHashTable) allowed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) consumed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    g_autoptr(GString) instructions = g_string_new(NULL);
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    Plugin plugin = {workspace->notes, NULL,  allowed,      consumed,
                     written,          files, instructions, settings};

    if (preview == NULL || !(plugin.claude = claude_target(workspace, preview->platforms, error)))
        return NULL;
    for (guint i = 0; i < bundle->files->len; i++)
        g_hash_table_add(allowed, ((Asset *)bundle->files->pdata[i])->path);
    for (guint i = 0; i < length_of(bundle->manifest->dependencies); i++) {
        const Dependency *dependency = bundle->manifest->dependencies->pdata[i];

        if (!dependency->dev)
            notes_add(plugin.notes, NOTE_LOSS, UNIVERSAL_FORM, dependency->name,
                      "is a dependency, which the plugin does not bring along");
    }
    add_manifests(files, bundle);
    for (guint i = 0; i < preview->packages->len; i++)
        add_items(&plugin, ((Package *)preview->packages->pdata[i])->items);
    if (!add_settings(&plugin, error))
        return NULL;
    add_other_files(&plugin, bundle);
    return g_steal_pointer(&files);
}
