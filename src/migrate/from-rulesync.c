/* .rulesync/, with rulesync.jsonc and its lock. It keeps no list of what it generated, so a tool's
 * copy is known by its text. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "dialect/hook-event.h"
#include "dialect/prose.h"
#include "dialect/setting.h"
#include "doc/frontmatter.h"
#include "package/layout.h"
#include "state/found.h"

#define FOLDER ".rulesync"
#define CONFIG "rulesync.jsonc"
#define RULE_LIST_START "Please also reference the following rules"

static const char *
tool_id(const Import *import, const char *name)
{
    const Platform *platform = platforms_find(import->project->platforms, name, NULL);

    return platform == NULL ? NULL : platform->id;
}

static Node *
overrides_for(Node *header, const char *tool)
{
    return node_ensure(node_ensure(header, OVERRIDES_KEY, NODE_MAP), tool, NODE_MAP);
}

/* Tools share a skill's file, so there the keys of all are one header. */
static Node *
restate_header(const Import *import, const Item *item)
{
    const Node *written = item->prose->header;
    Node *header = node_new_map();

    for (guint i = 0; i < node_length(written); i++) {
        const Node *value = node_at(written, i);
        const char *tool = node_is(value, NODE_MAP) ? tool_id(import, value->key) : NULL;

        for (guint k = 0; tool != NULL && k < node_length(value); k++)
            node_set(item->kind == KIND_SKILL ? header : overrides_for(header, tool),
                     node_at(value, k)->key, node_copy(node_at(value, k)));
        if (tool == NULL && !g_str_equal(value->key, "targets") && !g_str_equal(value->key, "root"))
            node_set(header, value->key, node_copy(value));
    }
    return header;
}

static bool
unlist(Import *import, const char *file, const char *path, const char *id, const char *tool,
       GError **error)
{
    g_autoptr(Node) config = NULL;
    g_autoptr(Node) element = node_new_string(path);

    if (!import_parse(import, file, &config, error))
        return false;
    g_autoptr(GPtrArray) listed = node_strings(node_get(config, "instructions"));
    if (strings_contain(listed, path))
        import_add_leftover(
            import, id, tool,
            &(Claim){OUTPUT_ELEMENT, file, "/instructions", .digest = node_digest(element)});
    return true;
}

/* rulesync gives some tools a rule as a file of its own that the tool's config lists. */
static bool
retire_memory(Import *import, const Target *target, const Original *rule, bool *found,
              GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s/memories/%s.md", target->root_dir, rule->item->name);
    g_autofree char *body = plain_text(rule->item->prose->body);
    g_autoptr(GBytes) bytes = NULL;

    if (!import_read(import, path, &bytes, error))
        return false;
    g_autofree char *text = plain_text(slice_of_bytes(bytes));
    if (bytes == NULL || !g_str_equal(text, body))
        return true;
    *found = true;
    import_add_leftover(import, rule->id, target->platform->id,
                        &(Claim){OUTPUT_FILE, path, .digest = found_in_file(bytes).digest});
    for (guint i = 0; i < target->imports->len; i++) {
        const Route *route = target->imports->pdata[i];

        for (guint k = 0; route->kind == KIND_MCP && k < route->from->len; k++) {
            if (!unlist(import, route->from->pdata[k], path, rule->id, target->platform->id, error))
                return false;
        }
    }
    return true;
}

/* A tool that cannot scope a rule was given it for always, and keeps it so. `roots` has the text
 * of each target's root file. */
static bool
keep_in_context(Import *import, const Original *rule, const GPtrArray *roots, Node *header,
                GError **error)
{
    const Prose *prose = rule->item->prose;
    g_autofree char *body = plain_text(prose->body);
    g_autofree char *memory = g_strdup_printf("/memories/%s.md\n", rule->item->name);
    const Target *target = NULL;

    for (guint i = 1; (target = import_target(import, i)) != NULL; i++) {
        const Route *route = target_route(target, KIND_RULE);
        bool in_context =
            strstr(roots->pdata[i], body) != NULL || strstr(roots->pdata[i], memory) != NULL;

        if (target->root_dir != NULL && !retire_memory(import, target, rule, &in_context, error))
            return false;
        if (in_context && prose->activation != APPLIES_ALWAYS &&
            (route == NULL || prose_obstacle(prose, route->options, false) != NULL))
            node_set(overrides_for(header, target->platform->id), "alwaysApply",
                     node_new_bool(true));
    }
    g_ptr_array_add(import->generated_texts, g_steal_pointer(&body));
    return true;
}

/* Whether some tool is to have it. One that is for all has no tools. */
static bool
read_targets(const Import *import, Original *master)
{
    g_autoptr(GPtrArray) names = node_strings(node_get(master->item->prose->header, "targets"));

    if (names->len == 0 || strings_contain(names, "*"))
        return true;
    for (guint i = 0; i < names->len; i++) {
        if (tool_id(import, names->pdata[i]) != NULL)
            strings_add_once(master->tools, tool_id(import, names->pdata[i]));
    }
    return master->tools->len > 0;
}

static bool
restate(Import *import, Original *master, const GPtrArray *roots, GError **error)
{
    Item *item = master->item;
    bool is_root = node_get_bool(item->prose->header, "root", false);

    if (!read_targets(import, master) || is_root ||
        node_get_bool(item->prose->header, "localRoot", false)) {
        /* A main file for some tools only is found in their root files. */
        if (is_root && master->tools->len == 0)
            g_ptr_array_add(import->main_texts, plain_text(item->prose->body));
        g_clear_pointer(&master->item, item_free);
        return true;
    }
    g_autoptr(Node) header = restate_header(import, item);
    if (item->kind == KIND_RULE && !keep_in_context(import, master, roots, header, error))
        return false;

    GString *text = g_string_new(NULL);
    frontmatter_write(header, item->prose->body, text);
    content_unref(item->content);
    item->content = content_new_take(text);
    return prose_read(item, NULL, NULL, error);
}

/* The table of rules that opens a root file: a sentence, then an indented list. */
static void
add_rule_list(const Import *import, const char *text)
{
    const char *start = strstr(text, RULE_LIST_START);
    const char *list = start == NULL ? NULL : strstr(start, "\nrules[");
    const char *end = list == NULL ? NULL : strstr(list, "\n\n");

    if (list != NULL)
        g_ptr_array_add(import->generated_texts,
                        g_strndup(start, end == NULL ? strlen(start) : (size_t)(end - start)));
}

static bool
take_prose(Import *import, GError **error)
{
    g_autoptr(GPtrArray) roots = strings_new();
    const Target *target = NULL;

    for (guint i = 0; (target = import_target(import, i)) != NULL; i++) {
        g_autoptr(GBytes) text = NULL;

        if (target->root_file != NULL && !import_read(import, target->root_file, &text, error))
            return false;
        g_ptr_array_add(roots, plain_text(slice_of_bytes(text)));
        add_rule_list(import, roots->pdata[i]);
    }
    guint first = scan_masters(import, KIND_RULE, FOLDER "/rules", ".md");
    scan_masters(import, KIND_COMMAND, FOLDER "/commands", ".md");
    scan_masters(import, KIND_AGENT, FOLDER "/subagents", ".md");
    scan_masters(import, KIND_SKILL, FOLDER "/skills", "");

    guint curated = scan_masters(import, KIND_SKILL, FOLDER "/skills/.curated", "");
    scan_masters(import, KIND_RULE, FOLDER "/rules/.curated", ".md");
    for (guint i = first, end = import->originals->len; i < end; i++) {
        Original *master = import->originals->pdata[i];

        if (i >= curated && !import->options.copy)
            g_hash_table_add(import->fetched, g_strdup(master->id));
        if (!restate(import, master, roots, error))
            return false;
    }
    return true;
}

/* Its hooks have Claude Code's tools and input, under events of its own spelling. */
static void
restate_hook(Hook *hook)
{
    const HookEvent *event = hook_event_find(hook->event);

    if (event == NULL)
        return;
    g_free(hook->form);
    g_free(hook->event);
    hook->form = g_strdup(UNIVERSAL_FORM);
    hook->event = g_strdup(event->name);
    for (guint i = 0; i < hook->handlers->len; i++) {
        Handler *handler = hook->handlers->pdata[i];
        g_autofree char *command = g_steal_pointer(&handler->command);

        if (command != NULL)
            handler->command =
                g_strconcat(*command == '.' && command[1] != ' ' ? "\"$CLAUDE_PROJECT_DIR\"/" : "",
                            command + (g_str_has_prefix(command, "./") ? 2 : 0), NULL);
    }
}

/* A hook that was generated for some tool is imported from there, in that tool's words. */
static void
drop_generated_hooks(const Import *import, guint first)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < import->originals->len; i++) {
        Original *original = import->originals->pdata[i];

        if (original->item == NULL || original->item->kind != KIND_HOOK)
            continue;
        Hook *hook = &original->item->setting->hook;
        if (i >= first)
            restate_hook(hook);
        if (i < first && g_str_equal(hook->form, UNIVERSAL_FORM))
            g_hash_table_add(known, hook_purpose(hook));
        g_autofree char *purpose = hook_purpose(hook);
        if (i >= first && g_hash_table_contains(known, purpose))
            g_clear_pointer(&original->item, item_free);
    }
}

static void
retire_hook_plugins(Import *import)
{
    const Target *target = NULL;

    for (guint i = 1; (target = import_target(import, i)) != NULL; i++) {
        const Route *route = target_route(target, KIND_HOOK);

        if (route == NULL || !node_get_bool(route->options, "plugin", false))
            continue;
        g_autofree char *folder = pattern_folder(route->to);
        g_autofree char *path = path_join(folder, "rulesync-hooks.js");
        if (import_type(import, path) == FS_FILE)
            import_add_leftover(import, kind_key(KIND_HOOK), target->platform->id,
                                &(Claim){OUTPUT_FILE, .path = path});
    }
}

static bool
take_settings(Import *import, GError **error)
{
    guint first = import->originals->len;

    if (!scan_master_settings(import, KIND_HOOK, FOLDER "/hooks.jsonc", NULL, error) ||
        !scan_master_settings(import, KIND_HOOK, FOLDER "/hooks.json", NULL, error))
        return false;
    drop_generated_hooks(import, first);
    retire_hook_plugins(import);
    return scan_master_settings(import, KIND_MCP, FOLDER "/mcp.jsonc", NULL, error) &&
           scan_master_settings(import, KIND_MCP, FOLDER "/mcp.json", NULL, error) &&
           scan_master_settings(import, KIND_IGNORE, FOLDER "/.aiignore", NULL, error);
}

/* "owner/repo[@ref][:path]", or with a transport a git URL or an npm package. */
static Source *
read_source(const Node *entry, const char *text, char **path)
{
    const char *transport = node_get_text(entry, "transport");
    const char *ref = node_get_text(entry, "ref");

    if (g_strcmp0(transport, "npm") == 0 || g_strcmp0(transport, "git") == 0)
        return source_new(*transport == 'n' ? SOURCE_NPM : SOURCE_GIT, text, ref, NULL);
    g_autoptr(Source) url = strstr(text, "://") == NULL ? NULL : source_parse(text, NULL);
    if (url != NULL)
        return source_new(url->kind, url->location, ref != NULL ? ref : url->ref, NULL);

    g_auto(GStrv) place = g_strsplit(text, ":", 2);
    g_auto(GStrv) repository = g_strsplit(place[0], "@", 2);
    g_autofree char *location = g_strdup_printf("https://github.com/%s.git", repository[0]);
    *path = g_strdup(place[1]);
    return source_new(SOURCE_GIT, location, ref != NULL ? ref : repository[1], NULL);
}

/* The lock's key is the source without its ref, its path and ".git", in any letter case. */
static const Node *
find_locked(const Node *lock, const Source *source)
{
    const Node *sources = node_get(lock, "sources");
    g_autofree char *label = layout_label(source);
    g_autofree char *wanted = g_ascii_strdown(label, -1);

    for (guint i = 0; node_is(sources, NODE_MAP) && i < node_length(sources); i++) {
        g_autofree char *path = NULL;
        g_autoptr(Source) locked = read_source(NULL, node_at(sources, i)->key, &path);
        g_autofree char *other = layout_label(locked);

        if (g_ascii_strcasecmp(other, wanted) == 0 ||
            g_str_has_prefix(source->location, node_at(sources, i)->key))
            return node_at(sources, i);
    }
    return NULL;
}

/* One dependency for the source's folder of `kind`, with what was fetched from it. */
static bool
depend_on_folder(Import *import, const Node *entry, const Node *locked, Source source, Kind kind,
                 GError **error)
{
    const Node *fetched = node_get(locked, kind_key(kind));
    const Node *names = node_length(fetched) > 0 ? fetched : node_get(entry, kind_key(kind));
    g_autofree char *label = layout_label(&source);
    g_autofree char *name = layout_name_of_label(label);
    g_autoptr(Dependency) dependency = dependency_new(name, source_copy(&source));

    for (guint i = 0; i < node_length(names); i++) {
        const Node *item = node_at(names, i);
        char *id = path_join(kind_key(kind), item->key != NULL ? item->key : node_text(item));

        g_ptr_array_add(dependency->only, id);
        g_hash_table_add(import->fetched, g_strdup(id));
    }
    return import_depend(import, dependency, node_get_text(locked, "resolvedRef"), error);
}

static bool
take_source(Import *import, const Node *entry, const Node *lock, GError **error)
{
    const char *text = node_get_text(entry, "source");
    g_autofree char *inline_path = NULL;

    if (text_is_empty(text) || *text == ':')
        return fail_at(error, E_INVALID, CONFIG, entry->line, "a source needs the key \"source\"");
    g_autoptr(Source) source = read_source(entry, text, &inline_path);
    const Node *locked = find_locked(lock, source);
    const char *path = node_get_text(entry, "path");
    const char *rules = node_get_text(entry, "rulesPath");
    bool has_rules = node_get(entry, "rules") != NULL;
    Source folder = *source;

    folder.subpath = (char *)(path != NULL ? path : inline_path != NULL ? inline_path : "skills");
    if ((!has_rules || node_get(entry, "skills") != NULL) &&
        !depend_on_folder(import, entry, locked, folder, KIND_SKILL, error))
        return false;
    folder.subpath = (char *)(rules != NULL ? rules : "rules");
    return !has_rules || depend_on_folder(import, entry, locked, folder, KIND_RULE, error);
}

static bool
take_over(Import *import, const Node *config, GError **error)
{
    const Node *sources = import->options.copy ? NULL : node_get(config, "sources");
    g_autoptr(Node) lock = NULL;

    if (!import_parse(import, "rulesync.lock", &lock, error))
        return false;
    for (guint i = 0; i < node_length(sources); i++) {
        if (!take_source(import, node_at(sources, i), lock, error))
            return false;
    }
    return take_prose(import, error) && take_settings(import, error);
}

const Predecessor FROM_RULESYNC = {
    .name = "rulesync",
    .config = CONFIG,
    .folder = FOLDER,
    .tool_keys = (const char *const[]){"targets", NULL},
    .take_over = take_over,
};
