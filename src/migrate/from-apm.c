/* apm.yml with its lock, and the project's own .apm/. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "dialect/setting.h"
#include "package/apm.h"
#include "package/layout.h"

#define FOLDER ".apm"
#define LOCK "apm.lock.yaml"
#define SECTION_START "<!-- apm:start -->"
#define SECTION_END "<!-- apm:end -->"

/* Whether a source of the manifest is the one that an entry of the lock pins. */
static bool
is_locked_as(const Source *source, const Node *locked)
{
    g_autofree char *label =
        layout_label(&(Source){.kind = source->kind, .location = source->location});
    g_autofree char *ending = g_strconcat("/", node_get_text(locked, "repo_url"), NULL);
    size_t size = strlen(label);

    return g_strcmp0(source->subpath, node_get_text(locked, "virtual_path")) == 0 &&
           size >= strlen(ending) && g_ascii_strcasecmp(label + size - strlen(ending), ending) == 0;
}

static const char *
find_pin(const Node *lock, const Source *source)
{
    const Node *entries = node_get(lock, "dependencies");

    for (guint i = 0; i < node_length(entries) && source->kind == SOURCE_GIT; i++) {
        if (is_locked_as(source, node_at(entries, i)))
            return node_get_text(node_at(entries, i), "resolved_commit");
    }
    return NULL;
}

/* The packages that others bring in are pinned too. */
static void
pin_all(const Import *import, const Node *lock)
{
    const Node *entries = node_get(lock, "dependencies");

    for (guint i = 0; i < node_length(entries); i++) {
        const Node *entry = node_at(entries, i);
        const char *host = node_get_text(entry, "host");
        const char *repository = node_get_text(entry, "repo_url");
        const char *commit = node_get_text(entry, "resolved_commit");

        if (repository == NULL || commit == NULL)
            continue;
        g_autofree char *url =
            g_strdup_printf("https://%s/%s.git", host == NULL ? "github.com" : host, repository);
        g_autoptr(Source) source =
            source_new(SOURCE_GIT, url, NULL, node_get_text(entry, "virtual_path"));
        resolver_start_from(import->project->resolver, source, commit);
    }
}

/* Each entry is read alone, so that one that outfit cannot follow does not stop the others. */
static bool
take_dependency(Import *import, const Node *entry, const Node *lock, bool dev, GError **error)
{
    g_autoptr(Node) alone = node_new_map();
    g_autoptr(GPtrArray) read = dependencies_new();
    g_autoptr(GPtrArray) tools = node_strings(node_get(entry, "targets"));
    Node *list = node_set(node_set(alone, "dependencies", node_new_map()), "apm", node_new_list());

    node_append(list, node_copy(entry));
    if (!apm_read_dependencies(alone, APM_MANIFEST, "", read, NULL)) {
        g_autofree char *place = g_strdup_printf(APM_MANIFEST ":%u", entry->line);

        import_note(import, NOTE_WARNING, place,
                    "not taken over, as it is no git or path dependency; its files stay");
        return true;
    }
    Dependency *dependency = read->pdata[0];
    dependency->dev = dev;
    for (guint i = 0; i < tools->len; i++) {
        const Platform *tool = platforms_find(import->project->platforms, tools->pdata[i], NULL);

        if (tool != NULL)
            strings_add_once(dependency->platforms, tool->id);
    }
    return import_depend(import, dependency, find_pin(lock, dependency->source), error);
}

/* Maps each path that a dependency deployed to its hash, which is "" where the lock has none. */
static GHashTable *
find_deployed(const Node *lock)
{
    GHashTable *deployed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Node *entries = node_get(lock, "dependencies");
    const Node *records = node_get(lock, "deployments");

    for (guint i = 0; i < node_length(entries); i++) {
        g_autoptr(GPtrArray) paths = node_strings(node_get(node_at(entries, i), "deployed_files"));
        const Node *hashes = node_get(node_at(entries, i), "deployed_file_hashes");

        for (guint k = 0; k < paths->len; k++)
            g_hash_table_insert(deployed, g_canonicalize_filename(paths->pdata[k], "/"),
                                (char *)"");
        for (guint k = 0; node_is(hashes, NODE_MAP) && k < node_length(hashes); k++)
            g_hash_table_insert(deployed, g_canonicalize_filename(node_at(hashes, k)->key, "/"),
                                node_at(hashes, k)->text);
    }
    for (guint i = 0; i < node_length(records); i++) {
        const char *path = node_get_text(node_at(records, i), "value");
        const char *hash = node_get_text(node_at(records, i), "content_hash");

        if (path != NULL && g_strcmp0(node_get_text(node_at(records, i), "active_owner"), ".") != 0)
            g_hash_table_insert(deployed, g_canonicalize_filename(path, "/"),
                                (char *)(hash == NULL ? "" : hash));
    }
    return deployed;
}

static const char *
look_up(GHashTable *deployed, const char *path)
{
    g_autofree char *key = g_canonicalize_filename(path, "/");

    return g_hash_table_lookup(deployed, key);
}

static bool
is_as_deployed(const Original *copy, GHashTable *deployed)
{
    for (guint i = 0; i < copy->parts->len; i++) {
        const Claim *part = &g_array_index(copy->parts, Claim, i);
        const char *hash = look_up(deployed, part->path);

        if (hash == NULL || !g_str_has_suffix(hash, digest_hex(&part->digest).text))
            return false;
    }
    return true;
}

static void
mark_deployed(const Import *import, const Node *lock)
{
    g_autoptr(GHashTable) deployed = find_deployed(lock);

    for (guint i = 0; i < import->originals->len; i++) {
        Original *copy = import->originals->pdata[i];

        if (copy->role != ROLE_TOOL || copy->item == NULL || copy->item->prose == NULL ||
            (look_up(deployed, copy->path) == NULL && look_up(deployed, copy->item->path) == NULL))
            continue;
        copy->fetched = copy->handed_over = true;
        copy->generated = is_as_deployed(copy, deployed);
        copy->fixed |= !copy->generated;
    }
}

/* APM lists the hooks that it wrote into a config in a file beside it. */
static bool
is_deployed_hook(Import *import, const Original *hook, bool *deployed, GError **error)
{
    g_autofree char *folder = path_parent(hook->path);
    g_autofree char *path = path_join(folder, "apm-hooks.json");
    g_autofree char *purpose = hook_purpose(&hook->item->setting->hook);
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    g_autoptr(Node) document = NULL;

    if (!import_parse(import, path, &document, error))
        return false;
    if (document != NULL)
        settings_read(hook->item, document, NULL, listed, NULL, NULL);
    for (guint i = 0; i < listed->len; i++) {
        g_autofree char *other = hook_purpose(&((Item *)listed->pdata[i])->setting->hook);

        *deployed |= g_str_equal(purpose, other);
    }
    return true;
}

static bool
mark_deployed_hooks(Import *import, const Node *lock, GError **error)
{
    g_autoptr(GHashTable) files = find_deployed(lock);

    for (guint i = 0; i < import->originals->len; i++) {
        Original *hook = import->originals->pdata[i];
        bool deployed = look_up(files, hook->path) != NULL;

        if (hook->role != ROLE_TOOL || hook->item == NULL || hook->item->kind != KIND_HOOK)
            continue;
        if (!is_deployed_hook(import, hook, &deployed, error))
            return false;
        if (!deployed)
            continue;
        text_set(&hook->id, kind_key(KIND_HOOK));
        hook->fetched = hook->handed_over = hook->generated = true;
    }
    return true;
}

/* What `apm compile` wrote repeats the rules. It has no hash, so a copy of it is kept. */
static bool
retire_compiled(Import *import, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = NULL;

    if (!import_read(import, path, &bytes, error))
        return false;
    g_autofree char *text = plain_text(slice_of_bytes(bytes));
    g_autofree char *backup = g_strconcat(path, ".apm.bak", NULL);
    const char *start = strstr(text, SECTION_START);
    const char *end = start == NULL ? NULL : strstr(start, SECTION_END);
    bool is_whole = start == NULL && strstr(text, "<!-- Generated by APM CLI") != NULL;

    if ((end == NULL && !is_whole) || import_type(import, backup) != FS_ABSENT)
        return true;
    g_autofree char *compiled =
        is_whole ? g_strdup(text) : g_strndup(start, (size_t)(end - start) + strlen(SECTION_END));
    strings_add_once(import->generated_texts, compiled);
    import_write(import, backup, NULL, g_string_append_c(g_string_new(compiled), '\n'));
    import_note(import, NOTE_INFO, backup,
                "holds what APM compiled; delete it unless you edited that");
    return true;
}

static bool
take_packages(Import *import, const Node *manifest, GError **error)
{
    g_autoptr(Node) lock = NULL;
    g_autoptr(GPtrArray) roots = strings_new();
    const Target *target = NULL;

    if (!import_parse(import, LOCK, &lock, error))
        return false;
    pin_all(import, lock);
    for (int dev = 0; dev < 2; dev++) {
        const Node *list =
            node_get(node_get(manifest, dev ? "devDependencies" : "dependencies"), "apm");

        for (guint i = 0; i < node_length(list); i++) {
            if (!take_dependency(import, node_at(list, i), lock, dev, error))
                return false;
        }
    }
    mark_deployed(import, lock);
    for (guint i = 1; (target = import_target(import, i)) != NULL; i++) {
        if (target->root_file != NULL && strings_add_once(roots, target->root_file) &&
            !retire_compiled(import, target->root_file, error))
            return false;
    }
    return mark_deployed_hooks(import, lock, error);
}

/* A server that is only a name in a registry is imported from the tools' configs. */
static bool
take_servers(Import *import, const Node *manifest, GError **error)
{
    g_autoptr(Node) restated = node_copy(manifest);

    apm_restate_servers(restated);
    Node *servers = node_get(restated, "mcpServers");
    for (guint i = node_length(servers); i-- > 0;) {
        const Node *server = node_at(servers, i);
        g_autofree char *name = g_strdup(server->key);

        if (node_get(server, "command") == NULL && node_get(server, "url") == NULL)
            node_unset(servers, name);
    }
    return servers == NULL || scan_master_settings(import, KIND_MCP, APM_MANIFEST, restated, error);
}

static bool
take_over(Import *import, const Node *manifest, GError **error)
{
    if (!import->options.copy && !take_packages(import, manifest, error))
        return false;
    scan_masters(import, KIND_RULE, FOLDER "/instructions", ".instructions.md");
    scan_masters(import, KIND_COMMAND, FOLDER "/prompts", ".prompt.md");
    scan_masters(import, KIND_AGENT, FOLDER "/agents", ".agent.md");
    scan_masters(import, KIND_SKILL, FOLDER "/skills", "");
    return take_servers(import, manifest, error);
}

const Predecessor FROM_APM = {
    .name = "APM",
    .config = APM_MANIFEST,
    .tool_keys = (const char *const[]){"targets", "target", NULL},
    .take_over = take_over,
};
