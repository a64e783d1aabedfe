/* Which places each layout has. */
#include "package/inventory.h"

#include "base/path.h"
#include "base/text.h"
#include "package/finder.h"
#include "package/marketplace.h"
#include "package/plugin.h"

#include <string.h>

#define APM_FOLDER ".apm"

static const struct {
    const char *key;
    Kind kind;
} PATH_FIELDS[] = {
    {"rules", KIND_RULE},   {"commands", KIND_COMMAND}, {"agents", KIND_AGENT},
    {"skills", KIND_SKILL}, {"hooks", KIND_HOOK},       {"mcpServers", KIND_MCP},
};

/* What a plugin can hold that has no counterpart outside its own tool. */
static const struct {
    const char *key;
    const char *file;
    const char *what;
} FOREIGN_PARTS[] = {
    {"lspServers", ".lsp.json", "language servers"},
    {"outputStyles", "output-styles", "output styles"},
};

/* Folders that only one tool's layout has. */
static const KindFolder TOOL_KIND_FOLDERS[] = {
    {"agent", KIND_AGENT, false},
    {"command", KIND_COMMAND, false},
    {"skill", KIND_SKILL, false},
};

void
inventory_free(Inventory *inventory)
{
    g_ptr_array_unref(inventory->findings);
    g_ptr_array_unref(inventory->places);
    g_free(inventory);
}

static bool
has_kind(const Finder *finder, Kind kind)
{
    for (guint i = 0; i < finder_count(finder); i++) {
        if (((const Finding *)finder->inventory->findings->pdata[i])->kind == kind)
            return true;
    }
    return false;
}

static void
take_kind_folders(Finder *finder, const char *parent)
{
    for (const KindFolder *folder = KIND_FOLDERS; folder->name != NULL; folder++)
        finder_take_kind_folder(finder, parent, folder);
}

static void
take_file(Finder *finder, const char *folder, const char *name, Kind kind)
{
    const TreeEntry *file = name == NULL ? NULL : layout_find_file(finder->tree, folder, name);

    if (file != NULL)
        finder_take(finder, file, kind);
}

static void
take_tool_folder(Finder *finder, const char *folder, const ToolFolder *layout)
{
    finder->tool = layout->tool;
    finder->repeats = finder_count(finder) > 0;
    for (const KindFolder *kind = KIND_FOLDERS; kind->name != NULL; kind++) {
        if (kind->kind != KIND_HOOK || layout->hooks == NULL)
            finder_take_kind_folder(finder, folder, kind);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(TOOL_KIND_FOLDERS); i++)
        finder_take_kind_folder(finder, folder, &TOOL_KIND_FOLDERS[i]);
    take_file(finder, folder, layout->servers, KIND_MCP);
    /* A hook in a project's settings runs that project's scripts, which do not come along. */
    if (g_strcmp0(layout->hooks, "hooks.json") == 0)
        take_file(finder, folder, layout->hooks, KIND_HOOK);
}

/* The last resort: beside any other content, these folders serve the package's contributors. */
static void
take_tool_folders(Finder *finder, const Package *package)
{
    for (const ToolFolder *layout = TOOL_FOLDERS; layout->name != NULL; layout++) {
        const TreeEntry *folder = layout_find_folder(finder->tree, package->home, layout->name);

        if (folder != NULL)
            take_tool_folder(finder, folder->path, layout);
        else if (g_str_equal(path_name(package->label), layout->name))
            take_tool_folder(finder, package->home, layout);
    }
    finder->tool = NULL;
}

static void
inventory_openpackage(Finder *finder, const Package *package)
{
    take_kind_folders(finder, package->root);
    if (finder_count(finder) == 0 && package->watched == NULL) {
        take_file(finder, package->root, SKILL_FILE, KIND_SKILL);
        take_tool_folders(finder, package);
    }
    finder_take_kind_folder(finder, package->root, &(KindFolder){ROOT_FOLDER, KIND_FILE, false});
    for (Kind kind = KIND_INSTRUCTIONS; kind < KIND_FILE; kind++)
        finder_take_known_files(finder, package->root, kind);
}

/* Whether .mcp.json is more likely the set-up of the repository's own contributors. */
static bool
looks_like_a_project(Finder *finder, const char *folder)
{
    return marketplace_find_file(finder->tree, folder) != NULL ||
           layout_find_folder(finder->tree, folder, ".claude") != NULL ||
           layout_find_file(finder->tree, folder, "CLAUDE.md") != NULL ||
           layout_find_file(finder->tree, folder, "AGENTS.md") != NULL;
}

/* The folder is itself one such as agents/. */
static void
take_by_own_name(Finder *finder, const Package *package)
{
    const KindFolder *kind = layout_kind_folder(path_name(package->label));
    g_autofree char *parent = path_parent(package->label);

    if (kind == NULL || kind->typed_only || marketplace_find_file(finder->tree, package->home))
        return;
    for (const ToolFolder *layout = TOOL_FOLDERS; layout->name != NULL; layout++) {
        if (g_str_equal(path_name(parent), layout->name))
            finder->tool = layout->tool;
    }
    if (kind->kind != KIND_SKILL)
        finder_take(finder, tree_find(finder->tree, package->home), kind->kind);
}

static void
inventory_loose(Finder *finder, const Package *package)
{
    const char *home = package->home;

    take_file(finder, home, SKILL_FILE, KIND_SKILL);
    if (finder_count(finder) > 0)
        return;
    take_kind_folders(finder, home);
    if (finder_count(finder) == 0)
        take_by_own_name(finder, package);
    finder_take_typed_files(finder, home);
    finder_take_known_files(finder, home, KIND_HOOK);
    if (!has_kind(finder, KIND_SKILL))
        finder_search_skills(finder, home);

    bool has_content = finder_count(finder) > 0;
    if (!has_content)
        take_tool_folders(finder, package);
    if (!has_content || !looks_like_a_project(finder, home))
        finder_take_known_files(finder, home, KIND_MCP);
}

/* One manifest, as its path fields are followed. */
typedef struct {
    Finder *finder;
    const PluginManifest *manifest;
    const char *home;
    const char *base; /* What the paths of items start from. Those of settings start from `home`. */
    Notes *notes;
} Reading;

static void
take_listed_path(const Reading *reading, const char *written, Kind kind)
{
    const char *variable = "${CLAUDE_PLUGIN_ROOT}/";
    g_autofree char *slashed = g_strdelimit(g_strdup(written), "\\", '/');
    g_autofree char *relative =
        path_normalize(slashed + (g_str_has_prefix(slashed, variable) ? strlen(variable) : 0));

    if (relative == NULL) {
        notes_add(reading->notes, NOTE_WARNING, NULL, reading->manifest->path,
                  "skipped %s, which lies outside the plugin", written);
        return;
    }
    g_autofree char *path = path_join(kind > KIND_SKILL ? reading->home : reading->base, relative);
    const TreeEntry *entry = tree_find(reading->finder->tree, path);
    if (entry == NULL && kind == KIND_AGENT && g_str_has_suffix(path, ".md")) {
        g_autofree char *typed = g_strdup_printf("%.*s.agent.md", (int)strlen(path) - 3, path);

        entry = tree_find(reading->finder->tree, typed);
    }
    if (entry != NULL)
        finder_take(reading->finder, entry, kind);
    else if (!reading->finder->repeats && layout_kind_folder(relative) == NULL)
        notes_add(reading->notes, NOTE_WARNING, NULL, reading->manifest->path,
                  "lists %s, which does not exist", written);
}

/* A field is a path, settings that stand in place, or a list of either. */
static void
take_field(const Reading *reading, const Node *value, Kind kind)
{
    if (node_is(value, NODE_STRING)) {
        take_listed_path(reading, value->text, kind);
    } else if (node_is(value, NODE_MAP) && kind > KIND_SKILL) {
        if (node_length(value) > 0)
            finder_add(reading->finder, (Finding){kind, (char *)kind_key(kind),
                                                  reading->manifest->path, NULL, NULL, value});
    } else {
        for (guint i = 0; i < node_length(value); i++) {
            const Node *element = node_at(value, i);
            const Node *source = kind > KIND_SKILL ? NULL : node_get(element, "source");

            take_field(reading, source != NULL ? source : element, kind);
        }
    }
}

static void
take_fields(const Reading *reading, const Node *fields)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PATH_FIELDS); i++)
        take_field(reading, node_get(fields, PATH_FIELDS[i].key), PATH_FIELDS[i].kind);
}

static const Node *
find_listing(const Package *package)
{
    const PluginManifest *last = package->manifests->pdata[package->manifests->len - 1];

    return last->is_listing ? last->fields : NULL;
}

/* Where a marketplace entry lists items of a kind, it means those and no others. */
static void
take_default_places(Finder *finder, const Package *package)
{
    const Node *listing = find_listing(package);
    const TreeEntry *apm = layout_find_folder(finder->tree, package->home, APM_FOLDER);

    for (const KindFolder *folder = KIND_FOLDERS; folder->name != NULL; folder++) {
        if (folder->kind == KIND_HOOK || node_get(listing, kind_key(folder->kind)) == NULL)
            finder_take_kind_folder(finder, package->home, folder);
        if (apm != NULL)
            finder_take_kind_folder(finder, apm->path, folder);
    }
    finder_take_known_files(finder, package->home, KIND_HOOK);
    finder_take_known_files(finder, package->home, KIND_MCP);
}

/* Beside other tools' manifests, a context file mostly repeats for Gemini what a hook does. */
static void
take_context_files(Finder *finder, const Package *package, const PluginManifest *manifest)
{
    g_autoptr(GPtrArray) names = node_strings(node_get(manifest->fields, "contextFileName"));
    bool leads = manifest == package->manifests->pdata[0];

    if (leads && names->len == 0)
        g_ptr_array_add(names, g_strdup(plugin_context_file(manifest)));
    for (guint i = 0; i < names->len && (leads || !has_kind(finder, KIND_HOOK)); i++) {
        g_autofree char *relative = path_normalize(names->pdata[i]);
        g_autofree char *path = relative == NULL ? NULL : path_join(package->home, relative);
        const TreeEntry *file = path == NULL ? NULL : tree_find(finder->tree, path);

        if (file == NULL || file->is_folder)
            continue;
        finder_add(finder, (Finding){KIND_INSTRUCTIONS, NULL, file->path, NULL,
                                     leads ? NULL : manifest->tool, NULL});
        g_ptr_array_add(finder->inventory->places, g_strdup(file->path));
    }
}

static void
report_foreign_parts(const Package *package, Notes *notes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FOREIGN_PARTS); i++) {
        g_autofree char *path = path_join(package->home, FOREIGN_PARTS[i].file);
        bool present = !package->shares_folder && tree_find(package->tree, path) != NULL;

        for (guint k = 0; k < package->manifests->len && !present; k++) {
            const PluginManifest *manifest = package->manifests->pdata[k];

            present = node_get(manifest->fields, FOREIGN_PARTS[i].key) != NULL;
        }
        if (present)
            notes_add(notes, NOTE_LOSS, NULL, NULL, "%s are not installed", FOREIGN_PARTS[i].what);
    }
}

static void
inventory_plugin(Finder *finder, const Package *package, Notes *notes)
{
    const PluginManifest *leading = package->manifests->pdata[0];

    finder->tool = leading->tool;
    if (!package->shares_folder)
        take_default_places(finder, package);
    for (guint i = 0; i < package->manifests->len; i++) {
        const PluginManifest *manifest = package->manifests->pdata[i];
        Reading reading = {finder, manifest, package->home, package->home, notes};

        if (package->shares_folder && !manifest->is_listing)
            continue;
        finder->tool = manifest->tool;
        finder->repeats = i > 0 && !manifest->is_listing;
        take_fields(&reading, manifest->fields);
        reading.base = package->root;
        take_fields(&reading, plugin_repository_lists(manifest));
        if (plugin_context_file(manifest) != NULL)
            take_context_files(finder, package, manifest);
    }
    finder->tool = NULL;
    finder->repeats = false;
    if (finder_count(finder) == 0 && !plugin_lists_content(find_listing(package)))
        inventory_loose(finder, package);
    report_foreign_parts(package, notes);
}

Inventory *
inventory_package(const Package *package, Notes *notes)
{
    g_auto(Finder) finder = finder_new(package->tree);

    if (package->file != NULL && package->layout != LAYOUT_BMAD)
        finder_take(&finder, tree_find(package->tree, package->file),
                    layout_kind_of_file(package->label));
    else if (package->layout == LAYOUT_OPENPACKAGE)
        inventory_openpackage(&finder, package);
    else if (package->layout == LAYOUT_PLUGIN)
        inventory_plugin(&finder, package, notes);
    else if (package->layout == LAYOUT_LOOSE)
        inventory_loose(&finder, package);
    return g_steal_pointer(&finder.inventory);
}
