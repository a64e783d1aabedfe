#include "package/finder.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

#define SKILL_DEPTH 5

static void
finding_free(Finding *finding)
{
    g_free(finding->name);
    g_free(finding);
}

Finder
finder_new(Tree *tree)
{
    Inventory *inventory = g_new(Inventory, 1);

    inventory->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    inventory->places = strings_new();
    return (Finder){
        .tree = tree,
        .inventory = inventory,
        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void
finder_clear(Finder *finder)
{
    g_clear_pointer(&finder->inventory, inventory_free);
    g_clear_pointer(&finder->seen, g_hash_table_unref);
}

guint
finder_count(const Finder *finder)
{
    return finder->inventory->findings->len;
}

void
finder_add(Finder *finder, Finding finding)
{
    const char *file = path_name(finding.path);
    const char *key = kind_key(finding.kind);

    if (!g_hash_table_add(finder->seen, g_strconcat(key, ":", finding.path, NULL)))
        return;
    g_autofree char *name =
        finding.name != NULL ? g_strdup(finding.name) : path_without_extension(file);
    bool is_new = g_hash_table_add(finder->seen, g_strconcat(key, "/", name, NULL));
    if (!is_new && finder->repeats && finding.kind <= KIND_SKILL)
        return;
    finding.name = g_steal_pointer(&name);
    if (finding.origin == NULL)
        finding.origin = finder->tool;
    g_ptr_array_add(finder->inventory->findings, g_memdup2(&finding, sizeof finding));
}

/* Records `path` as a place if anything was found since the count was `before`. */
static void
note_place(Finder *finder, const char *path, guint before)
{
    if (finder_count(finder) > before)
        g_ptr_array_add(finder->inventory->places, g_strdup(path));
}

/* `relative` is the file's path from the folder of its kind. */
static void
add_prose(Finder *finder, const TreeEntry *file, const char *relative, Kind kind, bool typed_only)
{
    Suffix suffix = {kind, NULL, strlen(file->name) - strlen(path_extension(file->name))};

    if (g_str_has_suffix(file->name, ".toml") && kind != KIND_RULE && !typed_only)
        suffix.tool = kind == KIND_COMMAND ? "gemini" : "codex";
    else if (!layout_read_suffix(file->name, &suffix) || (typed_only && suffix.kind != kind))
        return;
    g_autofree char *name =
        g_strndup(relative, strlen(relative) - strlen(file->name) + suffix.stem_size);
    finder_add(finder, (Finding){kind, name, file->path, suffix.tool, NULL, NULL});
}

static void
scan_prose(Finder *finder, const char *top, const char *folder, const KindFolder *rule)
{
    const GPtrArray *entries = tree_list(finder->tree, folder);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];

        if (!entry->is_folder)
            add_prose(finder, entry, path_below(entry->path, top), rule->kind, rule->typed_only);
        else if (*entry->name != '.' && !g_str_equal(entry->name, "node_modules"))
            scan_prose(finder, top, entry->path, rule);
    }
}

static bool
add_skill(Finder *finder, const TreeEntry *folder)
{
    const TreeEntry *file = layout_find_file(finder->tree, folder->path, SKILL_FILE);

    if (file != NULL)
        finder_add(finder,
                   (Finding){KIND_SKILL, (char *)folder->name, file->path, NULL, NULL, NULL});
    return file != NULL;
}

/* Inside a folder of skills any name will do, and a skill's own folders are never searched. */
static void
scan_skills(Finder *finder, const char *folder, guint depth)
{
    const GPtrArray *entries = tree_list_ahead(finder->tree, folder);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];

        if (entry->is_folder && !add_skill(finder, entry) && depth > 1 &&
            !g_str_equal(entry->name, "node_modules"))
            scan_skills(finder, entry->path, depth - 1);
    }
}

static void
search_skills(Finder *finder, const char *folder, guint depth)
{
    const GPtrArray *entries = tree_list_ahead(finder->tree, folder);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];
        guint before = finder_count(finder);

        if (!entry->is_folder || layout_is_decoy(entry->name))
            continue;
        if (add_skill(finder, entry))
            note_place(finder, entry->path, before);
        else if (layout_same_name(entry->name, kind_key(KIND_SKILL)))
            finder_take(finder, entry, KIND_SKILL);
        else if (depth > 1)
            search_skills(finder, entry->path, depth - 1);
    }
}

void
finder_search_skills(Finder *finder, const char *folder)
{
    search_skills(finder, folder, SKILL_DEPTH - 1);
}

/* hooks/ also holds scripts and their data, so only a file with "hooks" in its name is sure to be
 * a hook file. The others are taken where there is no such file. */
static void
scan_hooks(Finder *finder, const char *folder)
{
    const GPtrArray *entries = tree_list(finder->tree, folder);
    guint before = finder_count(finder);

    for (guint pass = 0; pass < 2 && finder_count(finder) == before; pass++) {
        for (guint i = 0; i < entries->len; i++) {
            const TreeEntry *entry = entries->pdata[i];
            bool is_json = g_str_has_prefix(path_extension(entry->name), ".json");
            bool foreign =
                strstr(entry->name, "package") != NULL || strstr(entry->name, "config") != NULL;

            if (!entry->is_folder && is_json && !foreign &&
                (pass == 1 || finder->tool == NULL || strstr(entry->name, "hooks") != NULL))
                finder_add(finder, (Finding){.kind = KIND_HOOK, .path = entry->path});
        }
    }
}

static void
scan_files(Finder *finder, const char *top, const char *folder)
{
    const GPtrArray *entries = tree_list(finder->tree, folder);

    for (guint i = 0; i < entries->len && finder_count(finder) <= LIMIT_PACKAGE_FILES; i++) {
        const TreeEntry *entry = entries->pdata[i];
        char *name = (char *)path_below(entry->path, top);

        if (entry->is_folder)
            scan_files(finder, top, entry->path);
        else if (!g_str_equal(entry->name, ".DS_Store"))
            finder_add(finder, (Finding){.kind = KIND_FILE, .name = name, .path = entry->path});
    }
}

static void
take_folder(Finder *finder, const TreeEntry *folder, const KindFolder *rule)
{
    if (rule->kind == KIND_HOOK)
        scan_hooks(finder, folder->path);
    else if (rule->kind == KIND_FILE)
        scan_files(finder, folder->path, folder->path);
    else if (rule->kind < KIND_SKILL)
        scan_prose(finder, folder->path, folder->path, rule);
    else if (rule->kind == KIND_SKILL && !add_skill(finder, folder))
        scan_skills(finder, folder->path, SKILL_DEPTH);
}

void
finder_take(Finder *finder, const TreeEntry *entry, Kind kind)
{
    guint before = finder_count(finder);

    if (kind == KIND_SKILL && !entry->is_folder) {
        g_autofree char *parent = path_parent(entry->path);

        entry = tree_find(finder->tree, parent);
    }
    if (entry->is_folder)
        take_folder(finder, entry, &(KindFolder){entry->name, kind, false});
    else if (kind < KIND_SKILL)
        add_prose(finder, entry, entry->name, kind, false);
    else
        finder_add(finder, (Finding){.kind = kind, .path = entry->path});
    note_place(finder, entry->path, before);
}

void
finder_take_kind_folder(Finder *finder, const char *parent, const KindFolder *kind_folder)
{
    const TreeEntry *folder = layout_find_folder(finder->tree, parent, kind_folder->name);
    guint before = finder_count(finder);

    if (folder != NULL) {
        take_folder(finder, folder, kind_folder);
        note_place(finder, folder->path, before);
    }
}

void
finder_take_typed_files(Finder *finder, const char *folder)
{
    const GPtrArray *entries = tree_list(finder->tree, folder);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];
        Suffix suffix;

        if (!entry->is_folder && layout_read_suffix(entry->name, &suffix) &&
            suffix.kind != KIND_COUNT)
            finder_take(finder, entry, suffix.kind);
    }
}

void
finder_take_known_files(Finder *finder, const char *folder, Kind kind)
{
    for (const KnownFile *known = KNOWN_FILES; known->name != NULL; known++) {
        const TreeEntry *file =
            known->kind == kind ? layout_find_file(finder->tree, folder, known->name) : NULL;
        guint before = finder_count(finder);

        if (file == NULL)
            continue;
        if (kind != KIND_INSTRUCTIONS) {
            finder_take(finder, file, kind);
            return;
        }
        finder_add(finder,
                   (Finding){kind, (char *)"AGENTS", file->path, NULL, known->only_for, NULL});
        note_place(finder, file->path, before);
    }
}
