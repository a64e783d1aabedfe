#include "installer/opkg/takeover.h"

#include "base/path.h"
#include "installer/opkg/carry.h"
#include "installer/opkg/pins.h"
#include "installer/opkg/unmarked.h"
#include "installer/packages/targeting.h"

#include <string.h>

struct Takeover {
    Project *project;
    Index *index;
    GPtrArray *estates;
    Pins pins;
};

void
takeover_free(Takeover *takeover)
{
    if (takeover == NULL)
        return;
    g_clear_pointer(&takeover->estates, g_ptr_array_unref);
    pins_clear(&takeover->pins);
    index_free(takeover->index);
    g_free(takeover);
}

static bool
is_due(const Workspace *workspace)
{
    g_autofree char *path = workspace_path(workspace, OPKG_INDEX_PATH);

    return fs_stamp(AT_FDCWD, path).type != FS_ABSENT;
}

bool
takeover_check_done(const Workspace *workspace, GError **error)
{
    return !is_due(workspace) ||
           fail(error, E_CONFLICT,
                "this workspace is still as OpenPackage installed it\n"
                "Run \"outfit install%s\" first, which takes it over and keeps your edits.",
                workspace->scope == SCOPE_USER ? " -g" : "");
}

static Takeover *
takeover_new(Project *project, GError **error)
{
    g_autoptr(Takeover) takeover = g_new0(Takeover, 1);

    takeover->project = project;
    takeover->index = index_load(project->workspace, error);
    if (takeover->index == NULL)
        return NULL;
    takeover->estates = estates_new(project, takeover->index, error);
    return takeover->estates == NULL ? NULL : g_steal_pointer(&takeover);
}

typedef bool (*EstateStep)(Takeover *takeover, Estate *estate, GError **error);

static bool
for_each_estate(Takeover *takeover, EstateStep step, GError **error)
{
    for (guint i = 0; i < takeover->estates->len; i++) {
        if (!step(takeover, takeover->estates->pdata[i], error))
            return false;
    }
    return true;
}

/* Lists the files that the package has in a folder, and no others that stand in the target. */
static void
expand_folder(const Project *project, const Estate *estate, const IndexTarget *target)
{
    const Package *package = estate->resolved->package;
    g_autofree char *key = path_normalize(target->source);
    g_autofree char *folder = path_join(package->root, key == NULL ? "" : key);
    g_autoptr(GPtrArray) files = key == NULL ? NULL : tree_walk(package->tree, folder, NULL, NULL);

    for (guint i = 0; i < length_of(files); i++) {
        const char *inside = path_below(((const TreeEntry *)files->pdata[i])->path, folder);
        g_autofree char *source = path_join(key, inside);
        g_autofree char *path = path_join(target->path, inside);
        g_autofree char *as_mdc = g_strconcat(path, "c", NULL);
        g_autofree char *absolute = workspace_path(project->workspace, as_mdc);
        bool is_mdc = g_str_has_suffix(path, ".md") && fs_stamp(AT_FDCWD, absolute).type == FS_FILE;

        if (path_is_claimable(SCOPE_PROJECT, path))
            g_ptr_array_add(estate->listed->targets,
                            index_target_new(is_mdc ? as_mdc : path, source));
    }
}

static bool
clear_the_ground(Takeover *takeover, Estate *estate, GError **error)
{
    const GPtrArray *targets = estate->listed->targets;

    for (guint i = 0; estate->resolved != NULL && i < targets->len; i++) {
        if (((const IndexTarget *)targets->pdata[i])->is_folder)
            expand_folder(takeover->project, estate, targets->pdata[i]);
    }
    return unmarked_remove(estate, takeover->project, error);
}

static bool
survey(Takeover *takeover, Estate *estate, GError **error)
{
    return estate_survey(estate, takeover->project, error);
}

/* Items keep the names that users have come to type. Adds the ids of all to `installed`. */
static void
recall_items(const Estate *estate, GHashTable *installed)
{
    for (guint i = 0; i < estate->relics->len; i++) {
        const Relic *relic = estate->relics->pdata[i];
        const Asset *asset = NULL;
        const Item *item = relic->prefix != NULL || estate->listed->is_subset
                               ? estate_find_item(estate, relic, &asset)
                               : NULL;

        if (item == NULL)
            continue;
        g_hash_table_add(installed, item_id(item));
        if (relic->prefix != NULL && asset == NULL && item->kind != KIND_FILE)
            g_hash_table_insert(estate->resolved->entry->renames, item_id(item),
                                render_prefixed_name(relic->prefix, item->name));
    }
}

/* The index alone knows of a selection, and of tools beyond those that the manifest names. */
static bool
complete_dependency(const Project *project, const Estate *estate, GHashTable *installed,
                    Dependency *dependency, GError **error)
{
    g_autoptr(GPtrArray) recorded = targeting_recorded(project, dependency, error);
    const Package *package = estate->resolved->package;
    bool serves_more = false;

    if (recorded == NULL)
        return false;
    for (guint i = 0;
         recorded->len > 0 && i < estate->listed->platforms->len && i < estate->platform_ids->len;
         i++)
        serves_more |= strings_add_once(recorded, estate->platform_ids->pdata[i]);
    if (serves_more) {
        strings_sort(recorded);
        g_ptr_array_unref(dependency->platforms);
        dependency->platforms = g_steal_pointer(&recorded);
    }
    if (!estate->listed->is_subset || g_hash_table_size(installed) == package->items->len)
        return true;
    g_autoptr(GPtrArray) selected = strings_new();
    for (guint i = 0; i < package->items->len; i++) {
        g_autofree char *id = item_id(package->items->pdata[i]);

        if (g_hash_table_contains(installed, id))
            strings_add_once(selected, id);
    }
    if (selected->len > dependency->only->len) {
        g_ptr_array_unref(dependency->only);
        dependency->only = g_steal_pointer(&selected);
    }
    return true;
}

static bool
record_choices(Project *project, const Estate *estate, GHashTable *installed, GError **error)
{
    const Dependency *recorded = manifest_find(project->manifest, estate->name);

    if (recorded == NULL)
        return true;
    g_autoptr(Dependency) dependency = dependency_copy(recorded);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(Node) before = dependency_to_node(dependency);
    if (!complete_dependency(project, estate, installed, dependency, error))
        return false;
    g_autoptr(Node) after = dependency_to_node(dependency);
    g_ptr_array_add(changed, dependency);
    return node_equal(before, after) || manifest_put(project->manifest, changed, error);
}

/* Works out how outfit would have installed what OpenPackage did. */
static bool
reconstruct(Takeover *takeover, Estate *estate, GError **error)
{
    Project *project = takeover->project;
    g_autoptr(GPtrArray) ids = platforms_ids(project->platforms);
    g_autoptr(GHashTable) installed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (estate->resolved == NULL)
        return true;
    Package *package = estate->resolved->package;
    if (!package_load_items(package, NULL, ids, NULL, error))
        return false;
    recall_items(estate, installed);
    if (!record_choices(project, estate, installed, error))
        return false;

    const Dependency *recorded = manifest_find(project->manifest, estate->name);
    const GPtrArray *only = (recorded != NULL ? recorded : estate->resolved->dependency)->only;
    return (only->len == 0 || package_load_items(package, only, ids, NULL, error)) &&
           estate_render(estate, project, package, &estate->job, error);
}

static void
enter_pins(const Takeover *takeover)
{
    const GPtrArray *entries = takeover->pins.resolution->lock->entries;
    Lock *lock = takeover->project->lock;

    for (guint i = 0; i < entries->len; i++) {
        const LockEntry *entry = entries->pdata[i];

        if (lock_find(lock, entry->name) == NULL)
            lock_put(lock, lock_entry_copy(entry));
    }
}

bool
takeover_begin(Project *project, const Request *request, Takeover **result, GError **error)
{
    if (!is_due(project->workspace))
        return true;
    g_autoptr(Takeover) takeover = takeover_new(project, error);
    if (takeover == NULL)
        return false;
    if (!pins_resolve(&takeover->pins, project, request, takeover->estates, error) ||
        !for_each_estate(takeover, clear_the_ground, error) ||
        !for_each_estate(takeover, survey, error) ||
        !for_each_estate(takeover, reconstruct, error) ||
        !estates_enter(takeover->estates, project, error))
        return false;
    enter_pins(takeover);
    *result = g_steal_pointer(&takeover);
    return true;
}

bool
takeover_preview(Project *project, GError **error)
{
    if (!is_due(project->workspace))
        return true;
    g_autoptr(Takeover) takeover = takeover_new(project, error);
    return takeover != NULL && for_each_estate(takeover, survey, error) &&
           estates_enter(takeover->estates, project, error);
}

static GHashTable *
listed_paths(const Index *index)
{
    GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < index->packages->len; i++) {
        const GPtrArray *targets = ((const IndexPackage *)index->packages->pdata[i])->targets;

        for (guint k = 0; k < targets->len; k++)
            g_hash_table_add(paths, ((IndexTarget *)targets->pdata[k])->path);
    }
    return paths;
}

/* OpenPackage must not go on to remove files by an index that is no longer true. */
static bool
retire_records(Takeover *takeover, GError **error)
{
    g_autoptr(GBytes) lock = NULL;

    if (!draft_read(takeover->project, OPKG_LOCK_PATH, &lock, error))
        return false;
    pending_put(takeover->project->pending, OPKG_INDEX_PATH, takeover->index->text, NULL, false);
    if (lock != NULL)
        pending_put(takeover->project->pending, OPKG_LOCK_PATH, lock, NULL, false);
    return true;
}

bool
takeover_complete(Takeover *takeover, Roster *roster, Wish *wish, GError **error)
{
    if (takeover == NULL)
        return true;
    g_autoptr(GHashTable) listed = listed_paths(takeover->index);
    Succession succession = {takeover->project, wish, listed};

    for (guint i = 0; i < takeover->estates->len; i++) {
        const Estate *estate = takeover->estates->pdata[i];
        Member *member = roster_find(roster, estate->name);

        if (member != NULL)
            member->stale = true;
        if (!carry_edits(&succession, estate, member != NULL, error) ||
            !carry_merged_keys(&succession, estate, error))
            return false;
    }
    if (!retire_records(takeover, error))
        return false;
    notes_add(takeover->project->workspace->notes, NOTE_INFO, NULL, NULL,
              "This workspace is taken over from OpenPackage, whose index and lock are removed.");
    return true;
}
