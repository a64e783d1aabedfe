#include "installer/opkg/estate.h"

#include "base/limits.h"
#include "base/path.h"
#include "installer/packages/targeting.h"
#include "package/layout.h"

#include <string.h>

static void
estate_free(Estate *estate)
{
    render_job_clear(&estate->job);
    g_ptr_array_unref(estate->relics);
    g_ptr_array_unref(estate->platform_ids);
    g_free(estate);
}

/* Old indexes name no platforms, and then those that are detected stand in. */
static GPtrArray *
platforms_served(const Project *project, const IndexPackage *listed)
{
    GPtrArray *ids = listed->platforms->len == 0 ? targeting_present(project) : strings_new();

    for (guint i = 0; i < listed->platforms->len; i++) {
        const Platform *platform =
            platforms_find(project->platforms, listed->platforms->pdata[i], NULL);

        if (platform != NULL && platform->enabled)
            strings_add_once(ids, platform->id);
    }
    strings_sort(ids);
    return ids;
}

static bool
lists_files_of(const Index *index, const char *name)
{
    for (guint i = 0; i < index->packages->len; i++) {
        const IndexPackage *listed = index->packages->pdata[i];

        if (g_str_equal(listed->name, name) && listed->targets->len > 0)
            return true;
    }
    return false;
}

/* For a folder of a repository, the index may have another name than the manifest, which ends in
 * that folder. */
static const char *
name_in_manifest(const Manifest *manifest, const Index *index, const IndexPackage *listed)
{
    if (listed->commit == NULL || manifest_find(manifest, listed->name) != NULL)
        return listed->name;
    for (guint i = 0; i < manifest->dependencies->len; i++) {
        const Dependency *dependency = manifest->dependencies->pdata[i];
        const char *part =
            dependency->only->len > 0 ? dependency->only->pdata[0] : dependency->source->subpath;
        g_autofree char *end = g_strconcat("/", part, NULL);
        g_autofree char *lower = g_ascii_strdown(end, -1);

        if (dependency->source->kind == SOURCE_GIT && g_str_has_suffix(listed->name, lower) &&
            !lists_files_of(index, dependency->name))
            return dependency->name;
    }
    return listed->name;
}

GPtrArray *
estates_new(const Project *project, const Index *index, GError **error)
{
    g_autoptr(GPtrArray) estates = g_ptr_array_new_with_free_func((GDestroyNotify)estate_free);

    for (guint i = 0; i < index->packages->len; i++) {
        IndexPackage *listed = index->packages->pdata[i];

        if (!g_str_equal(listed->name, OWN_CONTENT) && !package_name_is_valid(listed->name)) {
            fail_at(error, E_INVALID, OPKG_INDEX_PATH, 0, "\"%s\" cannot be a package's name",
                    listed->name);
            return NULL;
        }
        Estate *estate = g_new0(Estate, 1);
        estate->listed = listed;
        estate->name = g_intern_string(name_in_manifest(project->manifest, index, listed));
        estate->platform_ids = platforms_served(project, listed);
        estate->relics = g_ptr_array_new_with_free_func((GDestroyNotify)relic_free);
        g_ptr_array_add(estates, estate);
        estate->targets =
            platforms_targets(project->platforms, project->workspace, estate->platform_ids, error);
        if (estate->targets == NULL)
            return NULL;
    }
    return g_steal_pointer(&estates);
}

/* OpenPackage clears away the folders that it empties, except for a tool's own. */
static char *
top_folder(const Estate *estate, const char *path)
{
    const char *rest = path;

    for (guint i = 0; i < estate->targets->list->len; i++) {
        const Target *target = estate->targets->list->pdata[i];
        const char *below = target->root_dir == NULL ? NULL : path_below(path, target->root_dir);

        rest = below != NULL && below > rest ? below : rest;
    }
    const char *slash = strchr(rest, '/');
    return slash == NULL ? NULL : g_strndup(path, (gsize)(slash - path));
}

static void
write_estate(const Estate *estate, const Ledger *ledger, GString *blocks, GHashTable *folders)
{
    g_autofree char *platforms = strings_join(estate->platform_ids, ",");
    g_autoptr(GPtrArray) none = g_ptr_array_new();

    /* The receipt has it already where OpenPackage was run again after outfit. */
    if (ledger_find_owner(ledger, estate->name) == NULL)
        block_write(&(Owner){estate->name, platforms, RECIPE_OF_OPKG, NULL}, none, blocks);
    for (guint i = 0; i < estate->relics->len; i++) {
        Relic *relic = estate->relics->pdata[i];
        char *folder = top_folder(estate, relic->claim.path);

        relic->claim.from.owner = estate->name;
        claim_write(&relic->claim, blocks);
        if (folder != NULL)
            g_hash_table_add(folders, folder);
    }
}

bool
estates_enter(const GPtrArray *estates, Project *project, GError **error)
{
    g_autoptr(GString) blocks = g_string_new(NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) footprints = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;

    for (guint i = 0; i < estates->len; i++) {
        const Estate *estate = estates->pdata[i];

        if (estate->relics->len > 0 || manifest_find(project->manifest, estate->name) != NULL)
            write_estate(estate, project->ledger, blocks, folders);
    }
    g_hash_table_iter_init(&each, folders);
    for (gpointer folder; g_hash_table_iter_next(&each, &folder, NULL);)
        g_ptr_array_add(footprints, g_memdup2(&(Footprint){.path = folder, .created = true},
                                              sizeof(Footprint)));
    if (!ledger_inherit(project->ledger, blocks->str, footprints, OPKG_INDEX_PATH, error))
        return false;
    project->has_opkg_index = true;
    /* A folder that OpenPackage made for one tool is no sign of another. */
    platforms_detect(project->platforms, project->workspace, project->workspace->scope,
                     ledger_made_for_others, project->ledger);
    return true;
}

static bool
ends_with_path(const char *path, const char *end)
{
    size_t size = strlen(path);

    return g_str_has_suffix(path, end) &&
           (size == strlen(end) || path[size - strlen(end) - 1] == '/');
}

static const Item *
find_in_skill(const Item *skill, const char *path, const Asset **asset)
{
    if (g_str_equal(path, SKILL_FILE))
        return skill;
    for (guint i = 0; i < length_of(skill->assets); i++) {
        const Asset *each = skill->assets->pdata[i];

        if (g_str_equal(each->path, path)) {
            *asset = each;
            return skill;
        }
    }
    return NULL;
}

/* The index has a package's files where OpenPackage's own layout would put them. */
static const Item *
match_item(const Item *item, const Relic *relic, const Asset **asset)
{
    g_autofree char *id = item_id(item);
    bool same_id = g_strcmp0(id, relic->claim.from.item) == 0;

    if (relic->claim.kind == OUTPUT_ENTRY)
        return same_id ? item : NULL;
    if (item->kind != KIND_SKILL)
        return same_id || ends_with_path(item->path, relic->source) ? item : NULL;
    g_autofree char *folder = path_parent(item->path);
    const char *inside = same_id ? path_below(relic->source, id) : NULL;
    if (inside == NULL)
        inside = path_below(relic->source, folder);
    return inside == NULL ? NULL : find_in_skill(item, inside, asset);
}

static const Output *
find_output_at(const Estate *estate, const Claim *place)
{
    for (guint i = 0; place->kind == OUTPUT_FILE && i < length_of(estate->job.outputs); i++) {
        const Output *output = estate->job.outputs->pdata[i];

        if (output->kind == OUTPUT_FILE && output->source != NULL &&
            g_str_equal(output->path, place->path))
            return output;
    }
    return NULL;
}

const Item *
estate_find_item(const Estate *estate, const Relic *relic, const Asset **asset)
{
    const GPtrArray *items = estate->resolved == NULL ? NULL : estate->resolved->package->items;
    const Output *same_place = find_output_at(estate, &relic->claim);
    const Item *found = NULL;
    Relic sought = *relic;

    if (same_place != NULL) {
        sought.source = (char *)same_place->source;
        sought.claim.from.item = same_place->item;
    }
    *asset = NULL;
    for (guint i = 0; i < length_of(items); i++) {
        const Item *item = items->pdata[i];
        bool is_its_variant =
            item->only_for != NULL && g_strcmp0(item->only_for, relic->claim.from.platforms) == 0;

        if ((is_its_variant || (found == NULL && item->only_for == NULL)) &&
            match_item(item, &sought, asset) != NULL)
            found = item;
    }
    return found;
}

GBytes *
estate_read_source(const Estate *estate, const char *path)
{
    if (estate->resolved == NULL || !path_is_safe(path))
        return NULL;
    const Package *package = estate->resolved->package;
    g_autofree char *in_tree = path_join(package->root, path);
    return tree_read(package->tree, in_tree, LIMIT_FILE_BYTES, NULL);
}

bool
estate_render(const Estate *estate, const Project *project, const Package *package, RenderJob *job,
              GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    Hasher unused;

    *job = (RenderJob){
        .owner = estate->name,
        .package = package,
        .dependency = estate->resolved->dependency,
        .targets = estate->targets,
        .renames = estate->resolved->entry->renames,
    };
    g_ptr_array_add(jobs, job);
    hasher_init(&unused);
    return root_files_read(project->root_files, job->targets, &unused, error) &&
           project_render(project, jobs, error);
}
