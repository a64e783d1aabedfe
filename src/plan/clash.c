#include "plan/clash.h"

#include "base/parallel.h"
#include "base/path.h"

#include <string.h>

#define OUTPUTS_PER_THREAD 100

static void
refuse(Want *want, const char *holder)
{
    want->refused = true;
    want->holder = holder;
}

static void
refuse_all(Slot *slot, const char *holder)
{
    for (GSList *link = slot->wants; link != NULL; link = link->next)
        refuse(link->data, holder);
}

bool
slot_refuse_rivals(Slot *slot, GError **error)
{
    const Claim *held = slot->held == NULL ? NULL : slot->held->data;
    Want *first = slot->wants == NULL ? NULL : slot->wants->data;

    for (GSList *link = slot->wants; link != NULL; link = link->next) {
        Want *want = link->data;

        if (held == NULL &&
            (want->output->owner == first->output->owner || want->content == first->content))
            continue;
        if (want_digest(want, error) == NULL || want_digest(first, error) == NULL)
            return false;
        if (held != NULL && claims_find_digest(slot->held, &want->claim.digest) == NULL)
            refuse(want, held->from.owner);
        else if (held == NULL && !digest_equal(&want->claim.digest, &first->claim.digest))
            refuse(want, first->claim.from.owner);
    }
    return true;
}

/* Whether the user has the file, or the skill's folder, under a name in another case. */
static bool
has_lookalike(Survey *survey, const Site *site)
{
    const Place *place = &site->place;
    const char *rest = place->first_absent == NULL || place->obstacle != NULL
                           ? NULL
                           : path_below(place->path, place->first_absent);

    if (rest == NULL || (*rest != '\0' && !g_str_equal(rest, SKILL_FILE)))
        return false;
    const char *twin = places_find_lookalike(survey->ledger->places, place->first_absent);
    if (twin == NULL)
        return false;

    g_autofree char *twin_file = path_join(twin, rest);
    const Site *known = survey_find(survey, twin_file);
    return known == NULL || known->file == NULL || known->file->last == NULL;
}

static bool
refuse_taken_name(Survey *survey, Site *site, GError **error)
{
    Slot *slot = site->file;

    if (!slot_refuse_rivals(slot, error))
        return false;
    Want *winner = slot_winner(slot);
    if (winner == NULL || winner->output->seed)
        return true;

    bool is_new = slot_last(slot) == NULL && slot->held == NULL;
    if (site->sharer != NULL && is_new)
        refuse_all(slot, site->sharer);
    else if (site->rival != NULL && is_new)
        refuse_all(slot, site->rival);
    else if (slot_is_users(slot) ? !found_is(&slot->found, &winner->claim.digest)
                                 : is_new && has_lookalike(survey, site))
        refuse_all(slot, NULL);
    return true;
}

static void
refuse_folded_twins(const Survey *survey)
{
    g_autoptr(GHashTable) first = g_hash_table_new_full(text_hash, g_str_equal, g_free, NULL);

    /* Sites that were claimed before come first. */
    for (guint i = 0; i < survey->sites->len; i++) {
        const Site *site = survey->sites->pdata[i];
        Want *want = site->file == NULL ? NULL : slot_winner(site->file);

        if (want == NULL)
            continue;
        g_autofree char *folded = path_fold(site->place.path);
        const Want *twin = g_hash_table_lookup(first, folded);
        if (twin == NULL)
            g_hash_table_insert(first, g_steal_pointer(&folded), want);
        else if (slot_last(site->file) == NULL)
            refuse_all(site->file, twin->claim.from.owner);
    }
}

/* The SKILL.md of the outermost skill folder that `want` is part of, or NULL. */
static Want *
find_skill(const Survey *survey, const Want *want)
{
    const char *path = want->slot->site->place.path;
    g_autoptr(GString) entry = g_string_new(NULL);

    for (const char *slash = path; want->output->item && (slash = strchr(slash + 1, '/'));) {
        g_string_append_len(g_string_truncate(entry, 0), path, slash + 1 - path);
        g_string_append(entry, SKILL_FILE);

        const Site *site = survey_find(survey, entry->str);
        for (GSList *link = site && site->file ? site->file->wants : NULL; link;
             link = link->next) {
            Want *other = link->data;

            if (other->output->owner == want->output->owner &&
                other->output->item == want->output->item)
                return other;
        }
    }
    return NULL;
}

static void
clash_clear(Clash *clash)
{
    g_free(clash->owner);
    g_free(clash->item);
    g_free(clash->path);
    g_free(clash->holder);
}

static void
blockage_free(gpointer data)
{
    Blockage *blockage = data;

    clash_clear(&blockage->clash);
    g_ptr_array_unref(blockage->wants);
    g_free(blockage);
}

static Blockage *
blockage_new(const Want *want, const Want *skill)
{
    Blockage *blockage = g_new0(Blockage, 1);

    blockage->wants = g_ptr_array_new();
    blockage->clash = (Clash){
        .owner = g_strdup(want->output->owner),
        .item = g_strdup(want->output->item),
        .path = skill != NULL ? path_parent(skill->output->path) : g_strdup(want->output->path),
    };
    return blockage;
}

/* A file that the user added to an installed skill is no reason to move the skill. */
static bool
contest_added_file(Want *want, const Want *skill)
{
    if (want->holder != NULL || claims_find_owner(skill->slot->last, want->output->owner) == NULL)
        return false;
    want->refused = false;
    want->slot->contested = true;
    return true;
}

static void
gather_blockages(const Survey *survey, GPtrArray *blockages)
{
    g_autoptr(GHashTable) by_lead = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < survey->wants->len; i++) {
        Want *want = survey->wants->pdata[i];

        if (!want->refused || want->output->seed)
            continue;
        Want *skill = find_skill(survey, want);
        if (skill != NULL && contest_added_file(want, skill))
            continue;
        Blockage *blockage = g_hash_table_lookup(by_lead, skill != NULL ? skill : want);
        if (blockage == NULL) {
            blockage = blockage_new(want, skill);
            g_hash_table_insert(by_lead, skill != NULL ? skill : want, blockage);
            g_ptr_array_add(blockages, blockage);
        }
        if (blockage->clash.holder == NULL)
            blockage->clash.holder = g_strdup(want->holder);
    }
    for (guint i = 0; i < survey->wants->len && blockages->len > 0; i++) {
        Want *want = survey->wants->pdata[i];
        Want *skill = want->output->kind == OUTPUT_FILE ? find_skill(survey, want) : NULL;
        Blockage *blockage = g_hash_table_lookup(by_lead, skill != NULL ? skill : want);

        if (blockage != NULL) {
            want->refused = true;
            g_ptr_array_add(blockage->wants, want);
        }
    }
}

GPtrArray *
survey_find_blockages(Survey *survey, GError **error)
{
    g_autoptr(GPtrArray) blockages = g_ptr_array_new_with_free_func(blockage_free);

    if (survey->is_clear)
        return g_steal_pointer(&blockages);
    for (guint i = 0; i < survey->sites->len; i++) {
        Site *site = survey->sites->pdata[i];

        if (site->file != NULL && !refuse_taken_name(survey, site, error))
            return NULL;
    }
    refuse_folded_twins(survey);
    gather_blockages(survey, blockages);
    survey->is_clear = blockages->len == 0;
    return g_steal_pointer(&blockages);
}

static void
clash_free(gpointer clash)
{
    clash_clear(clash);
    g_free(clash);
}

static bool
hash_output(guint index, void *outputs, G_GNUC_UNUSED GError **error)
{
    const Output *output = ((GPtrArray *)outputs)->pdata[index];

    if (output->kind == OUTPUT_FILE)
        content_hash_if_held(output->content);
    return true;
}

GPtrArray *
plan_find_clashes(Ledger *ledger, Wish *wish, GError **error)
{
    /* The search runs on one core, so another starts on what staging would have to do. */
    G_GNUC_UNUSED g_autoptr(Crew) hashing =
        parallel_ahead(wish->outputs->len, OUTPUTS_PER_THREAD, hash_output, wish->outputs);
    g_autoptr(Survey) survey = survey_new(ledger, wish, error);
    g_autoptr(GPtrArray) blockages = NULL;

    if (survey == NULL || !survey_read_files(survey, true, error) ||
        (blockages = survey_find_blockages(survey, error)) == NULL)
        return NULL;

    GPtrArray *clashes = g_ptr_array_new_with_free_func(clash_free);
    g_autoptr(GHashTable) by_item = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < blockages->len; i++) {
        Clash *clash = &((Blockage *)blockages->pdata[i])->clash;

        if (clash->item != NULL &&
            g_hash_table_add(by_item, g_strconcat(clash->owner, "\n", clash->item, NULL))) {
            g_ptr_array_add(clashes, g_memdup2(clash, sizeof *clash));
            *clash = (Clash){0};
        }
    }
    g_clear_pointer(&wish->survey, survey_free);
    if (survey->is_clear)
        wish->survey = g_steal_pointer(&survey);
    return clashes;
}
