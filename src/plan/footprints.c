/* Folders: those that the plan creates, those that it leaves empty, and what stands in the way. */
#include "base/path.h"
#include "plan/planner.h"

#include <string.h>

Footprint *
plan_footprint(Plan *plan, const char *path)
{
    Footprint *footprint = g_hash_table_lookup(plan->footprints, path);

    if (footprint == NULL) {
        footprint = g_memdup2(&(Footprint){.path = path}, sizeof *footprint);
        g_hash_table_insert(plan->footprints, (char *)path, footprint);
    }
    return footprint;
}

void
plan_load_footprints(Plan *plan)
{
    const GPtrArray *footprints = receipt_footprints(plan->ledger->receipt);

    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];

        *plan_footprint(plan, footprint->path) = *footprint;
    }
}

/* Whether outfit made the folder. Only the top of each tree that it made is recorded. */
static bool
is_outfits_folder(const Plan *plan, const char *path)
{
    const char *inside = path_below(path, OWN_FOLDER);
    g_autofree char *folder = g_strdup(path);

    if (inside != NULL)
        return *inside != '\0';
    for (char *end = strchr(folder, '\0'); end != NULL; end = strrchr(folder, '/')) {
        *end = '\0';

        const Footprint *footprint = g_hash_table_lookup(plan->footprints, folder);
        if (footprint != NULL && (footprint->created || footprint->found))
            return footprint->created;
    }
    return false;
}

static bool
is_taken(const Slot *slot)
{
    return slot != NULL && slot->last != NULL && ((const Claim *)slot->last->data)->taken;
}

/* A skill that is taken over comes with its folder. */
static void
record_taken(Plan *plan, const Want *want)
{
    const char *path = want->slot->site->place.path;

    if (!want->claimed || !is_taken(want->slot) || !g_str_equal(path_name(path), SKILL_FILE))
        return;
    g_autofree char *folder = path_parent(path);
    if (strchr(folder, '/') != NULL && !is_outfits_folder(plan, folder))
        plan_footprint(plan, g_string_chunk_insert(plan->strings, folder))->created = true;
}

static GPtrArray *
list_paths(const Plan *plan, const char *folder)
{
    g_autofree char *absolute = workspace_path(plan->ledger->workspace, folder);
    g_autoptr(GPtrArray) names = fs_list(absolute, NULL);
    GPtrArray *paths = strings_new();

    for (guint i = 0; i < length_of(names); i++)
        g_ptr_array_add(paths, path_join(folder, names->pdata[i]));
    return paths;
}

/* A folder that is empty and holds no claim was made by the user, wherever it lies. `seen` has
 * those that were looked at. */
static void
record_found(Plan *plan, const Want *want, GHashTable *seen)
{
    const char *top = want->slot->site->place.first_absent;

    if (!want->claimed || top == NULL || strchr(top, '/') == NULL ||
        path_below(top, OWN_FOLDER) != NULL)
        return;
    g_autofree char *folder = path_parent(top);
    if (!g_hash_table_add(seen, g_strdup(folder)) || !is_outfits_folder(plan, folder))
        return;
    g_autoptr(GPtrArray) paths = list_paths(plan, folder);
    g_autoptr(GPtrArray) claims =
        paths->len > 0 ? NULL : ledger_claims_at(plan->ledger, folder, NULL);
    if (claims != NULL && claims->len == 0)
        plan_footprint(plan, g_string_chunk_insert(plan->strings, folder))->found = true;
}

/* Restoring an old claim records nothing, or each fresh clone would change the receipt. */
static void
record_created(Plan *plan, const Want *want)
{
    const Place *place = &want->slot->site->place;
    const char *top = place->first_absent;

    if (!want->claimed || top == NULL || want->slot->last != NULL ||
        (want->claim.kind != OUTPUT_FOLDER && g_str_equal(top, place->path)) ||
        g_hash_table_contains(plan->footprints, top) || path_below(top, OWN_FOLDER) != NULL)
        return;
    if (!is_outfits_folder(plan, top))
        plan_footprint(plan, top)->created = true;
}

/* Adds a path and every folder above it. */
static void
add_with_folders(GHashTable *paths, Slice path)
{
    g_autofree char *rest = slice_dup(path);

    for (char *end = strchr(rest, '\0'); end != NULL; end = strrchr(rest, '/')) {
        *end = '\0';
        if (!g_hash_table_add(paths, g_strdup(rest)))
            break;
    }
}

static GHashTable *
paths_in_use(const Plan *plan)
{
    const GPtrArray *blocks = receipt_blocks(plan->ledger->receipt);
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < blocks->len; i++) {
        const Block *block = blocks->pdata[i];
        Slice lines = block_claim_lines(block);

        if (plan_is_involved(plan, block->owner.name))
            continue;
        for (Slice line; slice_next_line(&lines, &line);)
            add_with_folders(paths, field_at(line, FIELD_PATH));
    }
    for (guint i = 0; i < plan->survey->wants->len; i++) {
        const Want *want = plan->survey->wants->pdata[i];

        if (want->claimed)
            add_with_folders(paths, slice_of(want->claim.path));
    }
    return paths;
}

static bool
slot_is_given_up(const Slot *slot)
{
    const Want *want = slot == NULL ? NULL : slot_winner(slot);

    return slot != NULL && slot->last != NULL && (want == NULL || !want->claimed);
}

static bool
site_is_given_up(const Site *site)
{
    for (guint i = 0; i < length_of(site->parts); i++) {
        if (slot_is_given_up(site->parts->pdata[i]))
            return true;
    }
    return site_is_removed(site) || slot_is_given_up(site->file) || slot_is_given_up(site->folder);
}

static void
spend_folders(Plan *plan, const Site *site, GHashTable *in_use)
{
    g_autofree char *folder = g_strdup(site->place.path);
    char *end = site->folder != NULL ? strchr(folder, '\0') : strrchr(folder, '/');

    for (; end != NULL && end != folder; end = strrchr(folder, '/')) {
        *end = '\0';
        /* What is taken over leaves no empty folder behind, but for its tool's own. */
        bool may_go = is_outfits_folder(plan, folder) ||
                      (is_taken(site->file) && strchr(folder, '/') != NULL);

        if (!may_go || g_hash_table_contains(in_use, folder) ||
            g_hash_table_contains(plan->spent_folders, folder))
            return;
        if (site->place.first_absent == NULL || !path_below(folder, site->place.first_absent))
            g_hash_table_add(plan->spent_folders, g_string_chunk_insert(plan->strings, folder));
    }
}

static void
note_added_files(Plan *plan, const char *folder, const char *owner)
{
    g_autoptr(GPtrArray) paths = list_paths(plan, folder);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];

        if (g_hash_table_contains(plan->spent_folders, path))
            note_added_files(plan, path, owner);
        else if (survey_find(plan->survey, path) == NULL)
            plan_note(plan, NOTE_INFO, &(Claim){.path = path, .from.owner = owner},
                      "kept, because you added it");
    }
}

static void
release_folders(Plan *plan)
{
    g_autoptr(GPtrArray) given_up = g_ptr_array_new();
    GHashTableIter iter;

    for (guint i = 0; i < plan->survey->sites->len; i++) {
        if (site_is_given_up(plan->survey->sites->pdata[i]))
            g_ptr_array_add(given_up, plan->survey->sites->pdata[i]);
    }
    if (given_up->len == 0)
        return;

    g_autoptr(GHashTable) in_use = paths_in_use(plan);
    for (guint i = 0; i < given_up->len; i++)
        spend_folders(plan, given_up->pdata[i], in_use);
    for (guint i = 0; i < given_up->len; i++) {
        const Site *site = given_up->pdata[i];
        g_autofree char *folder = path_parent(site->place.path);

        if (g_str_equal(path_name(site->place.path), SKILL_FILE) && slot_is_given_up(site->file) &&
            g_hash_table_contains(plan->spent_folders, folder))
            note_added_files(plan, folder, ((const Claim *)site->file->last->data)->from.owner);
    }
    g_hash_table_iter_init(&iter, plan->footprints);
    for (gpointer path; g_hash_table_iter_next(&iter, &path, NULL);) {
        if (!g_hash_table_contains(in_use, path))
            g_hash_table_iter_remove(&iter);
    }
}

/* Whether a folder holds only files that the plan removes. If so, it goes too. */
static bool
clear_folder(Plan *plan, const char *folder)
{
    g_autoptr(GPtrArray) paths = list_paths(plan, folder);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];

        if (!site_is_removed(survey_find(plan->survey, path)) &&
            (fs_stamp(plan->ledger->root, path).type != FS_FOLDER || !clear_folder(plan, path)))
            return false;
    }
    g_hash_table_add(plan->spent_folders, g_string_chunk_insert(plan->strings, folder));
    return paths->len > 0;
}

static bool
make_room(Plan *plan, Site *site, GError **error)
{
    Place *place = &site->place;
    bool needs_folder = g_hash_table_contains(plan->empty_folders, place->path);
    const char *file =
        needs_folder && place->stamp.type != FS_ABSENT ? place->path : place->obstacle;

    if (!needs_folder && (!site->changes || site_is_removed(site)))
        return true;
    if (file != NULL && !site_is_removed(survey_find(plan->survey, file)))
        return fail(error, E_CONFLICT, "%s is a file, but %s needs a folder there\nMove it away.",
                    file, place->path);
    if (needs_folder || place->stamp.type == FS_ABSENT || place->stamp.type == FS_FILE)
        return true;
    if (place->stamp.type != FS_FOLDER || !clear_folder(plan, place->path))
        return fail(error, E_CONFLICT, "%s is %s, but a file is to be written there\nMove it away.",
                    place->path, place->stamp.type == FS_FOLDER ? "a folder" : "a special file");
    place->stamp = (Stamp){.type = FS_ABSENT};
    return true;
}

/* Two outputs may also be in each other's way. */
static bool
check_nesting(const Plan *plan, const Site *site, GError **error)
{
    if (!site->changes || site->place.first_absent == NULL)
        return true;

    g_autofree char *folder = g_strdup(site->place.path);
    size_t top = strlen(site->place.first_absent);
    for (char *end; (end = strrchr(folder, '/')) != NULL && (size_t)(end - folder) >= top;) {
        *end = '\0';

        const Site *above = survey_find(plan->survey, folder);
        if (above != NULL && above->changes && !site_is_removed(above))
            return fail(error, E_CONFLICT, "%s is to be a file, but %s needs a folder there",
                        folder, site->place.path);
    }
    return true;
}

bool
plan_folders(Plan *plan, GError **error)
{
    const Survey *survey = plan->survey;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < survey->sites->len; i++) {
        if (!make_room(plan, survey->sites->pdata[i], error) ||
            !check_nesting(plan, survey->sites->pdata[i], error))
            return false;
    }
    for (guint i = 0; i < survey->wants->len; i++) {
        record_found(plan, survey->wants->pdata[i], seen);
        record_created(plan, survey->wants->pdata[i]);
        record_taken(plan, survey->wants->pdata[i]);
    }
    release_folders(plan);
    return true;
}
